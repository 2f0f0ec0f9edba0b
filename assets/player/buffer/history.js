// A buffer run as the scene reads it: the level at any time, and the forecast that stood then.

import { show } from "schedscope/format.js";
import { countUpTo } from "schedscope/replay.js";

/** @typedef {Record<string, import("schedscope/replay.js").Numbers>} Table */
/**
 * Fills are shares of the capacity. `band` holds a quantile's fill at each of `times`.
 * @typedef {object} Forecast
 * @property {number} time when it was made
 * @property {number} risk
 * @property {number} overflowAt the likely time, or NaN
 * @property {number} hurst
 * @property {number[]} times
 * @property {Record<string, number[]>} band
 */

/**
 * What only an observing plan has. `needed` is in shares of the capacity, as if it had no limit.
 * @typedef {object} Plan
 * @property {Table} demand `time` and `needed`
 * @property {Table} pours
 * @property {number} peak
 * @property {number} time of the peak
 * @property {number} step of the peak
 * @property {{row: number, name: string, amount: string}[]} held at the peak
 * @property {boolean} enough whether the capacity is
 * @property {string} title
 * @property {string} needs
 * @property {string} verdict
 * @property {string} peaks
 * @property {string} more
 */

const JUST_BEFORE = 1e-5; // seconds
const QUANTILES = ["low95", "low50", "median", "high50", "high95"];
const FAN_SCALE = 10000;

export class History {
  /** @param {any} extra as dashboard/views/buffer.py packs it */
  constructor(extra) {
    /** @type {Table} */ this.levels = extra.levels;
    /** @type {Table} */ this.forecasts = extra.forecasts;
    /** @type {Table} */ this.fan = extra.fan;
    /** @type {Table} */ this.spells = extra.spells;
    /** @type {Table} */ this.deferrals = extra.deferrals;
    /** @type {number[]} seconds ahead */ this.leads = extra.leads;
    /** @type {number} */ this.capacity = extra.capacity;
    /** @type {number} */ this.tanks = extra.tanks;
    /** @type {number} */ this.horizon = extra.horizon;
    /** @type {number} */ this.threshold = extra.threshold;
    /** @type {number} */ this.step = extra.step;
    /** @type {string} */ this.unit = extra.unit;
    /** @type {number} when observing ends */ this.last = extra.last;
    /** @type {boolean} */ this.blocks = extra.blocks;
    /** @type {Plan | null} */ this.plan = extra.plan ?? null;
    /** the highest fill that is drawn */ this.top = Math.max(1, this.plan?.peak ?? 1);
  }

  /** A plan may peak at the very time that data is freed, one step before. @param {import("schedscope/lane.js").Lane} lane */
  momentOf({ player: { time }, step }) {
    return time === this.plan?.time && step <= this.plan.step ? time - JUST_BEFORE : time;
  }

  /** What each of a plan's observations has stored by a time, by its row. @param {number} now */
  storedBy(now) {
    if (!this.plan) return null;
    const { job, start, end, stored } = this.plan.pours;
    /** @type {Map<number, number>} */
    const sums = new Map();
    for (let at = 0; at < start.length && start[at] < now; at++) {
      const share = Math.min(1, (now - start[at]) / (end[at] - start[at]));
      sums.set(job[at], (sums.get(job[at]) ?? 0) + share * stored[at]);
    }
    return sums;
  }

  /** A share of the capacity, in its unit. @param {number} share */
  amount(share) {
    return show(share * this.capacity, this.unit);
  }

  /** The fill of the whole buffer, or of one island's. @param {number} time @param {number} [tank] */
  fillAt(time, tank) {
    const whole = tank === undefined || this.tanks === 1;
    const [times, values] = [this.levels.time, this.levels[whole ? "fill" : `tank_${tank}`]];
    const at = Math.max(0, countUpTo(times, time) - 1);
    const share = at + 1 < times.length ? (time - times[at]) / (times[at + 1] - times[at]) : 0;
    const level = values[at] + (share ? share * (values[at + 1] - values[at]) : 0);
    return whole ? level : (level * this.tanks) / this.capacity;
  }

  /** The fill between two times, in at most about `most` points. @param {number} from @param {number} until @param {number} most */
  path(from, until, most) {
    const { time, fill } = this.levels;
    const [first, end] = [countUpTo(time, from), countUpTo(time, until)];
    const stride = Math.max(1, Math.ceil((end - first) / Math.max(1, most)));
    const points = [[from, this.fillAt(from)]];
    for (let row = first; row < end; row += stride) {
      // Of the rows that share a point, the highest stands for them, so no peak is lost.
      let top = row;
      for (let next = row + 1; next < Math.min(end, row + stride); next++)
        if (fill[next] > fill[top]) top = next;
      points.push([time[top], fill[top]]);
    }
    return [...points, [until, this.fillAt(until)]];
  }

  /** The newest forecast at a time. None stands once observing is over. @param {number} now @returns {Forecast | null} */
  forecastAt(now) {
    const { forecasts, fan, leads } = this;
    const row = countUpTo(forecasts.time, now) - 1;
    if (row < 0 || now >= this.last + this.step) return null;
    const time = forecasts.time[row];
    const fills = (/** @type {string} */ name) =>
      leads.map((_, lead) => fan[name][row * leads.length + lead] / FAN_SCALE);
    return {
      time,
      risk: forecasts.risk[row],
      overflowAt: forecasts.overflow_at[row],
      hurst: forecasts.hurst[row],
      times: [time, ...leads.map((lead) => time + lead)],
      band: Object.fromEntries(
        QUANTILES.map((name) => [name, [forecasts.fill[row], ...fills(name)]]),
      ),
    };
  }

  /** The rows of a table of spans that touch an interval. @param {Table} spans @param {number} from @param {number} until */
  within({ start, end }, from, until) {
    const [first, beyond] = [countUpTo(end, from), countUpTo(start, until)];
    return Array.from({ length: Math.max(0, beyond - first) }, (_, index) => [
      start[first + index],
      end[first + index],
    ]);
  }

  /** When the risk first passes the threshold, or NaN. */
  get firstWarning() {
    return (
      this.forecasts.time[this.forecasts.risk.findIndex((risk) => risk > this.threshold)] ?? NaN
    );
  }
}
