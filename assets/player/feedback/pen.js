// The marks that the feedback diagram is made of. It remembers where the clickable ones are.

import { fitted, setType, stroke } from "schedscope/canvas.js";
import { count } from "schedscope/format.js";
import { LABEL_INK, css, mix } from "schedscope/palette.js";

/** @typedef {{box: number[], job?: number, processor?: number}} Target */

const GAP = 2;

export class Pen {
  /** @type {Target[]} later ones lie on top */ targets = [];

  /** @param {CanvasRenderingContext2D} context @param {import("schedscope/lane.js").Lane} lane */
  constructor(context, lane) {
    this.context = context;
    this.lane = lane;
    this.theme = lane.player.theme;
  }

  /** @param {string} words */
  width(words, size = 12, weight = 500) {
    setType(this.context, this.theme, { size, weight });
    return this.context.measureText(words).width;
  }

  /**
   * @param {string} words @param {number} x @param {number} y
   * @param {import("schedscope/canvas.js").TextStyle & {room?: number}} [style]
   */
  text(
    words,
    x,
    y,
    { colour = this.theme.ink, size, weight = 500, align = "left", room = Infinity } = {},
  ) {
    setType(this.context, this.theme, { colour, size, weight, align });
    this.context.fillText(fitted(this.context, words, room), x, y + 0.5);
  }

  /** @param {number[]} box @param {string | CanvasPattern} fill @param {number} [edge] */
  box([x, y, width, height], fill, edge, thickness = 1) {
    this.context.beginPath();
    const [across, down] = [Math.max(0, width), Math.max(0, height)];
    this.context.roundRect(x, y, across, down, Math.min(6, down / 4));
    this.#paint(fill, edge, thickness);
  }

  /** @param {number} from @param {number} to @param {number} y @param {number} colour @param {boolean} broken */
  line(from, to, y, colour, broken) {
    this.context.beginPath();
    this.context.moveTo(from, y);
    this.context.lineTo(to, y);
    stroke(this.context, colour, 1.5, { dash: broken ? [3, 5] : [] });
  }

  /** A negative size points left. @param {number} x @param {number} y @param {number} size @param {number} colour */
  arrow(x, y, size, colour) {
    this.context.beginPath();
    this.context.moveTo(x + size / 2, y);
    this.context.lineTo(x - size / 2, y - size / 2);
    this.context.lineTo(x - size / 2, y + size / 2);
    this.#paint(css(colour));
  }

  /** @param {number} x @param {number} y @param {number} radius @param {number} colour */
  ring(x, y, radius, colour) {
    this.context.beginPath();
    this.context.arc(x, y, Math.max(0, radius), 0, 2 * Math.PI);
    stroke(this.context, colour, 1.5);
  }

  /** @param {number} job @param {number} x @param {number} y @param {number} radius */
  result(job, x, y, radius) {
    this.context.beginPath();
    this.context.arc(x, y, Math.max(0, radius), 0, 2 * Math.PI);
    this.#paint(css(this.#colour(job)), this.#edge(job));
    this.#name(job, [x - radius, y - radius, 2 * radius, 2 * radius]);
  }

  /** @param {number} job @param {number[]} box @param {number} share of it that is done */
  running(job, box, share) {
    const colour = this.#colour(job);
    this.box(box, css(mix(colour, 0xffffff, 0.6)), this.#edge(job) ?? colour, 1.5);
    this.box([box[0], box[1], box[2] * share, box[3]], css(colour));
    this.#name(job, box);
  }

  /** The width that some tasks would like. @param {number[]} jobs @param {number} height */
  span(jobs, height) {
    return jobs.length * (this.#chip(jobs, height) + GAP);
  }

  /**
   * A row of as many tasks as fit, and a count of the rest. The first `marked` are outlined.
   * @param {number[]} jobs @param {number[]} box
   */
  tasks(jobs, [left, top, room, height], total = jobs.length, marked = 0) {
    const width = this.#chip(jobs, height);
    const all = total * (width + GAP) <= room + 0.5;
    const free = room - this.width(`+${count(total)}`, 11) - 2;
    const fit = all ? total : Math.max(0, Math.min(jobs.length, Math.floor(free / (width + GAP))));
    jobs.slice(0, fit).forEach((job, place) => {
      const box = [left + place * (width + GAP), top, width, height];
      const edge = place < marked ? this.theme.ink : this.#edge(job);
      this.box(box, css(this.#colour(job)), edge, 2);
      this.#name(job, box);
    });
    if (fit < total)
      this.text(`+${count(total - fit)}`, left + fit * (width + GAP) + 2, top + height / 2, {
        size: 11,
      });
  }

  /** @param {number[]} jobs @param {number} height */
  #chip(jobs, height) {
    if (height < 13) return height;
    const letters = Math.max(
      0,
      ...jobs.slice(0, 30).map((job) => this.lane.replay.idOf(job).length),
    );
    return Math.max(height, 6.6 * Math.min(letters, 8) + 5);
  }

  /** A task of another window has no colour yet. @param {number} job */
  #colour(job) {
    return this.lane.replay.slot[job] < 0 ? this.theme.muted : this.lane.colour(job);
  }

  /** @param {number} job */
  #edge(job) {
    return job === this.lane.selected ? this.theme.ink : undefined;
  }

  /** @param {number} job @param {number[]} box */
  #name(job, box) {
    const [x, y, width, height] = box;
    const { replay, selected } = this.lane;
    if (replay.slot[job] < 0) return;
    this.targets.push({ box, job });
    if (height < 13 || (width === height && this.width(replay.idOf(job), 10.5, 600) > width))
      return;
    const colour = selected < 0 || job === selected || width > 60 ? LABEL_INK : this.theme.ink;
    const style = { colour, size: 10.5, weight: 600, room: width };
    this.text(replay.idOf(job), x + width / 2, y + height / 2, { ...style, align: "center" });
  }

  /** @param {string | CanvasPattern} fill @param {number} [edge] */
  #paint(fill, edge, lineWidth = 1) {
    this.context.fillStyle = fill;
    this.context.fill();
    if (edge !== undefined) stroke(this.context, edge, lineWidth);
  }
}
