// Edits made on the convex page go into the form's `edits` option, which reruns it.

import { shownQuery } from "schedscope/dash/lab.js";
import { setProps } from "schedscope/dash/page.js";
import { inWords, queryOf, request } from "schedscope/server.js";

const CONTROL = { option: "edits" };

/** Edits take turns, so that each builds on the last however fast they come. */
let turn = Promise.resolve("");

/**
 * @param {(edits: string[]) => string[]} change
 * @returns {Promise<string>} why it was refused, or nothing
 */
export function changeEdits(change) {
  const attempt = () => tryEdits(change).catch(inWords);
  return (turn = turn.then(attempt));
}

/** @param {(edits: string[]) => string[]} change */
async function tryEdits(change) {
  const current = String(window.dash_component_api.getLayout(CONTROL).props.value ?? "");
  const edits = change(current.split(";").filter(Boolean)).join(";");
  const scenario = new URLSearchParams(shownQuery());
  scenario.delete("edits");
  const query = queryOf({ scenario: String(scenario), edits });
  const { error } = await (await request(`/api/convex/try-edits?${query}`)).json();
  if (!error) setProps(CONTROL, { value: edits });
  return String(error ?? "");
}
