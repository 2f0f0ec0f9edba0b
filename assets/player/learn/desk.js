// What a lesson, the game and homework share: words on the left, and a stage on the right.

import { button, element, tag } from "schedscope/dom.js";
import { unbroken } from "schedscope/format.js";
import { css, jobColour } from "schedscope/palette.js";

export class Desk {
  constructor() {
    this.title = element("h1", { tabindex: "-1" });
    this.above = element("div", { class: "row offstage" });
    this.progress = element("div", { class: "progress" });
    this.words = element("div", { class: "words", tabindex: "0", role: "group" });
    this.words.setAttribute("aria-labelledby", (this.title.id = "desk-title"));
    this.foot = element("div", { class: "row foot" });
    this.stage = element("div", { id: "stage", class: "stage" });
    const panel = [this.above, this.title, this.progress, this.words, this.foot];
    this.root = element(
      "div",
      { class: "desk" },
      element("section", { class: "card lectern", "aria-labelledby": this.title.id }, ...panel),
      this.stage,
    );
  }

  /** Put something in the stage's place. @param {HTMLElement} content */
  showBeside(content = this.stage) {
    if (content.parentNode !== this.root) this.root.lastChild?.replaceWith(content);
  }
}

/**
 * A button for each question.
 * @param {string[]} looks a class for each @param {number} current @param {(index: number) => void} go
 */
export const stepButtons = (looks, current, go) =>
  looks.map((look, index) => {
    const name = `Question ${index + 1}`;
    const attributes = { class: look, "aria-label": name };
    const made = button(String(index + 1), name, () => go(index), attributes);
    if (index === current) made.setAttribute("aria-current", "step");
    return made;
  });

/** In the colour that the player gives the job in this row. @param {string} name @param {number} row */
export const jobTag = (name, row) => tag(name, css(jobColour(row)));

/** @param {string[]} texts */
export const paragraphs = (texts) => texts.map((text) => element("p", {}, unbroken(text)));

/** The first row heads the columns, and the first column the rows. @param {(string | Node)[][]} rows @param {string} corner */
export function table([[, ...headings], ...rows], corner) {
  const head = [element("span", { class: "unseen" }, corner), ...headings];
  return element(
    "table",
    { class: "table" },
    element("tr", {}, ...head.map((cell) => element("th", { scope: "col" }, cell))),
    ...rows.map(([name, ...cells]) =>
      element(
        "tr",
        {},
        element("th", { scope: "row" }, name),
        ...cells.map((cell) => element("td", {}, cell)),
      ),
    ),
  );
}
