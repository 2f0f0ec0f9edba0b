// A double click acts once. By its second click another question, row or button may lie under the
// pointer, so that click reaches nothing. The browser counts the clicks, at the pace that the user
// has set. Mark a control `data-repeats` if it is meant to be clicked again and again.

const REPEATING = "[data-repeats], #step-back, #step-forward, input[type=number]";

let repeat = false;

/** For what acts on a press or a release, not a click: whether this one repeats the last. */
export const isRepeat = () => repeat;

// A pointer event has no count. The mouse event that follows its press does.
addEventListener("pointerdown", () => (repeat = false), true);
addEventListener("mousedown", ({ detail }) => (repeat = detail > 1), true);

addEventListener(
  "click",
  (event) => {
    const { detail, target } = event;
    if (detail < 2 || (target instanceof Element && target.closest(REPEATING))) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  },
  true,
);
