// Painting intervals. A canvas takes milliseconds where Plotly's shapes take seconds.

import { pixelRatio, setType, stroke } from "schedscope/canvas.js";
import { LOST_INK, coats, isKnown, isUsed } from "schedscope/marks.js";
import { overviewSuffices, paintOverview } from "schedscope/overview.js";
import { LABEL_INK, css, hatch, mix } from "schedscope/palette.js";
import { DOWN, LOST, PLAN, RESERVED, SETUP } from "schedscope/replay.js";

/** @typedef {import("schedscope/lane.js").Lane} Lane */
/** @typedef {import("schedscope/replay.js").Block} Block */
/**
 * The visible part of the Gantt. `x` takes seconds and `y` a resource, and both give pixels.
 * @typedef {{width: number, height: number, from: number, until: number, x: (time: number) => number, y: (row: number) => number}} View
 */

/** The intervals that the Gantt shows: all of a timed run's, or those of a planner's step. @param {Lane} lane @param {View} view */
export function visibleIntervals({ replay, step }, { from, until }) {
  const { kind, start, end, born, died } = replay.intervals;
  const found = [];
  for (let index = 0; index < kind.length; index++) {
    if (kind[index] === PLAN || kind[index] === RESERVED) continue;
    // Maintenance that never began is born after the last step.
    if (end[index] < from || start[index] > until || born[index] >= replay.steps) continue;
    if (replay.timed || (born[index] <= step && step < died[index])) found.push(index);
  }
  return found;
}

/** @param {View} view @param {Block} block @returns {[number, number, number, number]} */
function rectangle({ x, y, width }, { lo, hi, start, end }) {
  const left = Math.max(-2, x(start));
  // Whole pixels: where many rows share one, it shows one of them and not a muddy blend.
  const [top, bottom] = [lo, hi].map((row) => Math.round(y(row) * pixelRatio()) / pixelRatio());
  return [left, top, Math.min(width + 2, x(end)) - left, bottom - top];
}

/** A short name is larger where there is room. @param {CanvasRenderingContext2D} context @param {string} text @param {number[]} box */
function label(context, text, [left, top, width, height]) {
  if (height < 11 || width < 7 * text.length + 4) return;
  const roomy = height >= 28 && text.length <= 3 && width >= 12 * text.length + 8;
  const { font } = context;
  if (roomy) context.font = font.replace(/[\d.]+px/, "16px");
  context.fillText(text, left + width / 2, top + height / 2 + 0.5);
  if (roomy) context.font = font;
}

/** @param {CanvasRenderingContext2D} context @param {Lane} lane @param {View} view */
export function paintSchedule(context, lane, view) {
  const { replay, selected, player } = lane;
  const { theme } = player;
  /** @type {Map<number, [number, number, number, number]>} each job's roomiest rectangle */
  const roomiest = new Map();
  const [chosen, chosenLost] = [new Path2D(), new Path2D()];
  const { job, lo, hi, kind } = replay.intervals;
  const ratio = pixelRatio();
  const pixelRow = (/** @type {number} */ row) => Math.round(view.y(row) * ratio);
  // Painting a window takes as long as ten frames, which would catch a drag along the whole run.
  const coarse = overviewSuffices(lane, view);
  if (coarse) paintOverview(context, lane, view, 0, view.width);
  let current = -1;
  const lost = [];
  const visible = visibleIntervals(lane, view);
  // Down time lies beneath the jobs, which run on while a node drains.
  const down = coarse ? [] : visible.filter((index) => kind[index] === DOWN);
  paintMarks(context, lane, view, down);
  for (const index of visible) {
    // Most intervals of a large machine lie between two rows of pixels.
    const isChosen = selected >= 0 && job[index] === selected;
    if (!isChosen && (coarse || pixelRow(lo[index]) === pixelRow(hi[index]))) continue;
    if (kind[index] === LOST) lost.push(index);
    if (kind[index] === DOWN) continue;
    const block = replay.block(index);
    block.end = Math.min(block.end, player.knownUntil);
    if (block.end < block.start) continue;
    const box = rectangle(view, block);
    const [left, top, width, height] = box;
    const outline = kind[index] === LOST ? chosenLost : chosen;
    if (isChosen) outline.rect(left, top, Math.max(width, 1), Math.max(height, 0.5));
    if (width * height < 0.02) continue;
    const colour = kind[index] === SETUP ? theme.optical : lane.colour(block.job);
    if (colour !== current) context.fillStyle = css((current = colour));
    // A sliver of background parts neighbours of one colour.
    const [across, down] = [width > 3 ? 0.5 : 0, height > 3 ? 0.5 : 0];
    context.fillRect(left + across, top + down, width - 2 * across, height - 2 * down);
    if (height >= 11 && width >= 11 && width * height > area(roomiest.get(block.job)))
      roomiest.set(block.job, box);
  }
  paintMarks(context, lane, view, lost);
  setType(context, theme, { size: 10.5, weight: 600 });
  for (const [job, box] of roomiest) {
    context.fillStyle =
      selected < 0 || job === selected ? LABEL_INK : css(mix(theme.ink, theme.surface, 0.3));
    label(context, replay.idOf(job), box);
  }
  stroke(context, LOST_INK, 1.5, { path: chosenLost });
  stroke(context, theme.ink, 1.5, { path: chosen });
  if (!coarse) paintUnloaded(context, lane, view);
}

/**
 * The down time and the lost work among some intervals. Lost work goes over its job's colour.
 * @param {CanvasRenderingContext2D} context @param {Lane} lane @param {View} view @param {number[]} indexes
 */
export function paintMarks(context, lane, view, indexes) {
  const { replay, selected, player } = lane;
  for (const kind of [LOST, DOWN]) {
    const blocks = indexes
      .filter((index) => replay.intervals.kind[index] === kind)
      .map((index) => replay.block(index));
    const layers = blocks.length ? coats(context, kind, player.theme) : [];
    for (const block of blocks) {
      if (!isKnown(lane, block)) continue;
      const [left, top, width, height] = rectangle(view, block);
      context.globalAlpha = kind === LOST && selected >= 0 && block.job !== selected ? 0.35 : 1;
      for (const layer of layers) {
        context.fillStyle = layer;
        context.fillRect(left, top, width, height);
      }
      context.fillStyle = css(LOST_INK);
      if (kind === LOST && width > 4) context.fillRect(left + width - 2, top, 2, height);
    }
  }
  context.globalAlpha = 1;
}

/** The topmost block at a point of the Gantt. @param {Lane} lane @param {View} view @param {number} across @param {number} down */
export function blockAt(lane, view, across, down) {
  const time = (/** @type {number} */ x) => view.from + (x / view.width) * (view.until - view.from);
  const near = { ...view, from: time(across - 0.5), until: time(across + 0.5) };
  const { replay, state, player } = lane;
  const known = near.from > player.knownUntil ? [] : visibleIntervals(lane, near);
  return [
    ...state.ahead.filter((block) => !isUsed(lane, block)),
    ...state.plans,
    ...known.map((index) => replay.block(index)),
    ...state.ahead,
  ].find(
    ({ lo, hi, start, end }) =>
      start <= near.until &&
      near.from <= end &&
      Math.round(view.y(lo)) <= down &&
      down < Math.round(view.y(hi)),
  );
}

/** @param {number[] | undefined} box */
const area = (box) => (box ? box[2] * box[3] : 0);

/** A long run arrives a window at a time. @param {CanvasRenderingContext2D} context @param {Lane} lane @param {View} view */
function paintUnloaded(context, lane, view) {
  const { index, windows, window } = lane.replay;
  const { x, width, height } = view;
  const spans = [];
  if (index > 0) spans.push([0, Math.min(width, Math.round(x(window.from)))]);
  if (index < windows.length - 1) spans.push([Math.max(0, Math.round(x(window.until))), width]);
  const { theme } = lane.player;
  for (const [left, right] of spans.filter(([left, right]) => right > left)) {
    context.clearRect(left, 0, right - left, height);
    if (paintOverview(context, lane, view, left, right)) continue;
    setType(context, theme, { colour: theme.ink });
    label(context, "Click to load this part", [left, 0, right - left, height]);
  }
}

/** Maintenance that has yet to begin. @param {CanvasRenderingContext2D} context @param {Lane} lane @param {View} view */
export function paintMaintenance(context, lane, view) {
  const { theme } = lane.player;
  const [path, used] = [new Path2D(), new Path2D()];
  for (const block of lane.state.ahead) {
    const box = rectangle(view, block);
    if (box[2] > 0) (isUsed(lane, block) ? used : path).rect(...box);
  }
  stroke(context, theme.ink, 1.5, { path: used, dash: [3, 2] }); // its jobs must show
  for (const coat of coats(context, RESERVED, theme)) {
    context.fillStyle = coat;
    context.fill(path);
  }
  stroke(context, theme.muted, 1, { path, dash: [3, 2] });
}

/** Reservations, ahead of the cursor. @param {CanvasRenderingContext2D} context @param {Lane} lane @param {View} view */
export function paintPlans(context, lane, view) {
  const { theme } = lane.player;
  const lines = hatch(context, mix(theme.ink, theme.surface, 0.45));
  setType(context, theme, { size: 10.5, weight: 700 });
  context.lineWidth = 1;
  const labelled = new Set();
  for (const block of lane.state.plans) {
    const box = rectangle(view, block);
    if (box[2] <= 0 || !box[3]) continue;
    context.fillStyle = css(mix(lane.colour(block.job), theme.surface, 0.35));
    context.fillRect(...box);
    context.fillStyle = lines;
    context.fillRect(...box);
    context.strokeStyle = css(block.job === lane.selected ? theme.ink : theme.muted);
    if (box[3] > 3) context.strokeRect(...box);
    if (box[3] >= 11 && !labelled.has(block.job)) {
      labelled.add(block.job);
      context.fillStyle = css(theme.ink);
      label(context, lane.replay.idOf(block.job), box);
    }
  }
}
