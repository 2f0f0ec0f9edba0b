// One window of a run, as dashboard/replay.py packs it. Jobs are named by their row in the run.

import { usable } from "schedscope/dates.js";
import { show } from "schedscope/format.js";

/** @typedef {Float64Array | Int32Array} Numbers */
/** @typedef {{job: number, lo: number, hi: number, start: number, end: number, kind: number}} Block its job is -1 if it is an outage */
/** @typedef {{cause: string, text: string, ranges: [number, number][], caption: string, reason?: string, priority?: number}} Explanation `reason` is Slurm's name for it */

/**
 * What only the engine can say about a step.
 * @typedef {object} Why
 * @property {(Explanation & {job: number})[]} [queue] the head of the queue, in the policy's order
 * @property {number} [held] how many of a site's jobs are not eligible; `queue` ends with them
 * @property {[string, number][]} [factors] the points in the selected job's priority, while it waits
 * @property {string} [missing] why the queue is not explained
 * @property {Explanation} [selected]
 * @property {Record<string, number>} [split] the selected job's wait, by cause
 */

/**
 * The whole of a long run, coarsely: each cell of a grid names a job by its index in `rows`, or -1.
 * @typedef {{width: number, slots: Int32Array, kinds: Int32Array | null} & Pick<Replay, "rows" | "jobs" | "ranks">} Overview
 */

/** @typedef {{first: number, end: number, from: number, until: number, kinds: Record<string, number[]>}} Part a window, with the first and last step of each kind in it */

/** As `Kind` in engine/core/run.py. */
export const [WORK, SETUP, PLAN, DOWN, RESERVED, LOST] = [0, 1, 2, 3, 4, 5];

/** @type {Record<string, any>} */
const ARRAYS = { i1: Int8Array, i2: Int16Array, i4: Int32Array, f8: Float64Array };

/** @param {string} base64 @returns {Uint8Array<ArrayBuffer>} */
export function decode(base64) {
  const native = /** @type {any} */ (Uint8Array).fromBase64;
  if (native) return native(base64);
  const text = atob(base64);
  const content = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) content[index] = text.charCodeAt(index);
  return content;
}

/** Turn every packed array inside a value into a typed array. @param {any} value @returns {any} */
export function unpack(value) {
  if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
  if (typeof value.packed === "string" && typeof value.base64 === "string") {
    const sent = new ARRAYS[value.packed](decode(value.base64).buffer);
    return value.as === value.packed ? sent : new ARRAYS[value.as](sent);
  }
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unpack(item)]));
}

/** How many of some ascending values are at most `limit`. @param {ArrayLike<number>} values @param {number} limit */
export function countUpTo(values, limit) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The index of the window that holds a place; with none, the opening one.
 * @param {Pick<Replay, "windows" | "timed" | "opening">} run @param {{step?: number, time?: number}} place
 */
export function windowAt({ windows, timed, opening }, { step = opening, time }) {
  const index = windows.findLastIndex(({ first, from }) =>
    timed && time !== undefined ? from <= time : first <= step,
  );
  return Math.max(0, index);
}

export class Replay {
  /** @type {Map<number, number[]>} job -> its rows of `attempts`, in order */
  #attemptsOf = new Map();

  /** @param {any} payload */
  constructor(payload) {
    const data = unpack({ ...payload, figure: null });
    /** @type {string} */ this.scene = data.scene;
    /** @type {boolean} */ this.timed = data.clock === "time";
    /** @type {import("schedscope/dates.js").Dates | null} */ this.dates = usable(data.dates);
    /** @type {number} */ this.steps = data.steps;
    /** @type {number} */ this.opening = data.opening;
    /** @type {[number, number]} */ this.span = data.span;
    /** @type {Part[]} */
    this.windows = data.windows;
    /** @type {number} */ this.index = data.window;
    this.window = this.windows[this.index];
    /** @type {{count: number, noun: string, names: string[]}} */ this.resources = data.resources;
    /** @type {{kind: string, template: string}[]} */ this.reasons = data.reasons;
    /** @type {Record<string, Numbers>} */ this.events = data.events;
    /** @type {Record<string, Numbers>} */ this.intervals = data.intervals;
    /** @type {Record<string, Numbers>} */ this.series = data.series;
    /** @type {Int32Array} the rows of the jobs in this window */ this.rows = data.rows;
    /** @type {Record<string, any>} columns, indexed by `slot[row]` */ this.jobs = data.jobs;
    /** @type {Record<string, {noun: string, names: string[]}>} those with most work first */
    this.groups = data.groups;
    /** @type {Record<string, Int32Array>} each job's place among those names */
    this.ranks = data.ranks;
    /** @type {{label: string, column: string, unit: string, optional: boolean, unless_as: string}[]} */ this.details =
      data.details;
    /** @type {Record<string, any> | null} columns, if jobs may start again */ this.attempts =
      data.attempts;
    /** @type {number[]} which of DOWN, RESERVED and LOST the whole run has */ this.marks =
      data.marks;
    /** @type {Overview | null} */ this.overview = data.overview;
    /** @type {any} */ this.extra = data.extra;
    /** @type {any} */ this.figure = payload.figure;

    this.slot = new Int32Array(data.jobCount).fill(-1);
    this.rows.forEach((row, index) => (this.slot[row] = index));
    this.attempts?.job.forEach((/** @type {number} */ row, /** @type {number} */ index) =>
      this.#attemptsOf.set(row, [...(this.#attemptsOf.get(row) ?? []), index]),
    );
  }

  /** A column's value for a job. @param {string} column @param {number} row */
  value(column, row) {
    return this.jobs[column]?.[this.slot[row]];
  }

  /** The same, for the attempt that the job is in at a step. @param {string} column @param {number} row @param {number} step */
  valueAt(column, row, step) {
    const { attempts } = this;
    const own = this.#attemptsOf.get(row);
    if (!own || !attempts?.[column]) return this.value(column, row);
    return attempts[column][own.findLast((at) => attempts.submit_step[at] <= step) ?? own[0]];
  }

  /** @param {number} row @returns {string} */
  idOf(row) {
    return this.value("job_id", row) ?? "?";
  }

  /** The row of a job in this window, or -1. @param {string | null} id */
  rowOf(id) {
    return this.rows[this.jobs.job_id.indexOf(id)] ?? -1;
  }

  /** @param {number} step */
  holds(step) {
    return this.window.first <= step && step < this.window.end;
  }

  /** The time of a step in this window, or of one just outside it. @param {number} step */
  timeOf(step) {
    if (step < this.window.first) return this.windows[this.index - 1]?.until ?? -Infinity;
    if (step >= this.window.end) return this.windows[this.index + 1]?.from ?? Infinity;
    return this.events.time[step - this.window.first];
  }

  /** The last step at or before a time, or null if another window has it. @param {number} time */
  stepAt(time) {
    const { first, end, from } = this.window;
    if ((time < from && first > 0) || time >= this.timeOf(end)) return null;
    return Math.max(0, first + countUpTo(this.events.time, time) - 1);
  }

  /** @param {number} step */
  event(step) {
    const at = step - this.window.first;
    const { reason, job, a, b, c } = this.events;
    return { ...this.reasons[reason[at]], job: job[at], a: a[at], b: b[at], c: c[at] };
  }

  /** The kinds of event in the whole run. */
  kinds() {
    return [...new Set(this.windows.flatMap(({ kinds }) => Object.keys(kinds)))];
  }

  /**
   * The nearest later or earlier step of a kind, in any window. Failing that, `step`.
   * @param {string} kind @param {number} step @param {1 | -1} by
   */
  nextOfKind(kind, step, by) {
    for (let next = step + by; this.holds(next); next += by)
      if (this.event(next).kind === kind) return next;
    for (let index = this.index + by; this.windows[index]; index += by) {
      const ends = this.windows[index].kinds[kind];
      if (ends) return ends[by > 0 ? 0 : 1];
    }
    return step;
  }

  /** The step, in a sentence. @param {number} step */
  describe(step) {
    const event = this.event(step);
    return event.template.replace(/\{(job|a|b|c)(?::([\w-]+))?\}/g, (_, key, unit = "job") => {
      const value = event[/** @type {"job" | "a" | "b" | "c"} */ (key)];
      if (unit === "job") return this.idOf(value);
      if (unit === "resource") return this.resources.names[value] ?? show(value, "count");
      return show(value, unit, this.dates);
    });
  }

  /** @param {number} index @returns {Block} */
  block(index) {
    const { job, lo, hi, start, end, kind } = this.intervals;
    return {
      job: job[index],
      lo: lo[index],
      hi: hi[index],
      start: start[index],
      end: end[index],
      kind: kind[index],
    };
  }

  /** The intervals in force at a step. One scan serves either direction. @param {number} step */
  stateAt(step) {
    const { born, died, kind } = this.intervals;
    /** @type {Block[][]} */
    const [work, setup, plans, down, ahead] = Array.from({ length: 5 }, () => []);
    const byKind = [work, setup, plans, down, ahead, work]; // lost work is work while it lasts
    for (let index = 0; index < born.length; index++) {
      if (born[index] <= step && step < died[index]) byKind[kind[index]]?.push(this.block(index));
    }
    return { work, setup, plans, down, ahead };
  }
}

/** @typedef {ReturnType<Replay["stateAt"]>} State */
