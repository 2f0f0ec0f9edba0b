// The game's torus: a grid in which nodes are marked by pointer or by keyboard. It knows no rules.

import { isRepeat } from "schedscope/clicks.js";
import { element } from "schedscope/dom.js";
import { css, jobColour } from "schedscope/palette.js";

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {number} value @param {number} side */
const wrapped = (value, side) => ((value % side) + side) % side;

export class Board {
  /** @type {Set<number>} */ marked = new Set();
  /** @type {HTMLElement[]} */ #cells = [];
  #sides = [0, 0];
  /** The corner that stays, and how far the box is stretched from it. */
  #anchor = [0, 0];
  #reach = [0, 0];
  #dragging = false;
  #suggested = false;

  /** @param {(insist: boolean) => void} onMark called when nodes were marked, or Enter was pressed */
  constructor(onMark) {
    this.onMark = onMark;
    const about = { "aria-label": "The torus", "aria-describedby": "board-keys" };
    this.root = element("div", {
      id: "board",
      role: "grid",
      "aria-multiselectable": "true",
      ...about,
    });
    this.root.addEventListener("keydown", (event) => this.press(event));
    this.root.addEventListener("pointerdown", (event) => this.#point(event, true));
    this.root.addEventListener("pointermove", (event) => this.#dragging && this.#point(event));
    this.root.addEventListener("pointerup", () => this.#dragging && this.#release());
    this.root.addEventListener("pointercancel", () => this.setMarks([...this.marked]));
  }

  /** @param {number[]} sides @param {number[]} owners a job's row for each node, or -1 @param {string[]} names */
  show(sides, owners, names) {
    if (String(sides) !== String(this.#sides)) this.#build(sides);
    this.#cells.forEach((cell, node) => {
      const [job, [column, row]] = [owners[node], this.#place(node)];
      cell.textContent = names[job] ?? "";
      cell.style.setProperty("--held", job < 0 ? "var(--free)" : css(jobColour(job)));
      const held = job < 0 ? "free" : `job ${names[job]}`;
      cell.setAttribute("aria-label", `Row ${row + 1}, column ${column + 1}: ${held}`);
    });
  }

  /** @param {number[]} nodes @param {number[]} [faults] the nodes that made the last move illegal */
  setMarks(nodes, faults = []) {
    this.marked = new Set(nodes);
    this.#reach = [0, 0];
    this.#dragging = this.#suggested = false;
    this.#cells.forEach((cell, node) => cell.classList.toggle("fault", faults.includes(node)));
    this.#paint();
  }

  /** Marks that the learner's own will replace. @param {number[]} nodes */
  suggest(nodes) {
    this.setMarks(nodes);
    this.#suggested = true;
  }

  focus() {
    this.#cells[this.#nodeAt(this.#reach)].focus();
  }

  /** @param {number[]} sides */
  #build(sides) {
    const [columns, rows] = (this.#sides = sides);
    this.#anchor = [0, 0];
    this.#cells = Array.from({ length: columns * rows }, (_, node) =>
      element("div", { role: "gridcell", "data-node": String(node) }),
    );
    const lines = Array.from({ length: rows }, (_, row) =>
      element("div", { role: "row" }, ...this.#cells.slice(row * columns, (row + 1) * columns)),
    );
    this.root.style.cssText = `--columns: ${columns}; --rows: ${rows}`;
    this.root.replaceChildren(...lines);
  }

  /** @param {number} node */
  #place(node) {
    return [node % this.#sides[0], Math.floor(node / this.#sides[0])];
  }

  /** @param {number[]} offset from the anchor */
  #nodeAt(offset) {
    const [column, row] = this.#sides.map((side, i) => wrapped(this.#anchor[i] + offset[i], side));
    return column + row * this.#sides[0];
  }

  #box() {
    const [across, down] = this.#reach.map((reach) =>
      Array.from({ length: Math.abs(reach) + 1 }, (_, index) => index * Math.sign(reach)),
    );
    return across.flatMap((x) => down.map((y) => this.#nodeAt([x, y])));
  }

  #paint() {
    const stretched = this.#dragging || this.#reach.some(Boolean) ? this.#box() : [];
    const focus = this.#nodeAt(this.#reach);
    this.#cells.forEach((cell, node) => {
      cell.setAttribute("aria-selected", String(this.marked.has(node) || stretched.includes(node)));
      cell.tabIndex = node === focus ? 0 : -1;
    });
  }

  #release() {
    if (!isRepeat() || this.#reach.some(Boolean)) return this.#mark(false);
    this.#dragging = false;
    this.#paint();
  }

  /** Add the box to the marks, or take it away if it is all marked. @param {boolean} insist */
  #mark(insist) {
    const box = this.#box();
    if (this.#suggested && (!insist || box.length > 1)) this.marked.clear();
    const removing = !insist && box.every((node) => this.marked.has(node));
    const kept = [...this.marked].filter((node) => !removing || !box.includes(node));
    const adding = insist ? box.length > 1 || !kept.length : !removing;
    this.#anchor = this.#place(this.#nodeAt(this.#reach));
    this.setMarks(adding ? [...kept, ...box] : kept);
    this.onMark(insist);
  }

  /** @param {PointerEvent} event @param {boolean} [begins] */
  #point(event, begins = false) {
    const under = document.elementFromPoint(event.clientX, event.clientY);
    const node = this.#cells.findIndex((cell) => cell === under);
    if (node < 0 || (begins && event.button)) return;
    if (begins) {
      this.root.setPointerCapture(event.pointerId);
      [this.#anchor, this.#dragging] = [this.#place(node), true];
    }
    this.#reach = this.#place(node).map((at, axis) => at - this.#anchor[axis]);
    this.#paint();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const by = ARROWS[event.key];
    if (by && event.shiftKey) {
      const reach = this.#reach.map((each, axis) => each + by[axis]);
      if (reach.every((each, axis) => Math.abs(each) < this.#sides[axis])) this.#reach = reach;
    } else if (by) {
      this.#anchor = this.#place(this.#nodeAt(this.#reach.map((each, axis) => each + by[axis])));
      this.#reach = [0, 0];
    } else if (event.key === " " || event.key === "Enter") this.#mark(event.key === "Enter");
    else if (event.key === "Escape") {
      this.setMarks([]);
      this.onMark(false);
    } else return;
    event.preventDefault();
    this.#paint();
    this.focus();
  }
}
