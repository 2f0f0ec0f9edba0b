// A line or ring of nodes, and above it what the method has made of the jobs so far.

import { strokeBound } from "schedscope/bound.js";
import { blankCanvas, write } from "schedscope/canvas.js";
import { Chart } from "schedscope/convex/chart.js";
import { JobList } from "schedscope/convex/jobs.js";
import { Method } from "schedscope/convex/method.js";
import { Motion } from "schedscope/convex/motion.js";
import { NodeEditor } from "schedscope/convex/nodes.js";
import {
  drawCut,
  drawJobs,
  drawLedges,
  drawOffers,
  drawOrigin,
  drawWaiting,
  WAITING_ROW,
} from "schedscope/convex/packing.js";
import { PhaseStrip, keysOf } from "schedscope/convex/phases.js";
import { drawLoads, drawWeights, drawWindows } from "schedscope/convex/weights.js";
import { button, element } from "schedscope/dom.js";
import { plural } from "schedscope/format.js";
import { css, mix } from "schedscope/palette.js";

const HEADROOM = 1.04;
const MOST_WAITING = 14; // with more jobs, those that wait for a ledge would hide the others

export default class ConvexScene {
  /** @type {Chart | null} */ #chart = null;
  /** @type {NodeEditor | null} */ #nodes = null;
  #framed = 0;
  #step = -1;

  /** @param {import("schedscope/lane.js").Lane} lane */
  constructor(lane) {
    this.lane = lane;
    this.method = new Method(lane);
    this.motion = new Motion();
    this.phases = new PhaseStrip(lane);
    this.canvas = lane.addCanvas((x, y) => lane.select(this.#chart?.jobAt(x, y) ?? -1));
    lane.picture.before(this.phases.root);

    this.refusal = element("p", { id: `${lane.picture.id}-refusal`, role: "alert" });
    this.undo = button("Undo", "Undo the last edit", () => this.#change((all) => all.slice(0, -1)));
    this.reset = button("Reset", "Undo every edit", () => this.#change(() => []));
    const edit = (/** @type {string} */ text) => this.#change((all) => [...all, text]);
    const editable = location.pathname === "/convex";
    this.jobList = new JobList(editable ? edit : null);
    if (!editable) return;
    this.#nodes = new NodeEditor(lane.picture.id, edit);
    this.refusal.className = "warning refusal";
    this.refusal.addEventListener("click", () => this.refusal.replaceChildren());
    lane.picture.append(this.#nodes.root, this.refusal);
    lane.tools.append(this.undo, this.reset, this.#nodes.tool);
  }

  /** @param {(edits: string[]) => string[]} change @returns {Promise<boolean>} whether it was made */
  async #change(change) {
    const { changeEdits } = await import("schedscope/dash/edits.js");
    const refusal = await changeEdits("convex", change);
    this.refusal.textContent = refusal && `Not changed. ${refusal}`;
    return !refusal;
  }

  load() {
    const { lane } = this;
    const { extra, size } = (this.method = new Method(lane));
    this.motion = new Motion();
    const machine = `${extra.ring ? "ring" : "line"} of ${plural(size, "node")}`;
    lane.heading.textContent = `${plural(lane.replay.rows.length, "job")} on a ${machine}`;
    this.phases.load(this.method);
    this.#nodes?.show(extra.nodes);
    this.undo.disabled = this.reset.disabled = !extra.edits;
    this.refusal.replaceChildren();
    this.#framed = 0;
  }

  draw() {
    const { lane, method, motion } = this;
    const top = this.#commonTop();
    motion.begin(lane);
    const context = blankCanvas(this.canvas, lane.size.width, lane.size.height);
    const chart = new Chart(context, method, lane.size, motion.scale(top));
    this.#chart = chart;
    chart.drawGround();
    if (method.phase === "windows") drawWindows(chart);
    else if (method.weighing) this.#drawLoads(chart);
    else this.#drawJobs(chart);
    chart.drawLabels();
    chart.drawNodes();

    if (lane.step !== this.#step) this.refusal.replaceChildren();
    this.#step = lane.step;
    this.phases.show();
    lane.legend.show(keysOf(method));
    lane.timeline.root.classList.toggle("drafting", method.phase !== "result");
    const about = `${lane.heading.textContent}. ${lane.replay.describe(lane.step)}`;
    this.canvas.setAttribute("aria-label", about);
  }

  /** @param {Chart} chart */
  #drawLoads(chart) {
    const { load } = this.method.extra;
    drawWeights(chart);
    chart.drawAxis();
    const greatest = drawLoads(chart);
    /** @type {[string, number][]} */
    const above = greatest > load * (1 + 1e-6) ? [["Greatest load", greatest]] : [];
    chart.drawLevels([["LP load L", load], ...above]);
  }

  /** @param {Chart} chart */
  #drawJobs(chart) {
    const { method, lane } = this;
    const { phase, extra, event } = method;
    const queued = phase === "ledges" && lane.replay.rows.length <= MOST_WAITING;
    if (queued) chart.ceiling += 2 * WAITING_ROW;
    chart.drawAxis();
    drawJobs(chart, this.motion.towards);
    if (phase === "greedy") drawOffers(chart);
    if (phase === "compaction") drawOrigin(chart);
    const drafting = phase === "ledges" || phase === "colours";
    if (extra.ring && (drafting || phase === "stacking")) drawCut(chart);

    const end = lane.state.work.reduce((last, block) => Math.max(last, block.end), 0);
    /** @type {[string, number][]} */
    const levels = [
      phase === "search" ? ["Proved bound", event.b] : ["Lower bound", extra.bound],
      drafting ? ["Greatest load", extra.rounded_load] : ["Makespan", end],
    ];
    chart.drawLevels(levels.slice(0, levels[1][1] > levels[0][1] * (1 + 1e-6) ? 2 : 1));
    if (phase === "ledges") drawLedges(chart);
    if (queued) drawWaiting(chart);
  }

  /** Two runs side by side share a scale. */
  #commonTop() {
    const { lanes } = this.lane.player;
    const tops = lanes.map(({ scene, step }) =>
      scene instanceof ConvexScene && step >= 0 ? scene.method.top : 0,
    );
    return HEADROOM * Math.max(...tops);
  }

  /** The stacked colours are far longer than the result, so the Gantt follows the phase. */
  tick() {
    const [{ player, timeline }, until] = [this.lane, this.#commonTop()];
    if (until === this.#framed) return;
    this.#framed = until;
    for (const other of player.lanes) other.invalidate();
    queueMicrotask(() => timeline.frame([0, until]));
  }

  /** @param {CanvasRenderingContext2D} context @param {import("schedscope/gantt.js").View} view */
  overlay(context, { x, y, width, height }) {
    const { method } = this;
    const { theme } = this.lane.player;
    if (method.weighing) {
      method.loads().forEach((load, node) => {
        const isIO = method.extra.nodes[node] === "I";
        const tall = y(node + 1) - y(node);
        context.fillStyle = css(mix(theme.ink, theme.surface, isIO ? 0.3 : 0.72));
        context.fillRect(x(0), y(node), x(load) - x(0), tall > 4 ? tall - 1 : tall);
      });
    } else if (method.phase === "windows") {
      write(context, theme, "No job has a start time yet.", width / 2, height / 2, { size: 13 });
    }
    strokeBound(context, theme, `M${x(method.extra.bound)} 0v${height}`);
  }

  /** @param {HTMLElement} host */
  comment(host) {
    this.lane.commentary.title.hidden = true;
    if (!host.contains(this.jobList.root)) host.replaceChildren(this.jobList.root);
    this.jobList.show(this.method);
  }
}
