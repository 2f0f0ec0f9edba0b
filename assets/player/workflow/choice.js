// A list scheduler's choice: when the task would finish on each processor, and which tasks it beat.

import { element, tag } from "schedscope/dom.js";
import { count, duration } from "schedscope/format.js";
import { smallLegend } from "schedscope/legend.js";
import { css } from "schedscope/palette.js";

/** @typedef {import("schedscope/workflow/draft.js").Draft} Draft */

const IN_ORDER = 8; // with more processors than this, the earliest finishes come first
const MOST_ROWS = 64;
const RIVALS = 3;

/** @param {HTMLElement} host @param {Draft} draft */
export function showChoice(host, draft) {
  const { lane, focus: task } = draft;
  const { replay } = lane;
  lane.commentary.title.textContent = `When ${replay.idOf(task)} would finish`;
  const offers = draft.offersFor(task).slice(0, MOST_ROWS);
  const taken = offers[0];
  if (offers.length <= IN_ORDER) offers.sort((a, b) => a.processor - b.processor);
  const until = Math.max(...offers.map(({ finish }) => finish));
  const first = Math.min(...offers.map(({ start }) => start));
  // A long wait that every processor shares is cut short, to leave room for the differences.
  const from = Math.max(
    Math.min(...offers.map(({ arrival }) => arrival)),
    first - (until - first) / 2,
  );
  const span = until - from || 1;
  const colour = css(lane.colours[task]);

  const rows = offers.map((offer) => {
    const { processor, arrival, start, finish } = offer;
    const part = (/** @type {string} */ kind, /** @type {number} */ seconds) =>
      element("i", { class: kind, style: `width: ${(100 * seconds) / span}%` });
    const name = replay.resources.names[processor];
    const story = `${name}: data at ${duration(arrival)}, starts at ${duration(start)}, runs for ${duration(finish - start)}`;
    const later = finish - taken.finish;
    const verdict =
      offer === taken
        ? `✓ ${duration(finish)}`
        : later
          ? `${later > 0 ? "+" : ""}${duration(later)}`
          : "ties";
    return element(
      "div",
      {
        class: offer === taken ? "offer taken" : "offer",
        title: `${story} and ends at ${duration(finish)}`,
        "data-finish": String(finish),
      },
      element("span", {}, name),
      element(
        "div",
        {},
        part("data", Math.max(0, arrival - from)),
        part("busy", start - Math.max(from, arrival)),
        part("runs", finish - start),
      ),
      element("span", {}, verdict),
    );
  });
  const more = replay.resources.count - offers.length;
  host.replaceChildren(
    element(
      "div",
      { class: "offers", style: `--task: ${colour}` },
      ...rows,
      more
        ? element("p", { class: "hint" }, `and ${count(more)} more, none of them sooner than these`)
        : "",
      smallLegend({ data: "Data on its way", busy: "Processor taken", runs: "Runs" }),
    ),
    ...(draft.concealed ? candidates(draft) : rivals(draft, task)),
  );
}

/** The tasks that the next step may take, with no ranks. @param {Draft} draft */
function candidates(draft) {
  const { replay, colours } = draft.lane;
  const ready = [...replay.rows].filter((row) => draft.isReady(row));
  if (!ready.length) return [];
  const tags = ready.slice(0, MOST_ROWS).map((row) => tag(replay.idOf(row), css(colours[row])));
  return [
    element("h2", { class: "rivals" }, `${count(ready.length)} ready for the next step`),
    element("div", { class: "row" }, ...tags),
  ];
}

/** The other ready tasks, by the rank that put this one first. @param {Draft} draft @param {number} task */
function rivals(draft, task) {
  const { replay, colours } = draft.lane;
  const { rank_up: up, rank_down: down } = replay.jobs;
  const through = draft.extra.algorithm === "caeft";
  if (!through && draft.extra.algorithm !== "heft") return [];
  const rank = (/** @type {number} */ row) => up[row] + (through ? down[row] : 0);
  const others = [...replay.rows]
    .filter((row) => draft.passedOver(row, draft.placedAt[task]))
    .sort((a, b) => rank(b) - rank(a));
  const rows = [task, ...others.slice(0, RIVALS)].map((row) =>
    element(
      "button",
      { type: "button", "data-row": String(row) },
      tag(replay.idOf(row), css(colours[row])),
      element("span", { class: "facts" }, row === task ? "chosen" : ""),
      duration(rank(row)),
    ),
  );
  const title = `${count(others.length + 1)} ready, by longest path ${through ? "through" : "ahead"}`;
  return [element("h2", { class: "rivals" }, title), ...rows];
}
