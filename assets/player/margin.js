// The labels in the timeline's left margin. They come as the figure's annotations, so that a saved
// figure has them. On screen they are plain elements, since Plotly measures each one at every
// redraw, which takes it as long as all the rest.

import { element } from "schedscope/dom.js";

const PADDING = 2; // pixels, round each of Plotly's annotations

export class Margin {
  root = element("div", { class: "margin" });
  /** @type {any[]} */ annotations = [];

  /** Take the margin's annotations out of a layout, and show them. @param {any} layout */
  takeFrom(layout) {
    const { margin, annotations = [] } = layout;
    const isOurs = (/** @type {any} */ { name }) => name === "margin";
    this.annotations = annotations.filter(isOurs);
    layout.annotations = annotations.filter((/** @type {any} */ each) => !isOurs(each));
    this.root.style.cssText = `top: ${margin.t}px; bottom: ${margin.b}px; left: ${margin.l}px`;
    this.root.replaceChildren(...this.annotations.map(label));
  }
}

/** @param {any} annotation */
function label({ text, y, xanchor, xshift, yshift = 0, font }) {
  const side = xanchor === "right" ? `right: ${PADDING - xshift}px` : `left: ${PADDING + xshift}px`;
  const style = `${side}; top: calc(${100 * (1 - y)}% - ${yshift}px); font-size: ${font?.size ?? 12}px`;
  // Plotly's texts escape a user's characters as HTML does. A parsed document runs nothing.
  const words = text.replaceAll("<br>", "\n");
  const parsed = /[&<]/.test(words) && new DOMParser().parseFromString(words, "text/html");
  return element("span", { class: "annotation", style }, parsed ? parsed.body.textContent : words);
}
