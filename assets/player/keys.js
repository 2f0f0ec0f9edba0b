// The keyboard.

import { element, showDialog } from "schedscope/dom.js";

const HELP = [
  ["Space", "Play or pause"],
  ["← →", "Step back or forward"],
  ["Home End", "Go to the start or the end"],
  ["W S", "Zoom in or out"],
  ["A D", "Pan left or right"],
  ["F", "Fit the selected job, or the whole run"],
  ["N M", "Select the next or the previous job at work"],
  ["E", "Change the selected job, in the batch lab"],
  ["Esc", "Clear the selection"],
  ["B", "Bookmark this moment"],
  ["P", "Present, or stop presenting"],
  ["← →", "With bookmarks, while presenting: change moment. Add Shift to step."],
  ["?", "List these keys"],
];
const TYPING = "input:not([type=range], [type=radio], [type=checkbox]), textarea";
const OPEN =
  "dialog, [role=dialog], [role=listbox], [role=grid], [role=treegrid], [aria-expanded=true], " +
  ".opener[aria-expanded=true] + *";

/**
 * Whether the focused control should get a key. One that was only clicked gives the keys back.
 * @param {Element} target @param {string} key @param {boolean} clicked
 */
function keeps(target, key, clicked) {
  if (target.closest("dialog:not([open])")) return false; // it has the focus until the next frame
  if (target.closest(`${TYPING}, ${OPEN}`)) return true;
  if (target.closest(".slider")) return /^(Arrow|Home|End)/.test(key);
  if (clicked || target.closest("#scrub")) return false;
  if (target.closest("input, select, [aria-haspopup]")) return true;
  return key === " " && Boolean(target.closest("button, summary")) && !target.closest(".transport");
}

export function showKeys() {
  const rows = HELP.map(([keys, what]) =>
    element(
      "tr",
      {},
      element("td", {}, ...keys.split(" ").map((key) => element("kbd", {}, key))),
      element("td", {}, what),
    ),
  );
  const pointer =
    "On the timeline, drag to zoom, double-click to reset, click a job to select it, and click elsewhere to move the cursor.";
  showDialog(
    "key-list",
    "Keys",
    element("table", {}, ...rows),
    element("p", { class: "hint" }, pointer),
  );
}

let clicked = false;
addEventListener("pointerdown", () => (clicked = true), true);
addEventListener("keydown", ({ key }) => key === "Tab" && (clicked = false), true);

/** @typedef {{actions: Record<string, () => void>, applies: (event: KeyboardEvent) => boolean}} Binding */

/** @type {Binding[]} */ const bindings = [];
/** @type {Binding[]} the player's own, which give way to any other */ const fallbacks = [];

addEventListener(
  "keydown",
  (event) => {
    const { key = "", target } = event;
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const name = key.toLowerCase();
    const found = [...bindings, ...fallbacks].find(
      ({ actions, applies }) => actions[name] && applies(event),
    );
    if (!found || (target instanceof Element && keeps(target, key, clicked))) return;
    event.preventDefault();
    event.stopPropagation();
    found.actions[name]();
  },
  true,
);

/**
 * Of several bindings for a key, the earliest that applies gets it.
 * @param {Binding["actions"]} actions by key, in lower case
 * @param {Binding["applies"]} [applies]
 */
export function bindKeys(actions, applies = () => true) {
  bindings.push({ actions, applies });
}

/** The pictures' jobs cannot be reached by Tab. @param {import("schedscope/player.js").Player} player @param {1 | -1} by */
function selectNext({ lanes: [lane] }, by) {
  const { work, setup } = lane.state;
  const rows = [...new Set([...work, ...setup].map(({ job }) => job))].sort((a, b) => by * (a - b));
  const next = rows.find((row) => lane.selected < 0 || by * (row - lane.selected) > 0) ?? rows[0];
  if (next !== undefined && next !== lane.selected) lane.select(next);
}

/** @param {import("schedscope/player.js").Player} player */
export function listenForKeys(player) {
  const timeline = () => player.lanes[0].timeline;
  /** @type {Record<string, () => void>} */
  const actions = {
    " ": () => player.toggle(),
    arrowleft: () => player.stepBy(-1),
    arrowright: () => player.stepBy(1),
    home: () => document.getElementById("to-start")?.click(),
    end: () => document.getElementById("to-end")?.click(),
    w: () => timeline().zoom(1 / 1.5),
    s: () => timeline().zoom(1.5),
    a: () => timeline().pan(-0.2),
    d: () => timeline().pan(0.2),
    f: () => timeline().fit(),
    escape: () => player.select(null),
    "?": showKeys,
    n: () => selectNext(player, 1),
    m: () => selectNext(player, -1),
  };
  fallbacks.push({ actions, applies: () => player.lanes.length > 0 && player.host.isConnected });
}
