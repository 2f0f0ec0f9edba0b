// Telling the user that something was adjusted, skipped, cleared or replaced.
// dashboard/components/notices.py and the reports write the same HTML.

import { button, element } from "schedscope/dom.js";

/**
 * As in engine/core/notices.py, but undone by a function.
 * @typedef {object} Notice
 * @property {string} text
 * @property {Notice[]} [details]
 * @property {(() => void) | null} [undo]
 * @property {boolean} [warning]
 */

/** A place for `tell`, which takes no room while it is empty. @param {string} [id] */
export const noticeSlot = (id) =>
  element("div", { class: "notices", role: "status", ...(id && { id }) });

/** Show these in place of what the slot held. @param {Element} slot @param {...Notice} notices */
export function tell(slot, ...notices) {
  slot.replaceChildren(...notices.map(notice));
}

/** For a change that has no place of its own. It floats until it is closed or replaced.
 * @param {Notice} [told] with none, the last is taken down */
export function announce(told) {
  const slot = document.getElementById("announced") ?? noticeSlot("announced");
  if (!told) return tell(slot);
  const made = notice(told);
  made.append(button("Close", "Close this notice", () => made.remove(), { class: "close" }));
  document.body.append(slot);
  slot.replaceChildren(made);
}

/** @param {Notice} told */
function notice(told) {
  return filled(element("div", { class: told.warning ? "notice warning" : "notice" }), told);
}

/** @param {HTMLElement} host @param {Notice} told @returns {HTMLElement} */
function filled(host, { text, details = [], undo }) {
  const items = element("ul", {}, ...details.map((detail) => filled(element("li"), detail)));
  host.append(
    details.length
      ? element("details", {}, element("summary", {}, text), items)
      : element("span", {}, text),
  );
  if (undo) {
    const takeBack = () => {
      host.remove();
      undo();
    };
    host.append(button("Undo", "Take this change back", takeBack, { class: "undo" }));
  }
  return host;
}
