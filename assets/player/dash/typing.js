// A text box takes effect on Enter, when it is left, or after a pause in typing. Dash does the
// first two. During its own pause it ignores a new value, and then sends the old text again.

const PAUSE = 800; // milliseconds

let timer = 0;

/** @param {HTMLInputElement} box */
function send({ id, value }) {
  window.dash_clientside.set_props(id.startsWith("{") ? JSON.parse(id) : id, { value });
}

addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || !target.closest(".pausing")) return;
  clearTimeout(timer);
  timer = setTimeout(() => target === document.activeElement && send(target), PAUSE);
});

/** The keyboard goes back to the player. @param {KeyboardEvent} event */
function leaveOnEnter(event) {
  const { key, target, isComposing } = event;
  if (key !== "Enter" || isComposing || !(target instanceof HTMLInputElement)) return;
  if (!target.closest(".form") || target.closest("[role=dialog]")) return;
  event.stopPropagation(); // each event costs Dash a redraw, and leaving the box sends its text
  target.blur();
}
addEventListener("keydown", leaveOnEnter, true);
