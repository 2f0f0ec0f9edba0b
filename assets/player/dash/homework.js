// The host's form for setting a lesson as homework.

import { isCancelled, longRequest } from "schedscope/dash/requests.js";
import { saveResponse } from "schedscope/dash/downloading.js";
import { element, showDialog } from "schedscope/dom.js";
import { inWords } from "schedscope/server.js";

const ABOUT =
  "Each student gets a file with numbers of their own and no answers. The archive also has your " +
  "answer key, and says how to grade.";

/** @param {string} route the lesson's @param {{title: string}[]} rounds */
export function offerHomework(route, rounds) {
  /** @param {string} words @param {HTMLElement} control */
  const labelled = (words, control) => element("label", {}, words, control);
  /** @param {string} name */
  const file = (name) => element("input", { type: "file", name, class: "typed" });
  const games = rounds.map(({ title }, at) => element("option", { value: `${at + 1}` }, title));
  const none = element("option", { value: "" }, "None, or as in earlier homework");
  const problem = element("p", { class: "error", role: "alert" });
  const make = element("button", { class: "primary" }, "Make the files");
  const form = element(
    "form",
    {},
    element("p", {}, ABOUT),
    labelled(
      "Students, one a line",
      element("textarea", { name: "names", rows: "5", class: "typed" }),
    ),
    labelled("Or a class list, as CSV or Excel", file("list")),
    labelled(
      "A round of the game",
      element("select", { name: "round", class: "typed" }, none, ...games),
    ),
    labelled("To add students to earlier homework, its assignment.toml", file("earlier")),
    problem,
    make,
  );
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    make.disabled = true;
    problem.textContent = "";
    const sent = { method: "POST", body: new FormData(form) };
    const dialog = form.closest("dialog");
    dialog?.close(); // it would cover the progress, and Cancel
    try {
      await saveResponse(await longRequest("Setting homework", `${route}/homework.zip`, sent));
    } catch (error) {
      if (!isCancelled(error)) problem.textContent = inWords(error);
      make.disabled = false;
      showDialog("homework", "Set homework", form);
    }
  });
  showDialog("homework", "Set homework", form);
}
