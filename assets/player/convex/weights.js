// Before any job has a start: its windows, and the load that their weights put on each node.

import { percent } from "schedscope/format.js";
import { LABEL_INK, css, hatch, mix } from "schedscope/palette.js";

/** @typedef {import("./chart.js").Chart} Chart */
/** @typedef {import("./chart.js").Box} Box */

const MOST_CELLS = 12_000; // beyond this, loads are drawn as one outline
const WEIGHT_ROW = 17;
const MOST_WEIGHT_ROWS = 4;

/** Each eligible window of the job in focus is a bar, the leftmost on top. @param {Chart} chart */
export function drawWindows(chart) {
  const { method, theme, context } = chart;
  const { focus: job, lane } = method;
  const windows = method.windowsOf(job);
  const pitch = Math.min(52, (chart.floor - chart.ceiling) / windows.length);
  const pins = new Set(method.pinsOf(job));
  const lines = hatch(context, theme.surface);
  windows.forEach((window, index) => {
    const [top, tall] = [chart.floor - (windows.length - index) * pitch, pitch * 0.82];
    let counted = pins.size ? 0 : Number(method.jobs.io[job]);
    let compute = method.jobs.compute[job];
    for (const [lo, hi] of method.piecesOf(window)) {
      chart.targets.push({ box: [chart.x(lo), top, (hi - lo) * chart.cell, tall], job });
      for (let node = lo; node < hi; node++) {
        const isIO = method.extra.nodes[node] === "I";
        const needed = isIO ? pins.has(node) || counted-- > 0 : compute-- > 0;
        /** @type {Box} */
        const box = [chart.x(node), top, chart.cell, tall];
        chart.fill(box, lane.fill(job));
        if (needed) chart.label(isIO ? "I/O" : lane.replay.idOf(job), box);
        else chart.fill(box, lines);
      }
    }
    if (pitch >= 13) chart.write(String(index + 1), chart.x(0) - 10, top + tall / 2);
  });
}

/** How a job's weight is split, above the loads. It takes that room from the chart. @param {Chart} chart */
export function drawWeights(chart) {
  const { method, theme } = chart;
  const { focus: job, lane, extra } = method;
  const { weight, rounded } = extra.windows;
  const top = chart.ceiling;
  const split = (/** @type {number} */ row) => method.windowsOf(row).filter((w) => weight[w] > 0);
  let most = 1;
  for (const row of lane.replay.rows) most = Math.max(most, split(row).length);
  const room = WEIGHT_ROW * Math.min(most, MOST_WEIGHT_ROWS);
  if (job < 0) return;
  chart.ceiling += room + 8;

  const windows = split(job);
  const pitch = Math.min(WEIGHT_ROW, room / windows.length);
  const decided = method.roundedAt[job] <= lane.step;
  chart.write("Weights", chart.x(0) - 7, top + WEIGHT_ROW / 2, { align: "right", size: 11 });
  windows.forEach((window, index) => {
    const taken = decided && rounded[window];
    for (const [lo, hi] of method.piecesOf(window)) {
      /** @type {Box} */
      const box = [chart.x(lo), top + index * pitch, (hi - lo) * chart.cell, pitch - 2];
      const lost = decided && !taken;
      chart.fill(box, css(lost ? theme.surface : lane.colour(job)));
      chart.outline(box, taken ? theme.accent : theme.muted, taken ? 2 : 1, lost ? [4, 3] : []);
      const words = `${percent(weight[window])}${taken ? " ✓" : ""}`;
      chart.label(words, box, lost ? css(theme.ink) : LABEL_INK);
    }
  });
}

/** A column of work on each node. A share below 1 is pale. @param {Chart} chart */
export function drawLoads(chart) {
  const { method, theme } = chart;
  const { lane, focus } = method;
  const heights = new Float64Array(method.size);
  const all = [...method.shares()];
  const detailed = all.reduce((cells, [, shares]) => cells + shares.size, 0) <= MOST_CELLS;
  /** @type {Box[]} */
  const focused = [];
  for (const [job, shares] of all) {
    /** @type {{lo: number, hi: number, base: number, share: number}[]} */
    const runs = [];
    for (const [node, share] of shares) {
      const [last, base] = [runs.at(-1), heights[node]];
      const level = last && Math.abs(last.base - base) + Math.abs(last.share - share) < 1e-9;
      if (level && last.hi === node) last.hi++;
      else runs.push({ lo: node, hi: node + 1, base, share });
      heights[node] += share * method.jobs.time[job];
    }
    for (const { lo, hi, base, share } of detailed ? runs : []) {
      const box = chart.box([lo, hi], base, base + share * method.jobs.time[job]);
      const pale = share < 1 - 1e-9;
      chart.fill(box, css(pale ? mix(lane.colour(job), 0xffffff, 0.5) : lane.colour(job)));
      const name = lane.replay.idOf(job);
      const roomy = pale && box[2] >= 8 * name.length + 36;
      const words = roomy ? `${name} ${Math.round(100 * share)}%` : name;
      chart.label(words, [box[0], box[1] + box[3] / 2 - 7, box[2], Math.min(14, box[3])]);
      chart.targets.push({ box, job });
      if (job === focus) focused.push(box);
    }
  }
  if (!detailed)
    heights.forEach((load, node) =>
      chart.fill(chart.box([node, node + 1], 0, load), css(theme.muted)),
    );
  for (const box of focused) chart.outline(box, theme.accent, 2);
  return Math.max(...heights);
}
