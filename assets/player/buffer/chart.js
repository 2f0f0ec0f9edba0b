// The fill so far, the forecast as a fan, and what really happened.

import { roundGap, setType, stroke, ticksBetween, write } from "schedscope/canvas.js";
import { dateTicks } from "schedscope/dates.js";
import { clamp } from "schedscope/dom.js";
import { count, duration, handiest, number, percent } from "schedscope/format.js";
import { css, faded, hatch, mix } from "schedscope/palette.js";

/** @typedef {import("schedscope/buffer/history.js").History} History */
/** @typedef {import("schedscope/buffer/history.js").Forecast} Forecast */
/** @typedef {import("schedscope/buffer/history.js").Plan} Plan */
/** @typedef {import("schedscope/palette.js").Theme} Theme */
/** @typedef {{left: number, right: number, top: number, bottom: number}} Box */

/** @type {[number, string][]} */
const TIME_UNITS = [
  [86400, "days"],
  [3600, "h"],
  [60, "min"],
  [1, "s"],
];

/** Round values between two ends. @param {number} low @param {number} high @param {number} most */
const ticks = (low, high, most) =>
  ticksBetween(low, high, roundGap((high - low) / Math.max(1, most)));

export class Chart {
  /**
   * @param {CanvasRenderingContext2D} context @param {History} history @param {Theme} theme
   * @param {Box} box @param {[number, number]} span the times at the box's two sides
   * @param {import("schedscope/dates.js").Dates | null} dates
   */
  constructor(context, history, theme, box, [from, until], dates) {
    this.dates = dates;
    this.context = context;
    this.history = history;
    this.theme = theme;
    this.box = box;
    this.from = from;
    this.until = until;
  }

  /** @param {number} time */
  x(time) {
    return (
      this.box.left +
      ((time - this.from) / (this.until - this.from)) * (this.box.right - this.box.left)
    );
  }

  /** @param {number} fill */
  y(fill) {
    return this.box.bottom - (fill / this.history.top) * (this.box.bottom - this.box.top);
  }

  /** @param {number} x */
  timeAt(x) {
    return (
      this.from +
      ((x - this.box.left) / (this.box.right - this.box.left)) * (this.until - this.from)
    );
  }

  /** @param {number} now @param {Forecast | null} forecast @param {boolean} reveal also draw the future */
  draw(now, forecast, reveal) {
    const { context, history, theme, box } = this;
    const known = reveal ? this.until : now;
    this.#axes();
    context.save();
    context.clip(new Path2D(`M${box.left} 0H${box.right}V${box.bottom + 1}H${box.left}Z`));

    context.fillStyle = hatch(context, mix(theme.muted, theme.surface, 0.45));
    this.#spans(history.deferrals, known, box.top, box.bottom - box.top);
    const past = history.path(Math.max(0, this.from), now, box.right - box.left);
    this.#area([...past, [now, 0], [past[0][0], 0]], faded(theme.accent, 0.16));
    if (forecast) this.#fan(forecast);
    const end = Math.min(this.until, history.plan ? Infinity : history.last);
    if (history.plan && reveal) this.#demand(history.plan);
    if (reveal && now < end)
      this.#line(history.path(now, end, box.right - box.left), theme.ink, 1.6, [2, 3]);
    this.#line(
      [this.from, this.until].map((time) => [time, 1]),
      theme.worse,
      1.2,
    );
    this.#line(past, theme.accent, 2.4);
    context.fillStyle = css(theme.worse);
    this.#spans(history.spells, known, box.top - 6, 6);
    const upright = (/** @type {number} */ time) => [0, history.top].map((fill) => [time, fill]);
    if (history.last < this.until) this.#line(upright(history.last), theme.muted, 1, [4, 4]);
    this.#line(upright(now), theme.ink, 1);
    context.restore();

    this.#labels(now, forecast);
    if (history.plan && reveal) this.#peak(history.plan);
  }

  /** Where it is only the fill again, it is left out. @param {Plan} plan */
  #demand({ demand: { time, needed } }) {
    if (!this.history.spells.start.length && this.history.tanks === 1) return;
    const points = Array.from(time, (each, row) => [each, needed[row]]);
    this.#line(points, this.theme.gap, 1.6);
  }

  /** @param {Plan} plan */
  #peak({ time, peak }) {
    const { context, theme, box } = this;
    if (time < this.from || time > this.until) return;
    const [x, y] = [this.x(time), this.y(peak)];
    context.fillStyle = css(theme.ink);
    context.fill(new Path2D(`M${x} ${y - 7}l-4 -7h8Z`));
    const right = x < box.right - 60;
    this.#text("Peak", x + (right ? 8 : -8), y - 11, right ? "left" : "right", theme.ink, 600);
  }

  #axes() {
    const { context, history, theme, box } = this;
    const [step, shownIn] = handiest(history.capacity, history.unit);
    const capacity = history.capacity / step;
    for (const amount of ticks(0, capacity * history.top, (box.bottom - box.top) / 42)) {
      const y = Math.round(this.y(amount / capacity));
      context.fillStyle = css(theme.line);
      context.fillRect(box.left, y, box.right - box.left, amount ? 0.6 : 1.2);
      const large = capacity >= 1e6 && amount;
      this.#text(
        large
          ? amount
              .toExponential()
              .replace(/(\.\d\d)\d+/, "$1")
              .replace("+", "")
          : number(amount),
        box.left - 7,
        y,
        "right",
      );
    }
    this.#text(shownIn, box.left - 7, box.top - 15, "right");
    if (this.dates) {
      const most = Math.max(1, (box.right - box.left) / 90);
      for (const { time, label } of dateTicks(this.from, this.until, this.dates, most))
        this.#text(label, this.x(time), box.bottom + 12, "center");
      return;
    }
    const [seconds, unit] = TIME_UNITS.find(([size]) => this.until - this.from >= 3 * size) ?? [
      1,
      "s",
    ];
    const shown = ticks(this.from / seconds, this.until / seconds, (box.right - box.left) / 80);
    for (const time of shown.filter((tick) => this.x(tick * seconds) < box.right - 50)) {
      this.#text(
        time >= 1000 ? count(time) : String(+time.toPrecision(6)),
        this.x(time * seconds),
        box.bottom + 12,
        "center",
      );
    }
    this.#text(unit, box.right, box.bottom + 12, "right");
  }

  /** @param {Forecast} forecast */
  #fan({ times, band }) {
    const edge = (/** @type {string} */ name) =>
      times.map((time, index) => [time, band[name][index]]);
    this.#area([...edge("high95"), ...edge("low95").reverse()], faded(this.theme.gap, 0.2));
    this.#area([...edge("high50"), ...edge("low50").reverse()], faded(this.theme.gap, 0.36));
    this.#line(edge("median"), this.theme.gap, 2);
  }

  /** @param {number} now @param {Forecast | null} forecast */
  #labels(now, forecast) {
    const { context, history, theme, box } = this;
    const [x, y] = [this.x(now), this.y(history.fillAt(now))];
    context.fillStyle = css(theme.accent);
    context.beginPath();
    context.arc(x, y, 5.5, 0, 2 * Math.PI);
    context.fill();
    stroke(context, theme.surface, 2);

    let taken = Infinity;
    if (forecast && forecast.risk > 0) {
      const [at, ahead] = [this.x(forecast.overflowAt), forecast.overflowAt - now];
      const words = `${percent(forecast.risk)} risk${ahead > 0 ? `; if so, in ${duration(ahead)}` : ""}`;
      context.fillStyle = css(theme.worse);
      context.fill(new Path2D(`M${Math.min(at, box.right)} ${box.top - 1}l-5 -9h10Z`));
      setType(context, theme, { weight: 600 });
      const half = context.measureText(words).width / 2;
      const middle = clamp(at, box.left + half, box.right - half);
      this.#text(words, middle, box.top - 18, "center", theme.worse, 600);
      taken = middle - half;
    }
    if (taken > box.left + 130)
      this.#text(
        `Capacity ${history.amount(1)}`,
        box.left + 2,
        history.plan ? this.y(1) - 9 : box.top - 15,
        "left",
        theme.worse,
        600,
      );
    const end = this.x(history.last);
    if (end > box.left && end < box.right - 90)
      this.#text("Observing ends", end + 5, box.bottom - 10, "left");
  }

  /** @param {import("schedscope/buffer/history.js").Table} spans @param {number} known @param {number} top @param {number} height */
  #spans(spans, known, top, height) {
    for (const [start, end] of this.history.within(spans, this.from, known)) {
      const left = Math.floor(this.x(start));
      this.context.fillRect(
        left,
        top,
        Math.max(1.5, Math.ceil(this.x(Math.min(end, known))) - left),
        height,
      );
    }
  }

  /** @param {number[][]} points each a time and a fill */
  #trace(points) {
    this.context.beginPath();
    for (const [time, fill] of points) this.context.lineTo(this.x(time), this.y(fill));
  }

  /** @param {number[][]} points @param {string} style */
  #area(points, style) {
    this.#trace(points);
    this.context.fillStyle = style;
    this.context.fill();
  }

  /** @param {number[][]} points @param {number} colour @param {number} lineWidth @param {number[]} dash */
  #line(points, colour, lineWidth, dash = []) {
    this.#trace(points);
    this.context.lineJoin = "round";
    stroke(this.context, colour, lineWidth, { dash });
  }

  /** @param {string} words @param {number} x @param {number} y @param {CanvasTextAlign} align */
  #text(words, x, y, align, colour = this.theme.muted, weight = 400) {
    write(this.context, this.theme, words, x, y, { align, colour, weight });
  }
}
