// The pages of studies: keep the address, and open the run behind a point or a row.

import { Address } from "schedscope/dash/address.js";

const address = new Address(() => ({}));

/** @param {string | null} query */
export function showQuery(query) {
  if (query) address.open(query);
}

/** @param {unknown} link */
function open(link) {
  if (typeof link === "string" && /^\/\w*\?/.test(link)) location.assign(link);
}

/** A row's id is its number and then its address. @param {{rowId: string} | null} cell */
export function openRow(cell) {
  open(cell?.rowId.split(" ")[1]);
}

/** @type {WeakSet<Element>} */
const listening = new WeakSet();

// Graphs come and go with each answer, so each gets its listeners when it is first pointed at.
addEventListener("pointerover", ({ target }) => {
  const plot = /** @type {any} */ (
    target instanceof Element && target.closest(".opens .js-plotly-plot")
  );
  if (!plot?.on || listening.has(plot)) return;
  listening.add(plot);
  plot.on("plotly_click", (/** @type {any} */ { points }) => open(points[0]?.customdata));
  plot.on("plotly_hover", () => (plot.dataset.pointing = ""));
  plot.on("plotly_unhover", () => delete plot.dataset.pointing);
});
