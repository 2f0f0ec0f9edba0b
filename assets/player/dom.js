// Building elements. Text is only ever set as text, since it may come from a user's file.

import "schedscope/clicks.js"; // every page and report builds with this module

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * @param {string} label
 * @param {string} title
 * @param {() => void} action
 * @param {Record<string, string>} [attributes]
 */
export function button(label, title, action, attributes = {}) {
  const made = element("button", { type: "button", class: "quiet", title, ...attributes }, label);
  made.addEventListener("click", action);
  return made;
}

/**
 * @param {string} label
 * @param {Record<string, string> | string[][]} choices value and its words
 * @param {(value: string) => void} choose
 * @param {Record<string, string>} [attributes]
 */
export function select(label, choices, choose, attributes = {}) {
  const options = (Array.isArray(choices) ? choices : Object.entries(choices)).map(
    ([value, words]) => element("option", { value }, words),
  );
  const made = element("select", { "aria-label": label, title: label, ...attributes }, ...options);
  made.addEventListener("change", () => choose(made.value));
  return made;
}

/** A headline figure. @param {[string, string]} figure */
export const tile = ([label, value]) =>
  element(
    "div",
    { class: "tile" },
    element("span", { class: "label" }, label),
    element("strong", {}, value),
  );

/** A job's name in its colour. @param {string} name @param {string} colour */
export const tag = (name, colour) =>
  element("b", { class: "tag", style: `background: ${colour}` }, name);

/** An element that the page is known to have. @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Leaves the element alone if nothing changed, which spares a layout.
 * @param {Element} target @param {string} text */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** A modal dialog that is gone once it closes. @param {string} id @param {string} title @param {...Node} content */
export function showDialog(id, title, ...content) {
  const dialog = element("dialog", { id, "aria-label": title });
  const close = button("Close", "Close", () => dialog.close());
  dialog.append(element("header", {}, element("h2", {}, title), close), ...content);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/** Its `matches` says whether the user has asked for less motion. */
export const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
