// The box that shows long work. It floats in view whatever is scrolled, magnified or open.

import { button, element } from "schedscope/dom.js";

const GAP = 8; // pixels between boxes
const TOP = 120; // pixels, below the navigation and the row of tabs

/** Above everything else. @param {HTMLElement} box */
export function float(box) {
  box.popover = "manual";
  box.togglePopover(true);
  stack();
}

/** Back to its place in the page. @param {HTMLElement} box */
export function land(box) {
  if (!box.popover) return;
  box.popover = null;
  stack();
}

/** Each box is at its place in the page while that is in view, and else at the top. */
function stack() {
  const boxes = [...document.querySelectorAll(".task:popover-open")].map((box) => {
    const height = box.getBoundingClientRect().height;
    const slot = box.parentElement?.matches("div") ? box.parentElement : null;
    const place = (slot?.getBoundingClientRect().top ?? 0) + GAP;
    return { box, height, top: place > TOP && place + height < innerHeight ? place : TOP };
  });
  let free = 0;
  for (const { box, height, top } of boxes.sort((one, other) => one.top - other.top)) {
    /** @type {HTMLElement} */ (box).style.top = `${(free = Math.max(free, top))}px`;
    free += height + GAP;
  }
}
addEventListener("scroll", stack, { passive: true });

/** Fill a box with words, a bar and Cancel. @param {HTMLElement} box @param {() => void} cancel @param {...HTMLElement} more */
export function furnish(box, cancel, ...more) {
  box.replaceChildren(
    element("span"),
    element("progress", { max: "1", "aria-label": "Progress" }),
    ...more,
    button("Cancel", "Abandon this", cancel, { class: "cancel" }),
  );
}

/** Work that cannot say how far it is gets a bar that only moves. @param {HTMLElement} box @param {string} text */
export function report(box, text, fraction = 0) {
  const [words, bar] = box.children;
  words.textContent = text;
  if (0 < fraction && fraction < 1) bar.setAttribute("value", String(fraction));
  else bar.removeAttribute("value");
  float(box);
}

/** A box for work that has no place on the page. @param {() => void} cancel @param {string} [id] */
export function newBox(cancel, id) {
  const box = element("div", { class: "task", role: "status", ...(id && { id }) });
  // Nothing outside an open dialog can be pressed, and nothing inside a closed one is seen.
  const dialog = document.querySelector("dialog[open]");
  (dialog ?? document.body).append(box);
  const leave = () => {
    if (!box.isConnected) return;
    document.body.append(box);
    float(box);
  };
  dialog?.addEventListener("close", leave, { once: true });
  furnish(box, cancel);
  return box;
}

/** @param {HTMLElement | null | undefined} box */
export function removeBox(box) {
  box?.remove();
  stack();
}
