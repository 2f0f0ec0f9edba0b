// Edits made on a lab's page go into the form's `edits` option, which reruns it.

import { shownQuery } from "schedscope/dash/lab.js";
import { inForm, setProps } from "schedscope/dash/page.js";
import { inWords, queryOf, request } from "schedscope/server.js";

/** Edits take turns, so that each builds on the last however fast they come. */
let turn = Promise.resolve("");

/**
 * @param {string} lab @param {(edits: string[]) => string[]} change
 * @returns {Promise<string>} why it was refused, or nothing
 */
export function changeEdits(lab, change) {
  const attempt = () => tryEdits(lab, change).catch(inWords);
  return (turn = turn.then(attempt));
}

/** @param {string} lab @param {(edits: string[]) => string[]} change */
async function tryEdits(lab, change) {
  const edits = change(inForm("edits").split(";").filter(Boolean)).join(";");
  const scenario = new URLSearchParams(shownQuery());
  scenario.delete("edits");
  const query = queryOf({ scenario: String(scenario), edits });
  const { error } = await (await request(`/api/${lab}/try-edits?${query}`)).json();
  if (!error) setProps({ option: "edits" }, { value: edits });
  return String(error ?? "");
}
