// A brief's slides, which take the page's place while presenting.

import { clamp, element } from "schedscope/dom.js";
import { present, presenting, turnWithArrows } from "schedscope/presenting/mode.js";

const host = element("div", { id: "brief-slide", role: "main", "aria-live": "polite" });
/** @type {Element[]} */ let slides = [];
let index = 0;

/** @param {number} wanted */
function show(wanted) {
  index = clamp(wanted, 0, slides.length - 1);
  host.replaceChildren(...slides.slice(index, index + 1));
}

/** Call it whenever the page's brief has come or changed. */
export function takeSlides() {
  const template = document.querySelector(".brief > template");
  slides = template instanceof HTMLTemplateElement ? [...template.content.children] : [];
  slides = slides.map((slide) => document.importNode(slide, true));
  document.getElementById("presenter")?.before(host);
  show(index);
  turnWithArrows({
    turn: (by) => show(index + by),
    applies: () => presenting() && slides.length > 0,
    hint: "← → slides · P leaves",
  });
  present(presenting());
}
