// What every page of the dashboard does by itself.

import "schedscope/dash/navigation.js";
import { bookmarked } from "schedscope/dash/bookmarks.js";
import "schedscope/dash/downloading.js";
import { repairLabels } from "schedscope/dash/labelling.js";
import "schedscope/dash/typing.js";
import "schedscope/dash/uploading.js";
import { listenForPresenting, presenting, turnWithArrows } from "schedscope/presenting/mode.js";
import { listenForSaves } from "schedscope/saving.js";

/** Change a Dash component's properties. @param {string | object} id @param {object} properties */
export const setProps = (id, properties) => window.dash_clientside.set_props(id, properties);

/** @param {string | object} id */
export const propsOf = (id) => window.dash_component_api.getLayout(id).props;

/** What the form holds for an option. @param {string} option */
export const inForm = (option) => String(propsOf({ option }).value ?? "");

/** @param {string} id */
const dialog = (id) => /** @type {HTMLDialogElement | null} */ (document.getElementById(id));

/** @param {HTMLElement} button @param {string} text */
async function copy(button, text) {
  const label = (button.dataset.label ??= button.textContent ?? "");
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    return void prompt("Copy this:", text); // only secure pages may use the clipboard
  }
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = label), 1500);
}

addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  const { option, value, open, close, undo, copy: what } = target.dataset;
  if (option) setProps({ option }, { value });
  if (undo) setProps("form-change", { data: JSON.parse(undo) });
  if (open) dialog(open)?.showModal();
  if (close) dialog(close)?.close();
  if (what)
    copy(
      target,
      what === "link" ? location.href : (document.getElementById(what)?.textContent ?? ""),
    );
  if (target.id === "skip")
    Object.assign(document.querySelector("main") ?? target, { tabIndex: -1 }).focus();
  // Not smoothly: a glide can be cut short, and a panel out of view is never asked for.
  if (target.closest("#tabs")) document.getElementById("tabs")?.scrollIntoView();
});

// The address holds the whole state, so going back is opening it again.
addEventListener("popstate", () => location.reload());
listenForSaves();
repairLabels();

// While presenting, the arrows lead from any page into the bookmarked moments.
turnWithArrows({
  turn: (by) => location.assign(`/moments?moment=${by > 0 ? 1 : bookmarked().length}`),
  applies: () => presenting() && bookmarked().length > 0,
});
listenForPresenting(Boolean(sessionStorage.getItem("presenting")));

// A report may carry the bookmarked moments.
addEventListener(
  "formdata",
  (event) => {
    const { formData, target } = /** @type {FormDataEvent} */ (event);
    if (target !== document.getElementById("report-form")) return;
    if (formData.has("moments")) formData.set("moments", JSON.stringify(bookmarked()));
  },
  true,
);
