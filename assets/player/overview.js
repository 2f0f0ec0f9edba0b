// The coarse Gantt of a whole run, shown on either side of the window that is loaded.

import { element } from "schedscope/dom.js";
import { colourJobs, pixel } from "schedscope/palette.js";

/** @typedef {import("schedscope/replay.js").Overview} Overview */

// The widths of a cell, in pixels, up to which the picture is as good as the schedule, and readable.
const [AS_GOOD, READABLE] = [2, 6];

/** @type {WeakMap<Overview, {mode: string, canvas: HTMLCanvasElement}>} */
const pictures = new WeakMap();

/** @param {Overview} overview @param {import("schedscope/lane.js").Lane} lane */
function pictureOf(overview, { replay, player: { colourBy: mode } }) {
  const known = pictures.get(overview);
  if (known?.mode === mode) return known.canvas;
  const { slots, width } = overview;
  const { colours } = colourJobs({ ...overview, resources: replay.resources }, mode);
  const pixels = slots.map((slot) => (slot < 0 ? 0 : pixel(colours[slot], 1)));
  const canvas = Object.assign(element("canvas"), { width, height: slots.length / width });
  const image = new ImageData(new Uint8ClampedArray(pixels.buffer), width);
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  pictures.set(overview, { mode, canvas });
  return canvas;
}

/**
 * Whether a view is so wide that a window's own intervals would show no more than this.
 * @param {import("schedscope/lane.js").Lane} lane @param {import("schedscope/gantt.js").View} view
 */
export function overviewSuffices({ replay: { overview, span, resources } }, { x, y, height }) {
  const allRows = y(resources.count) - y(0) <= height + 1;
  return overview !== null && allRows && x(span[1]) - x(0) <= AS_GOOD * overview.width;
}

/**
 * Paint it between two pixel columns, faintly if the view is zoomed in too far for it.
 * @param {CanvasRenderingContext2D} context @param {import("schedscope/lane.js").Lane} lane
 * @param {import("schedscope/gantt.js").View} view @param {number} left @param {number} right
 * @returns {boolean} whether it is fine enough to read
 */
export function paintOverview(context, lane, { x, y, height }, left, right) {
  const { overview, span, resources } = lane.replay;
  if (!overview) return false;
  const [across, down] = [x(span[1]) - x(0), y(resources.count) - y(0)];
  const fine = across / overview.width <= READABLE;
  context.save();
  context.beginPath();
  context.rect(left, 0, right - left, height);
  context.clip();
  context.imageSmoothingEnabled = false;
  context.globalAlpha = !fine ? 0.22 : lane.selected < 0 ? 1 : 0.45;
  context.drawImage(pictureOf(overview, lane), x(0), y(0), across, down);
  context.restore();
  return fine;
}
