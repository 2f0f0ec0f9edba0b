// Links and forms that lead to the server's files. Left to the browser, they would show no
// progress, and a refusal would take the page's place.

import { isCancelled, longRequest } from "schedscope/dash/requests.js";
import { announce } from "schedscope/notices.js";
import { saveAnswer } from "schedscope/saving.js";
import { inWords } from "schedscope/server.js";

/** @type {Set<string>} */
const underWay = new Set();

/** An open dialog would cover the notice. It keeps what was typed in it. @param {string} text */
function complain(text) {
  /** @type {HTMLDialogElement | null} */ (document.querySelector("dialog[open]"))?.close();
  announce({ text, warning: true });
}

/** @param {Response} response */
export async function saveResponse(response) {
  await saveAnswer(response);
}

/** @param {string} label @param {string} address @param {RequestInit} [options] */
async function obtain(label, address, options) {
  if (underWay.has(address)) return;
  underWay.add(address);
  try {
    const response = await longRequest(label, address, options);
    if (response.redirected) return location.assign(response.url);
    await saveResponse(response);
  } catch (error) {
    if (!isCancelled(error)) complain(`${label} failed. ${inWords(error)}`);
  } finally {
    underWay.delete(address);
  }
}

addEventListener("click", (event) => {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const link = event.target instanceof Element && event.target.closest('a[href^="/api/"]');
  if (!(link instanceof HTMLAnchorElement)) return;
  event.preventDefault();
  const name = link.pathname.split("/").pop();
  const label = link.hasAttribute("download") ? `Preparing ${name}` : "Opening the page";
  obtain(label, link.pathname + link.search);
});

addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (event.defaultPrevented || form.id !== "report-form") return;
  event.preventDefault();
  const address = form.getAttribute("action");
  if (!address) return complain("There is no result to report on yet. Wait for a run to end.");
  const body = new URLSearchParams(/** @type {any} */ (new FormData(form)));
  obtain("Preparing the report", address, { method: "POST", body });
});
