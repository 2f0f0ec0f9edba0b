// The frame of the picture: nodes along the foot, and time upwards.

import { strokeBound } from "schedscope/bound.js";
import { contains, roundGap, ticksBetween, write } from "schedscope/canvas.js";
import { clamp } from "schedscope/dom.js";
import { duration } from "schedscope/format.js";
import { LABEL_INK, css, mix } from "schedscope/palette.js";

/** @typedef {[left: number, top: number, width: number, height: number]} Box */

// assets/4-convex.css lays the editable nodes over the same place.
const MARGIN = { left: 66, right: 84, top: 10, foot: 32 };

export class Chart {
  /** @type {{box: Box, job: number}[]} what a click can select, the uppermost last */
  targets = [];
  /** @type {(() => void)[]} */ #labels = [];

  /**
   * @param {CanvasRenderingContext2D} context @param {import("./method.js").Method} method
   * @param {{width: number, height: number}} size @param {number} top the time at the top
   */
  constructor(context, method, { width, height }, top) {
    this.context = context;
    this.method = method;
    this.theme = method.lane.player.theme;
    this.top = top;
    this.cell = (width - MARGIN.left - MARGIN.right) / method.size;
    this.right = width - MARGIN.right;
    this.ceiling = MARGIN.top;
    this.floor = height - MARGIN.foot - 5;
  }

  /** @param {number} node */
  x = (node) => MARGIN.left + node * this.cell;

  /** @param {number} time */
  y = (time) => this.floor - (time / this.top) * (this.floor - this.ceiling);

  /** @param {number[]} nodes @param {number} start @param {number} end @returns {Box} */
  box([lo, hi], start, end) {
    return [this.x(lo), this.y(end), (hi - lo) * this.cell, this.y(start) - this.y(end)];
  }

  /**
   * @param {string} text @param {number} x @param {number} y
   * @param {import("schedscope/canvas.js").TextStyle} [style]
   */
  write(text, x, y, style) {
    write(this.context, this.theme, text, x, y + 0.5, { weight: 500, ...style });
  }

  /** Write in a box as large as fits, or not at all, once the lines are drawn. @param {string} text @param {Box} box */
  label(text, [left, top, width, height], colour = LABEL_INK) {
    const size = Math.min(17, height - 1, (width - 4) / (0.6 * text.length));
    const style = { colour, size, weight: 650 };
    if (size >= 9)
      this.#labels.push(() => this.write(text, left + width / 2, top + height / 2, style));
  }

  drawLabels() {
    for (const write of this.#labels) write();
  }

  /** @param {Box} box @param {string | CanvasPattern} fill */
  fill([left, top, width, height], fill) {
    // A sliver of background parts neighbours of one colour.
    const [across, down] = [width > 4 ? 0.5 : 0, height > 4 ? 0.5 : 0];
    this.context.fillStyle = fill;
    this.context.fillRect(left + across, top + down, width - 2 * across, height - 2 * down);
  }

  /** @param {Box} box @param {number} colour @param {number} lineWidth @param {number[]} dash */
  outline(box, colour, lineWidth, dash = []) {
    Object.assign(this.context, { strokeStyle: css(colour), lineWidth });
    this.context.setLineDash(dash);
    this.context.strokeRect(...box);
    this.context.setLineDash([]);
  }

  /** A stripe above each I/O node. */
  drawGround() {
    const { method, theme } = this;
    const tall = this.floor - MARGIN.top;
    [...method.extra.nodes].forEach((kind, node) => {
      if (kind === "I") this.fill([this.x(node), MARGIN.top, this.cell, tall], css(theme.free));
    });
  }

  drawAxis() {
    const rough = this.top / clamp((this.floor - this.ceiling) / 45, 2, 6);
    const unit = [86400, 3600, 60].find((seconds) => rough >= seconds / 3) ?? 1;
    const gap = unit * roundGap(unit > 1 ? Math.max(1, rough / unit) : rough);
    for (const time of ticksBetween(0, this.top, gap)) {
      const y = Math.round(this.y(time));
      this.fill([MARGIN.left - 4, y, this.right - MARGIN.left + 4, 1], css(this.theme.line));
      this.write(duration(time), MARGIN.left - 7, y, { align: "right", size: 11 });
    }
  }

  /**
   * Lines across the chart, named at the right. The first is the lower bound.
   * @param {[string, number][]} levels
   */
  drawLevels(levels) {
    const { context, theme } = this;
    let above = Infinity;
    levels.forEach(([name, time], index) => {
      const y = this.y(time);
      if (index) this.fill([MARGIN.left, y - 0.75, this.right - MARGIN.left, 1.5], css(theme.ink));
      else strokeBound(context, theme, `M${MARGIN.left} ${y}H${this.right}`);
      // Leave room for the names still to come, which stand higher.
      const at = Math.max(Math.min(y, above - 30), 14 + 30 * (levels.length - 1 - index));
      this.write(name, this.right + 6, at - 7, { align: "left", size: 11 });
      this.write(duration(time), this.right + 6, at + 7, {
        align: "left",
        colour: theme.ink,
        weight: 650,
        size: 13,
      });
      above = at;
    });
  }

  /** The machine. The pins of the job in focus stand out. */
  drawNodes() {
    const { method, theme, cell } = this;
    const [top, tall] = [this.floor + 5, MARGIN.foot - 4];
    const pins = new Set(method.pinsOf(method.focus));
    const size = Math.min(12, (cell - 2) / (0.6 * String(method.size - 1).length));
    [...method.extra.nodes].forEach((kind, node) => {
      const [isIO, gap] = [kind === "I", cell > 8 ? 1 : 0];
      /** @type {Box} */
      const box = [this.x(node) + gap, top, cell - 2 * gap, tall];
      const own = isIO ? theme.ink : mix(theme.free, theme.ink, 0.08);
      this.fill(box, css(pins.has(node) ? theme.accent : own));
      const text = isIO && cell >= 40 ? `I/O ${node}` : String(node);
      const style = {
        colour: isIO ? theme.surface : theme.ink,
        weight: isIO ? 700 : 500,
        size,
      };
      if (size >= 9) this.write(text, this.x(node + 0.5), top + tall / 2, style);
    });
    // Nodes too narrow for their numbers get a ruler.
    const every = [5, 10, 20, 50, 100].find((nodes) => nodes * cell >= 50) ?? 200;
    for (let node = 0; size < 9 && (method.size - node) * cell >= 26; node += every) {
      this.fill([this.x(node), top + tall - 13, 26, 14], css(theme.surface));
      this.fill([this.x(node), top + tall - 13, 1, 13], css(theme.ink));
      this.write(String(node), this.x(node) + 3, top + tall - 6, { align: "left", size: 11 });
    }
    const middle = top + tall / 2;
    this.write(method.extra.ring ? "Ring" : "Line", 14, middle, { align: "left" });
    if (!method.extra.ring) return;
    this.write("↪", MARGIN.left - 10, middle, { size: 15 });
    this.write("↩", this.right + 10, middle, { size: 15 });
  }

  /** @param {number} x @param {number} y */
  jobAt(x, y) {
    return this.targets.findLast(({ box }) => contains(box, x, y))?.job ?? -1;
  }
}
