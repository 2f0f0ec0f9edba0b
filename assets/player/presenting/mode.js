// Presentation mode: the controls go, and the page is drawn smaller and then magnified, so that
// text and lines grow alike in HTML, plots and canvases.

import { magnification } from "schedscope/canvas.js";
import { button, clamp, element, setText } from "schedscope/dom.js";
import { bindKeys } from "schedscope/keys.js";

const ROOM = { width: 1040, height: 590 }; // the least in which a lab can be read
const root = document.documentElement;
const hint = element("span");
let chosenSize = 1;

/** @typedef {{turn: (by: 1 | -1) => void, applies: () => boolean}} Sequence */

/** @type {Sequence | null} */
let sequence = null;

export const presenting = () => "presenting" in root.dataset;

/** Give the arrow keys to a sequence of moments. @param {Sequence} given */
export function turnWithArrows(given) {
  sequence = given;
}

/** @param {boolean} on */
export function present(on) {
  root.toggleAttribute("data-presenting", on);
  magnify();
  const arrows = sequence?.applies() ? "← → moments · Shift ← → steps · " : "";
  setText(hint, `${arrows}Space plays · + − size`);
  try {
    sessionStorage.setItem("presenting", on ? "yes" : "");
  } catch {
    // A report in a sandboxed frame has no storage.
  }
}

function magnify() {
  const fit = Math.min(innerWidth / ROOM.width, innerHeight / ROOM.height);
  magnification.value = presenting() ? Math.max(1, fit) * chosenSize : 1;
  root.style.setProperty("--magnification", String(magnification.value));
}

/** @param {number} factor */
function resize(factor) {
  chosenSize = clamp(chosenSize * factor, 0.6, 1.6);
  magnify();
}

/** @param {boolean} [on] whether to start out presenting */
export function listenForPresenting(on = false) {
  const leave = button("Leave (P)", "Leave presentation mode", () => present(false));
  const tips = { id: "presenter-tips", "aria-label": "Presentation mode" };
  document.body.append(element("aside", tips, hint, leave));
  addEventListener("resize", magnify);
  addEventListener("beforeprint", () => present(false));
  addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("#present")) present(true);
  });

  const [back, forward] = [() => sequence?.turn(-1), () => sequence?.turn(1)];
  bindKeys({ p: () => present(!presenting()) });
  // Presenters' remote controls send Page Up and Page Down.
  bindKeys(
    { arrowleft: back, arrowright: forward },
    (event) => !event.shiftKey && Boolean(sequence?.applies()),
  );
  bindKeys({ pageup: back, pagedown: forward }, () => presenting() && Boolean(sequence?.applies()));
  const larger = () => resize(1.1);
  bindKeys({ "+": larger, "=": larger, "-": () => resize(1 / 1.1) }, presenting);
  bindKeys(
    { escape: () => present(false) },
    () => presenting() && !window.schedscope?.player.selection,
  );
  if (on) present(true);
}
