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
const OWN_KEYS =
  "input:not(#scrub), select, textarea, dialog, [role=slider], [role=listbox], [role=dialog], [role=grid], [role=treegrid], [aria-haspopup]";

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
  addEventListener("keydown", (event) => {
    const action = actions[event.key?.toLowerCase()];
    const target = /** @type {Element} */ (event.target);
    if (!action || !player.lanes.length || !player.host.isConnected) return;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest?.(OWN_KEYS)) return;
    if (
      event.key === " " &&
      target.closest?.("button, summary") &&
      !target.closest(".transport, .queue")
    )
      return;
    event.preventDefault();
    action();
  });
}
