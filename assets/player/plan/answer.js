// A plan's brief, with its files, replays and notes.

import { element } from "schedscope/dom.js";

/**
 * As in dashboard/plans/answers.py.
 * @typedef {object} Answer
 * @property {string} query the plan's
 * @property {string} attempt
 * @property {string} brief HTML, in which the server has escaped all text
 * @property {boolean} complete
 * @property {boolean} failed whether some runs did
 * @property {string[][]} replays each option's name and its address in Compare
 * @property {string[]} notes
 */

const FILES = {
  "brief.html": "Brief",
  "brief.pptx": "PowerPoint",
  "options.csv": "Options (CSV)",
  "groups.csv": "Groups (CSV)",
  "runs.csv": "Runs (CSV)",
};

/** @param {Answer} answer */
export function answerParts({ query, attempt, brief, replays, notes }) {
  const files = Object.entries(FILES).map(([file, label]) => {
    const href = `/api/plan/${file}?${query}${attempt && `&attempt=${attempt}`}`;
    return element("a", { class: "button", download: "", href }, label);
  });
  const sheet = element("section", { id: "plan-brief", class: "card" });
  sheet.innerHTML = brief;
  const links = replays.map(([name, href]) => element("li", {}, element("a", { href }, name)));
  const watch = element(
    "section",
    { id: "plan-replays", class: "card prose" },
    element("h2", {}, "Watch an option beside the baseline"),
    element(
      "p",
      { class: "hint" },
      "Each replays the log as it is, which is one run of many possible.",
    ),
    element("ul", { class: "sentences" }, ...links),
  );
  const smallPrint = element(
    "details",
    { id: "plan-notes", class: "card fold" },
    element("summary", {}, "Notes on the log and the runs"),
    element("ul", { class: "sentences" }, ...notes.map((note) => element("li", {}, note))),
  );
  watch.hidden = !links.length;
  smallPrint.hidden = !notes.length;
  return [element("div", { id: "plan-files", class: "row" }, ...files), sheet, watch, smallPrint];
}
