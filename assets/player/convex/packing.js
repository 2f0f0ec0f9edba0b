// Jobs as rectangles: on ledges, in colours, and in a schedule.

import { CROSSING } from "schedscope/convex/method.js";
import { LABEL_INK, css, mix } from "schedscope/palette.js";

/** @typedef {import("./chart.js").Chart} Chart */
/** @typedef {import("./chart.js").Box} Box */

// No colour yet, the three colours, and across the cut. assets/4-convex.css has their keys.
const LAYERS = [0xc9cdd6, 0x77aadd, 0xeedd88, 0xee8866, 0xb3a2e3];
const MOST_OFFERS = 24;
export const WAITING_ROW = 13;

/** @param {Chart} chart @param {(job: number, start: number) => number} shown where a moving job is now */
export function drawJobs(chart, shown) {
  const { method, theme, context } = chart;
  const { lane, focus } = method;
  const { work, plans } = lane.state;
  const drafts = new Set(plans);
  const boxes = [...work, ...plans].map((block) => {
    const { job, lo, hi, start, end } = block;
    const [from, layer] = [shown(job, start), method.layerOf(job)];
    const box = chart.box([lo, hi], from, from + end - start);
    const colour = layer === null ? lane.colour(job) : LAYERS[layer];
    // Jobs on ledges may overlap, so each lets the others show through.
    context.globalAlpha = drafts.has(block) ? 0.8 : 1;
    chart.fill(box, css(colour));
    context.globalAlpha = 1;
    chart.targets.push({ box, job });
    return { box, job, layer, draft: drafts.has(block) };
  });
  for (const { box, draft } of boxes) if (draft && box[3] > 3) chart.outline(box, theme.ink, 1);
  for (const { box, job, layer } of boxes) {
    const mark = layer && layer < CROSSING ? ` · ${layer}` : "";
    const faded = layer === null && lane.selected >= 0 && job !== lane.selected;
    const ink = faded ? css(mix(theme.ink, theme.surface, 0.15)) : LABEL_INK;
    for (const pin of method.pinsOf(job)) drawPin(chart, box, pin);
    chart.label(lane.replay.idOf(job) + mark, box, ink);
    if (job === focus) chart.outline(box, theme.accent, 3);
  }
}

/** A notch at the foot of a job, over its pin. @param {Chart} chart @param {Box} box @param {number} pin */
function drawPin(chart, [left, top, width, height], pin) {
  const [x, size] = [chart.x(pin + 0.5), Math.min(6, height / 4, chart.cell / 3)];
  if (size < 2 || x < left || x > left + width) return;
  chart.context.fillStyle = LABEL_INK;
  chart.context.fill(new Path2D(`M${x} ${top + height - 1}l${size} ${-size}h${-2 * size}Z`));
}

/** @param {Chart} chart */
export function drawLedges(chart) {
  const { theme } = chart;
  const ledges = [...chart.method.ledges()].sort((a, b) => Number(a.removed) - Number(b.removed));
  for (const { pieces, level, removed } of ledges) {
    const thickness = removed ? 7 : 4;
    for (const [lo, hi] of pieces) {
      const [left, top, width] = chart.box([lo, hi], level, level);
      const inset = Math.min(2, width / 4);
      /** @type {Box} */
      const box = [left + inset, top - thickness / 2, width - 2 * inset, thickness];
      chart.outline(box, theme.surface, 2);
      chart.context.fillStyle = css(removed ? theme.gap : theme.ink);
      chart.context.fillRect(...box);
    }
  }
}

/** @param {Chart} chart */
export function drawCut(chart) {
  const { method, theme, ceiling, floor } = chart;
  chart.fill([chart.x(method.extra.cut) - 1, ceiling, 2, floor - ceiling], css(theme.optical));
}

/** The windows of the jobs that have no ledge yet hang from the top, the longest job first. @param {Chart} chart */
export function drawWaiting(chart) {
  const { method } = chart;
  const { lane, jobs, extra } = method;
  const placed = new Set(lane.state.plans.map(({ job }) => job));
  const waiting = [...lane.replay.rows]
    .filter((job) => !placed.has(job) && jobs.layer[job] !== CROSSING)
    .sort((a, b) => jobs.time[b] - jobs.time[a]);
  const depth = new Int32Array(method.size);
  for (const job of waiting) {
    const window = method.windowsOf(job).find((each) => extra.windows.rounded[each]) ?? 0;
    const pieces = method.piecesOf(window);
    const row = Math.max(...pieces.flatMap(([lo, hi]) => [...depth.subarray(lo, hi)]));
    for (const [lo, hi] of pieces) {
      /** @type {Box} */
      const box = [chart.x(lo), 2 + row * WAITING_ROW, (hi - lo) * chart.cell, WAITING_ROW - 1];
      depth.fill(row + 1, lo, hi);
      chart.fill(box, lane.fill(job));
      chart.label(lane.replay.idOf(job), box);
      chart.targets.push({ box, job });
    }
  }
  if (waiting.length) chart.write("Waiting", chart.x(0) - 7, 9, { align: "right", size: 11 });
}

/** Where else greedy placement could have put this step's job. @param {Chart} chart */
export function drawOffers(chart) {
  const { method, theme, context } = chart;
  const { job, a: taken } = method.event;
  const { offer, first } = method.extra.windows;
  const windows = method.windowsOf(job).filter((window) => first[window] !== taken);
  windows.sort((a, b) => offer[a] - offer[b]);
  context.save();
  context.clip(new Path2D(`M0 ${chart.ceiling}H${chart.right + 2}V${chart.floor + 2}H0Z`));
  windows.slice(0, MOST_OFFERS).forEach((window) => {
    for (const nodes of method.piecesOf(window)) {
      const box = chart.box(nodes, offer[window], offer[window] + method.jobs.time[job]);
      chart.outline(box, theme.ink, 1.25, [5, 4]);
    }
  });
  context.restore();
}

/** Where this step's job stood before compaction moved it. @param {Chart} chart */
export function drawOrigin(chart) {
  const { method } = chart;
  const { job, a: start } = method.event;
  for (const { lo, hi } of method.lane.state.work.filter((block) => block.job === job)) {
    const box = chart.box([lo, hi], start, start + method.jobs.time[job]);
    chart.outline(box, chart.theme.ink, 1.25, [5, 4]);
  }
}
