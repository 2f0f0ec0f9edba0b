// Which optical links to show at a step, and how. A running job that is selected has its own alone.

import { select, stillness } from "schedscope/dom.js";
import { count, plural } from "schedscope/format.js";
import { byPiece, byRegion, drawArcs, drawBundles, linesOf } from "schedscope/machine/beams.js";

const SWEEP = 550; // milliseconds for a new link to swing onto its target
const MOST_ARCS = 40; // more would hide the machine
const MOST_ALONE = 12; // one job's arcs have ends in common, so they tangle sooner
const [MOST_PLAYING, MOST_PAUSED] = [400, 4000]; // arcs that a frame has time for
const STYLES = {
  auto: "Links: automatic",
  arcs: "Links: one by one",
  bundles: "Links: bundles",
  terminals: "Links: terminals",
  none: "Links: hidden",
};

/** @param {import("schedscope/lane.js").Lane} lane */
export const linksMenu = (lane) =>
  select("How optical links are shown", STYLES, () => lane.invalidate(), {
    id: `${lane.picture.id}-optical`,
    name: "optical",
  });

export class Links {
  /** @type {Map<number, number[]>} segment -> a, b, a, b, ... */ #bySegment = new Map();
  /** @type {Map<number, number> | null} job -> when its links appeared */ #appeared = null;
  /** @type {number[]} the jobs whose links are shown */ #jobs = [];
  /** @type {number[]} the ends of those links */ ends = [];
  style = "none";
  /** The job whose links are shown alone, or -1. */
  alone = -1;
  /** @type {Map<number, number>} node -> its terminals in use */ inUse = new Map();

  /** @param {import("schedscope/lane.js").Lane} lane */
  constructor(lane) {
    this.lane = lane;
    const { segment = [], a, b } = lane.replay.extra.links ?? {};
    for (let index = 0; index < segment.length; index++) {
      if (!this.#bySegment.has(segment[index])) this.#bySegment.set(segment[index], []);
      this.#bySegment.get(segment[index])?.push(a[index], b[index]);
    }
  }

  /** The jobs whose links exist at this step, newest first. */
  live() {
    const { lane } = this;
    const taken = (/** @type {number} */ job) => lane.value("taken_step", job);
    return [...new Set([...lane.state.work, ...lane.state.setup].map((block) => block.job))]
      .filter((job) => this.of(job).length && taken(job) < lane.step)
      .sort((a, b) => taken(b) - taken(a));
  }

  /** The live links of a job, as a, b, a, b, ... @param {number} job */
  of(job) {
    return this.#bySegment.get(this.lane.segment(job)) ?? [];
  }

  /** Decide what this step shows, and return the legend. @param {string} wanted one of STYLES */
  choose(wanted) {
    const { selected, state, replay, player } = this.lane;
    const [live, now] = [this.live(), performance.now()];
    const still = !this.#appeared || stillness.matches;
    this.#appeared = new Map(
      live.map((job) => [job, this.#appeared?.get(job) ?? (still ? -SWEEP : now)]),
    );
    const runs = [...state.work, ...state.setup].some(({ job }) => job === selected);
    this.alone = runs && wanted !== "none" ? selected : -1;
    this.#jobs = live.filter((job) => this.alone < 0 || job === selected);
    this.ends = this.#jobs.flatMap((job) => this.of(job));
    const shown = this.ends.length / 2;
    const [few, many] = this.alone < 0 ? [MOST_ARCS, "terminals"] : [MOST_ALONE, "bundles"];
    this.style = wanted !== "auto" ? wanted : shown > few ? many : "arcs";
    this.inUse.clear();
    for (const node of this.ends) this.inUse.set(node, (this.inUse.get(node) ?? 0) + 1);

    const all = live.reduce((sum, job) => sum + this.of(job).length / 2, 0);
    if (!all) return [];
    let words = plural(all, "optical link");
    if (this.alone >= 0) words = `Job ${replay.idOf(selected)} has ${count(shown)} of ${words}`;
    const most = player.playing ? MOST_PLAYING : MOST_PAUSED;
    const how = {
      arcs: shown > most ? `, newest ${count(most)} drawn` : "",
      bundles: this.alone < 0 ? ", counted between regions and within each" : ", bundled by letter",
      terminals: ". A larger dot: more terminals in use",
      none: ", hidden",
    }[this.style];
    return [[`optical ${this.style}`, words + (shown ? how : "")]];
  }

  /** Where terminals are drawn, the share of each node's that are in use. @returns {Map<number, number>} */
  terminals() {
    const most = this.lane.replay.extra.terminals;
    const nodes = this.style === "terminals" ? [...this.inUse] : [];
    return new Map(nodes.map(([node, used]) => [node, used / most]));
  }

  /** @param {CanvasRenderingContext2D} context @param {import("schedscope/machine/beams.js").Drawing} drawing
   * @param {(node: number) => string} [pieceOf] of the job whose links are shown alone */
  draw(context, drawing, pieceOf) {
    const { lane, ends } = this;
    const { theme, playing } = lane.player;
    const aiming = (/** @type {number} */ job) => lane.step < lane.value("start_step", job);
    context.lineCap = "round";
    if (this.style === "bundles" && ends.length) {
      const bundles = pieceOf ? byPiece(ends, drawing, pieceOf) : byRegion(ends, drawing);
      drawBundles(context, theme, bundles, this.#jobs.every(aiming));
    }
    let left = this.style !== "arcs" ? 0 : playing ? MOST_PLAYING : MOST_PAUSED;
    for (const job of this.#jobs) {
      const lines = linesOf(this.of(job).slice(0, 2 * left), drawing);
      if (!lines.length) break;
      left -= lines.length;
      const elapsed = Math.min(1, (performance.now() - (this.#appeared?.get(job) ?? 0)) / SWEEP);
      if (elapsed < 1) lane.invalidate();
      const bold = ends.length <= 2 * MOST_ARCS;
      context.globalAlpha = bold ? 1 : 0.6;
      const how = { cell: drawing.cell, bold, dashed: aiming(job) };
      drawArcs(context, theme, lines, { ...how, progress: 1 - (1 - elapsed) ** 3 });
    }
    context.globalAlpha = 1;
  }
}
