// Starts a brief that stands alone, and fits it to two pages in whatever fonts the reader has.

import { takeSlides } from "schedscope/brief/slides.js";
import { byId } from "schedscope/dom.js";
import { listenForPresenting } from "schedscope/presenting/mode.js";

/** Ways to set a page, from the best, each with the sizes to try in points. */
const SETTINGS = [
  { fit: "", largest: 10, least: 9 },
  { fit: "wrapped", largest: 10, least: 8.5 },
  { fit: "wrapped chartless", largest: 10, least: 8.5 },
  { fit: "wrapped chartless tight", largest: 9.5, least: 3 },
];

/** A chart goes before the words become small. @param {HTMLElement} page */
function fitToPaper(page) {
  const room = Math.ceil(parseFloat(getComputedStyle(page).minHeight));
  for (const { fit, largest, least } of SETTINGS) {
    page.dataset.fit = fit;
    for (let size = largest; size >= least; size -= 0.25) {
      page.style.setProperty("--size", `${size}pt`);
      if (page.offsetHeight <= room && page.scrollWidth <= page.clientWidth) return;
    }
  }
}

listenForPresenting();
takeSlides();
byId("print").hidden = top !== self; // a notebook's frame may not print
byId("print").addEventListener("click", () => print());
addEventListener("beforeprint", () => {
  const paper = byId("paper");
  paper.setAttribute("media", "all");
  for (const page of document.querySelectorAll("div.brief-page"))
    fitToPaper(/** @type {HTMLElement} */ (page));
  paper.setAttribute("media", "print");
});
