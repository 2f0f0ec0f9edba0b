// One field of a plan. dashboard/plans/fields.py says what each is called and offers.

import { element } from "schedscope/dom.js";

/**
 * @typedef {object} Field
 * @property {string} label
 * @property {string} [help]
 * @property {string} [placeholder] what an empty value means
 * @property {Record<string, string> | null} [choices]
 * @property {string[] | null} [examples]
 * @property {string} [group] in the menu of changes
 * @property {boolean} [wraps] onto more lines
 * @property {boolean} [rare] folded away until it is used
 * @property {boolean} [unused] with this baseline, so shown only while it holds something
 */
/** @typedef {Record<string, string>} Texts */

/** The place for an error at this path of the draft. @param {string} path */
export const errorAt = (path) => element("div", { class: "error", role: "alert", "data-at": path });

/** A value that is no longer on offer stays in the menu. @param {Field} about @param {string} value */
function menu({ choices, unused }, value) {
  const all = { ...(unused && { "": "none" }), ...choices };
  if (!Object.hasOwn(all, value)) Object.assign(all, { [value]: value });
  const options = Object.entries(all).map(([value, words]) => element("option", { value }, words));
  return element("select", {}, ...options);
}

/** It writes what is typed into `texts`. @param {Texts} texts @param {string} key @param {Field} about @param {string} path */
export function field(texts, key, about, path) {
  const { label, help = "", placeholder = "", choices, examples } = about;
  const value = texts[key] ?? (choices ? placeholder : "");
  const box = { class: "typed", autocomplete: "off", placeholder };
  /** @type {HTMLElement & {value: string}} */
  const control = choices ? menu(about, value) : element(about.wraps ? "textarea" : "input", box);
  control.id = `plan.${path}`;
  control.value = value;
  control.addEventListener("input", () => (texts[key] = control.value));
  const made = element(
    "div",
    { class: "field", title: help, "data-key": key },
    element("label", { for: control.id }, label),
    control,
    errorAt(path),
  );
  if (examples?.length) {
    control.setAttribute("list", `${control.id}.examples`);
    const options = examples.map((value) => element("option", { value }));
    made.append(element("datalist", { id: `${control.id}.examples` }, ...options));
  }
  return made;
}
