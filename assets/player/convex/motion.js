// Jobs slide to their new places, and the scale follows, so that the eye can track a step.

import { stillness } from "schedscope/dom.js";

const LASTS = 380; // milliseconds
const MOST_JOBS = 200;
const SCALE = -1; // its key among the jobs

export class Motion {
  /** @type {Map<number, number>} */ #from = new Map();
  /** @type {Map<number, number>} */ #shown = new Map();
  #began = -Infinity;
  #step = -2;
  #share = 1;

  /** Start a frame, and ask for another while anything moves. @param {import("schedscope/lane.js").Lane} lane */
  begin(lane) {
    const now = performance.now();
    if (lane.step !== this.#step) {
      const slides = Math.abs(lane.step - this.#step) === 1 && lane.replay.rows.length <= MOST_JOBS;
      [this.#from, this.#step] = [this.#shown, lane.step];
      this.#began = slides && !stillness.matches ? now : -Infinity;
    }
    this.#shown = new Map();
    this.#share = 1 - (1 - Math.min(1, (now - this.#began) / LASTS)) ** 3;
    if (this.#share < 1) lane.invalidate();
  }

  /** Where a job is on its way to a start. @param {number} job @param {number} start */
  towards = (job, start) => {
    const from = this.#from.get(job) ?? start;
    const now = from + (start - from) * this.#share;
    this.#shown.set(job, now);
    return now;
  };

  /** @param {number} top */
  scale(top) {
    return this.towards(SCALE, top);
  }
}
