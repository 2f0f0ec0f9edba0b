// The central scheduler, its two queues, and the messages that it trades with the processors.

import { blankCanvas, contains } from "schedscope/canvas.js";
import { setText } from "schedscope/dom.js";
import { Diagram } from "schedscope/feedback/diagram.js";
import { Events } from "schedscope/feedback/events.js";
import { paintMarks } from "schedscope/feedback/marks.js";
import { Moment } from "schedscope/feedback/moment.js";
import { count, plural } from "schedscope/format.js";

const KEYS = {
  batch: "Batch",
  request: "Request",
  result: "Result",
  alive: "Keep-alive",
  idle: "Idle",
  reserved: "Wasted",
};
const MORE = "Choose another processor beside the picture to see its neighbours";
const MOST_DESCRIBED = 8;

export default class FeedbackScene {
  /** The processor that the buttons act on. */
  chosen = 0;
  /** @type {Diagram | null} */ diagram = null;
  /** @type {Moment | null} */ #moment = null;
  /** @type {{view: object, theme: object, canvas: HTMLCanvasElement} | null} */ #marks = null;
  #drawnAt = NaN;

  /** @param {import("schedscope/lane.js").Lane} lane */
  constructor(lane) {
    this.lane = lane;
    this.canvas = lane.addCanvas(
      (x, y) => this.#click(x, y),
      (x, y) => this.#about(x, y),
    );
    this.events = new Events(lane, (index) => this.#choose(index));
    lane.commentary.title.textContent = "Processors and events";
  }

  get moment() {
    const { replay, step } = this.lane;
    if (this.#moment?.step !== step) this.#moment = new Moment(replay, step);
    return this.#moment;
  }

  load() {
    this.#moment = this.#marks = null;
    this.chosen = Math.min(this.chosen, this.lane.replay.resources.count - 1);
    this.events.load();
  }

  draw() {
    const { lane, moment } = this;
    this.#drawnAt = lane.player.time;
    const context = blankCanvas(this.canvas, lane.size.width, lane.size.height);
    const { shown } = (this.diagram = new Diagram(context, lane, moment, this.chosen).draw());
    const all = moment.processors.length;
    const some = `${shown[0].name} to ${shown.at(-1)?.name} of ${count(all)}`;
    lane.legend.show([...Object.entries(KEYS), ["note", shown.length < all ? some : "", MORE]]);
  }

  tick() {
    if (this.#drawnAt !== this.lane.player.time && this.lane.size.width) this.draw();
  }

  /** @param {HTMLElement} host */
  comment(host) {
    const { lane, moment } = this;
    if (host.firstChild !== this.events.root) host.replaceChildren(this.events.root);
    this.events.update(moment, moment.processors[this.chosen]);
    setText(lane.heading, `${count(moment.done)} of ${plural(moment.total, "task")} done`);
    const queues = `${plural(moment.queued, "task")} and ${plural(moment.requests.length, "request")} wait at the scheduler.`;
    const each = moment.processors
      .slice(0, MOST_DESCRIBED)
      .map(({ index }) => this.#describe(index));
    this.canvas.setAttribute("aria-label", [queues, ...each].join(" "));
  }

  /** The marks do not depend on the step, so they are painted once for each view.
   * @param {CanvasRenderingContext2D} context @param {import("schedscope/gantt.js").View} view */
  overlay(context, view) {
    const { theme } = this.lane.player;
    if (this.#marks?.view !== view || this.#marks.theme !== theme)
      this.#marks = { view, theme, canvas: paintMarks(this.lane, view) };
    context.drawImage(this.#marks.canvas, 0, 0, view.width, view.height);
  }

  /** @param {number} index */
  #choose(index) {
    this.chosen = index;
    this.lane.invalidate();
    this.events.update(this.moment, this.moment.processors[index]);
  }

  settings() {
    const { names } = this.lane.replay.resources;
    const set = (/** @type {string} */ name) => this.#choose(names.indexOf(name));
    return { processor: { value: names[this.chosen], usual: names[0], set, choices: names } };
  }

  /** @param {number} index */
  #describe(index) {
    const processor = this.moment.processors[index];
    return `${processor.name} is ${this.moment.status(processor, (row) => this.lane.replay.idOf(row))}.`;
  }

  /** @param {number} x @param {number} y */
  #click(x, y) {
    const { job, processor } = this.#under(x, y);
    if (processor === undefined) this.lane.select(job ?? -1);
    else this.#choose(processor);
  }

  /** @param {number} x @param {number} y */
  #about(x, y) {
    const { job, processor } = this.#under(x, y);
    if (processor !== undefined) return this.#describe(processor);
    return job === undefined ? "" : `Task ${this.lane.replay.idOf(job)}`;
  }

  /** @param {number} x @param {number} y @returns {{job?: number, processor?: number}} */
  #under(x, y) {
    const hits = (this.diagram?.pen.targets ?? []).filter(({ box }) => contains(box, x, y));
    return hits.find(({ job }) => job !== undefined) ?? hits[0] ?? {};
  }
}
