// The scheduler on the left, the processors on the right, and the messages between them.

import { clamp, stillness } from "schedscope/dom.js";
import { BATCH, KEEP_ALIVE, PAUSED, REQUEST, UP } from "schedscope/feedback/moment.js";
import { Pen } from "schedscope/feedback/pen.js";
import { count, duration, number } from "schedscope/format.js";
import { css, hatch, mix } from "schedscope/palette.js";

/** @typedef {import("schedscope/feedback/moment.js").Moment} Moment */
/** @typedef {import("schedscope/feedback/moment.js").Processor} Processor */

const MARGIN = 14;
const [LOWEST_ROW, HIGHEST_ROW] = [17, 76];

export class Diagram {
  /** @param {CanvasRenderingContext2D} context @param {import("schedscope/lane.js").Lane} lane @param {Moment} moment @param {number} chosen */
  constructor(context, lane, moment, chosen) {
    // It is drawn smaller in a narrow lane, where its words would collide, and larger on a big screen.
    const roomy = Math.min(
      lane.size.width / 800,
      lane.size.height / (140 + 60 * moment.processors.length),
    );
    this.scale = Math.min(lane.size.width / 600, clamp(roomy, 1, 1.5));
    context.scale(this.scale, this.scale);
    const [width, height] = [lane.size.width / this.scale, lane.size.height / this.scale];
    this.pen = new Pen(context, lane);
    this.theme = lane.player.theme;
    this.lane = lane;
    this.moment = moment;
    this.chosen = chosen;
    this.right = width - MARGIN;
    this.bottom = height - 4;
    this.strip = height < 250 ? 20 : 28;
    this.top = 2 * this.strip + 38;
    // Where the links leave the scheduler, and where they reach the processors.
    this.near = MARGIN + clamp(width * 0.28, 178, 250);
    this.far = this.right - clamp(width * 0.38, 200, 360);

    const room = this.bottom - this.top - 4;
    const fit = Math.max(1, Math.floor(room / LOWEST_ROW));
    const first = Math.floor(chosen / fit) * fit;
    const from = clamp(first, 0, Math.max(0, moment.processors.length - fit));
    this.shown = moment.processors.slice(from, from + fit);
    this.row = Math.min(HIGHEST_ROW, room / this.shown.length);
  }

  draw() {
    const { pen, theme, top, near, far, bottom } = this;
    const shade = css(mix(theme.free, theme.surface, 0.3));
    const head = top - 26;
    pen.box([MARGIN, 4, this.right - MARGIN, head - 4], shade);
    pen.box([MARGIN, head - 12, near - MARGIN, bottom - head + 12], shade);
    this.#taskQueue(10);
    this.#processorQueue(10 + this.strip);
    const heading = { colour: theme.muted, size: 11 };
    pen.text("What the scheduler knows", MARGIN + 10, top - 10, heading);
    pen.text("Messages", (near + far) / 2, top - 10, { ...heading, align: "center" });
    pen.text("What is really happening", far, top - 10, heading);
    this.shown.forEach((processor, place) => {
      const y = top + (place + 0.5) * this.row;
      this.#belief(processor, y);
      this.#link(processor, y);
      this.#processor(processor, y);
    });
    return this;
  }

  /** @param {string} title @param {number} length @param {number} y @returns {number} where its members begin */
  #queueTitle(title, length, y) {
    this.pen.text(title, MARGIN + 10, y, { weight: 650 });
    const figure = { colour: this.theme.muted, align: /** @type {const} */ ("right") };
    this.pen.text(count(length), MARGIN + 168, y, figure);
    return MARGIN + 178;
  }

  /** @param {number} top */
  #taskQueue(top) {
    const { pen, moment, theme } = this;
    const height = this.strip - 5;
    const y = top + height / 2;
    const left = this.#queueTitle("Task queue", moment.queued, y);
    const jobs = moment.tasks.map(({ job }) => job);
    const returned = moment.tasks.filter((task) => task.returned).length;
    pen.tasks(jobs, [left, top, this.right - 8 - left, height], moment.queued, returned);
    if (!moment.queued) pen.text("empty", left, y, { colour: theme.muted });
  }

  /** @param {number} top */
  #processorQueue(top) {
    const { pen, moment, theme } = this;
    const height = this.strip - 5;
    const y = top + height / 2;
    let x = this.#queueTitle("Processor queue", moment.requests.length, y);
    const order = this.lane.replay.extra.sorted ? "fastest first" : "in order of arrival";
    const end = this.right - 18 - pen.width(order);
    pen.text(order, this.right - 8, y, { colour: theme.muted, align: "right" });
    if (!moment.requests.length) pen.text("no request waits", x, y, { colour: theme.muted });
    for (const [place, { name, known, index }] of moment.requests.entries()) {
      const words = `${name} · ${known.time ? duration(known.time) : "new"}`;
      const width = pen.width(words) + 16;
      if (x + width + 28 > end) return pen.text(`+${moment.requests.length - place}`, x, y);
      pen.box([x, top, width, height], css(theme.surface), theme.accent);
      pen.text(words, x + width / 2, y, { align: "center" });
      pen.targets.push({ box: [x, top, width, height], processor: index });
      x += width + 4;
    }
  }

  /** @param {Processor} processor @param {number} y */
  #belief(processor, y) {
    const { pen, theme, near, lane } = this;
    const { known, name } = processor;
    const [left, tall] = [MARGIN + 10, this.row >= 40];
    const line = tall ? y - 8 : y;
    pen.text(name, left, line, { weight: 650, room: 32 });
    const room = near - left - 42;
    const [time, batch] = [duration(known.time), count(known.batch)];
    const whole = `${time} a task · batch of ${batch}`;
    const measured = room < 160 ? `${time} · batch of ${batch}` : whole;
    const trusted = known.time ? measured : "not measured";
    const words = !known.met ? "not heard from" : known.live ? trusted : "given up";
    const colour = known.live ? theme.ink : known.met ? theme.gap : theme.muted;
    pen.text(words, left + 36, line, { colour: mix(colour, theme.ink, 0.25), room });
    if (!known.live) return;
    // The bar fills as the silence nears the timeout.
    const silence = processor.silence(lane.player.time);
    const share = clamp(silence / lane.replay.extra.patience, 0, 1);
    const width = near - left - 46 - (tall ? 70 : 0);
    const [top, height] = tall ? [y + 7, 4] : [y + 7, 2];
    pen.box([left + 36, top, width, height], css(theme.line));
    pen.box([left + 36, top, width * share, height], css(share > 0.5 ? theme.gap : theme.muted));
    const quiet = `quiet ${duration(silence < 1 ? Number(silence.toPrecision(1)) : Math.floor(silence))}`;
    if (tall)
      pen.text(quiet, left + 42 + width, y + 9, { colour: theme.muted, size: 11, room: 68 });
  }

  /** Batches travel above the line, and all else below it. @param {Processor} processor @param {number} y */
  #link({ flights, state }, y) {
    const { pen, theme, near, far } = this;
    const now = this.lane.player.time;
    const size = clamp(this.row * 0.36, 9, 20);
    const lift = Math.min(size / 2 + 2, this.row / 4);
    pen.line(near, far, y, mix(theme.line, theme.muted, 0.35), state !== UP);
    for (const { kind, jobs, sent, arrives } of flights) {
      if (kind === KEEP_ALIVE && (now < sent || now >= arrives)) continue;
      const gone =
        arrives > sent && !stillness.matches ? clamp((now - sent) / (arrives - sent), 0, 1) : 0.5;
      if (kind === BATCH) {
        const width = Math.min(pen.span(jobs, size), (far - near) * 0.62);
        const x = near + 4 + gone * (far - near - width - size - 8);
        pen.tasks(jobs, [x, y - lift - size / 2, width, size]);
        pen.arrow(x + width + size * 0.4, y - lift, size * 0.55, theme.ink);
        continue;
      }
      // Each kind has its own place in the convoy, since they often leave together.
      const behind = kind === REQUEST ? 1.9 : kind === KEEP_ALIVE ? 2.7 : 0.8;
      const x = near + size * behind + (1 - gone) * (far - near - size * 3.2);
      if (kind === REQUEST) pen.arrow(x, y + lift, -size * 0.8, theme.accent);
      else if (kind === KEEP_ALIVE) pen.ring(x, y + lift, size * 0.2, theme.muted);
      else pen.result(jobs[0], x, y + lift, size * 0.55);
    }
  }

  /** @param {Processor} processor @param {number} y */
  #processor(processor, y) {
    const { pen, theme, far, right, moment, lane } = this;
    const { name, state, pace, normal, running, queue, index } = processor;
    const height = this.row - (this.row > 26 ? 6 : 2);
    const card = [far, y - height / 2, right - far, height];
    const idle = moment.idleness(processor);
    const ground = css(idle ? mix(theme.optical, theme.surface, 0.86) : theme.surface);
    const edge = index === this.chosen ? theme.ink : idle ? theme.optical : theme.line;
    pen.box(card, ground, edge, index === this.chosen ? 2 : 1);
    pen.targets.push({
      box: [MARGIN, y - this.row / 2, right - MARGIN, this.row],
      processor: index,
    });
    if (state !== UP)
      pen.box([far + 1, card[1] + 1, 10, height - 2], hatch(pen.context, theme.muted));

    const tall = this.row >= 40;
    const slowed = pace && pace !== normal ? ` (×${number(pace / normal)})` : "";
    const speed = duration((pace || normal) * lane.replay.extra.size) + slowed;
    const colour = slowed ? mix(theme.gap, theme.ink, 0.25) : theme.muted;
    pen.text(name, far + 16, tall ? y - 8 : y, { weight: 650, room: tall ? 68 : 28 });
    pen.text(speed, far + (tall ? 16 : 47), tall ? y + 9 : y, {
      colour,
      size: 11,
      room: tall ? 70 : 44,
    });

    let x = far + 94;
    const size = Math.min(24, height - 4);
    if (running) {
      const width = Math.min(96, (right - x) * 0.4);
      const done = processor.work(running.start, lane.player.time);
      const share = Math.min(1, done / lane.replay.value("work", running.job));
      pen.running(running.job, [x, y - size / 2, width, size], share);
      x += width + 8;
    }
    if (state !== UP || !(running || queue.length)) {
      const words = moment.status(processor, (row) => lane.replay.idOf(row));
      const ink = idle ? mix(theme.optical, theme.ink, 0.4) : theme.muted;
      pen.text(words, x, y, { colour: ink, weight: 600, room: right - x - 6 });
      if (state === PAUSED) x += pen.width(words) + 10;
    }
    pen.tasks(queue, [x, y - size / 2, right - x - 6, size]);
  }
}
