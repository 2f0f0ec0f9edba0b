// The keyboard.

import { button, element } from "schedscope/dom.js";

const HELP = [
  ["Space", "Play or pause"],
  ["← →", "Step back or forward"],
  ["Home End", "Go to the start or the end"],
  ["W S", "Zoom in or out"],
  ["A D", "Pan left or right"],
  ["F", "Fit the selected job, or the whole run"],
  ["Esc", "Clear the selection"],
  ["?", "List these keys"],
];
const TYPING = "input:not(#scrub, [type=radio], [type=checkbox]), textarea";
const OPEN =
  "dialog, [role=dialog], [role=listbox], [role=grid], [role=treegrid], [aria-expanded=true]";

/**
 * Whether the focused control should get a key. One that was only clicked gives the keys back.
 * @param {Element} target @param {string} key @param {boolean} clicked
 */
function keeps(target, key, clicked) {
  if (target.closest(`${TYPING}, ${OPEN}`)) return true;
  if (target.closest("[role=slider]")) return /^(Arrow|Home|End)/.test(key);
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
  const dialog = element("dialog", { id: "key-list" });
  dialog.append(
    element(
      "header",
      {},
      element("h2", {}, "Keys"),
      button("Close", "Close", () => dialog.close()),
    ),
    element("table", {}, ...rows),
    element(
      "p",
      { class: "hint" },
      "On the timeline, drag to zoom, double-click to reset, click a job to select it, and click elsewhere to move the cursor.",
    ),
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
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
  };
  let clicked = false;
  addEventListener("pointerdown", () => (clicked = true), true);
  addEventListener(
    "keydown",
    (event) => {
      const { key = "", target } = event;
      if (key === "Tab") clicked = false;
      const action = actions[key.toLowerCase()];
      if (!action || !player.lanes.length || !player.host.isConnected) return;
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (target instanceof Element && keeps(target, key, clicked)) return;
      event.preventDefault();
      event.stopPropagation();
      action();
    },
    true,
  );
}
