// What every page of the dashboard does by itself.

import { listenForSaves } from "schedscope/saving.js";

/** Change a Dash component's properties. @param {string | object} id @param {object} properties */
export const setProps = (id, properties) => window.dash_clientside.set_props(id, properties);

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
  const { option, value, open, close, copy: what } = target.dataset;
  if (option) setProps({ option }, { value });
  if (open) dialog(open)?.showModal();
  if (close) dialog(close)?.close();
  if (what)
    copy(
      target,
      what === "link" ? location.href : (document.getElementById(what)?.textContent ?? ""),
    );
  if (target.closest("#tabs"))
    document.getElementById("tabs")?.scrollIntoView({ behavior: "smooth" });
});

// The address holds the whole state, so going back is opening it again.
addEventListener("popstate", () => location.reload());
listenForSaves();

const markCurrentPage = new MutationObserver(() => {
  const links = [...document.querySelectorAll("nav a")];
  links
    .find((link) => link.getAttribute("href") === location.pathname)
    ?.setAttribute("aria-current", "page");
  if (links.length) markCurrentPage.disconnect();
});
markCurrentPage.observe(document.body, { childList: true, subtree: true });
