// Presentation mode: the controls go, and the page is drawn smaller and then magnified, so that
// text and lines grow alike in HTML, plots and canvases.

import { magnification } from "schedscope/canvas.js";
import { isRepeat } from "schedscope/clicks.js";
import { button, clamp, element, setText } from "schedscope/dom.js";
import { bindKeys } from "schedscope/keys.js";

const ROOM = { width: 1040, height: 610 }; // the least in which a lab can be read
const root = document.documentElement;
const hint = element("span", { class: "hint" });
let chosenSize = 1;

/** @typedef {{turn: (by: 1 | -1) => void, applies: () => boolean, hint?: string}} Sequence */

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
  setText(hint, (arrows && sequence?.hint) || `${arrows}Space plays · P leaves`);
  document.getElementById("presenter")?.classList.toggle("turns", Boolean(arrows));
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

/** What the keys do, for a finger or a mouse. */
function presenterBar() {
  /** @param {string} id @param {string} label @param {string} name @param {() => void} action */
  const control = (id, label, name, action) =>
    button(label, name, action, { id: `presenter-${id}`, "aria-label": name, "data-repeats": "" });
  const press = (/** @type {string} */ id) => document.getElementById(id)?.click();
  /** @param {1 | -1} by */
  const turn = (by) => {
    if (!sequence?.applies()) press(by > 0 ? "step-forward" : "step-back");
    else if (!isRepeat()) sequence.turn(by); // a double click must not give an answer away
  };
  return element(
    "aside",
    { id: "presenter", "aria-label": "Presentation mode" },
    control("back", "‹ Back", "Back", () => turn(-1)),
    control("next", "Next ›", "Next", () => turn(1)),
    control("play", "Play/pause", "Play/pause", () => isRepeat() || press("play")),
    hint,
    control("smaller", "−", "Smaller", () => resize(1 / 1.1)),
    control("larger", "+", "Larger", () => resize(1.1)),
    control("leave", "Leave", "Leave presentation mode", () => present(false)),
  );
}

/** @param {boolean} [on] whether to start out presenting */
export function listenForPresenting(on = false) {
  document.body.append(presenterBar());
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
