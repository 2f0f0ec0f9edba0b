// Drawing on a canvas: its size, text, lines and the ticks of an axis.

import { css } from "schedscope/palette.js";

/** @typedef {import("schedscope/palette.js").Theme} Theme */
/** @typedef {{colour?: number | string, size?: number, weight?: number, align?: CanvasTextAlign}} TextStyle */

const MOST_PIXELS = 16e6; // Safari draws nothing on a larger canvas
const MOST_TICKS = 1000;

/** How much presentation mode enlarges the page. */
export const magnification = { value: 1 };

/** The screen's pixels in one CSS pixel. */
export const pixelRatio = () => devicePixelRatio * magnification.value;

/** The same or `wanted`, lowered until browsers can afford such a canvas. @param {number} width @param {number} height */
export const ratioFor = (width, height, wanted = pixelRatio()) =>
  Math.min(wanted, Math.sqrt(MOST_PIXELS / Math.max(1, width * height)));

/**
 * Size a canvas for the screen's pixels and clear it. Draw on the result in CSS pixels.
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height
 */
export function blankCanvas(canvas, width, height) {
  const ratio = ratioFor(width, height);
  const [across, down] = [width, height].map((n) => Math.max(1, Math.round(n * ratio)));
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, { width: across, height: down });
  }
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.reset(); // Chromium prints a clearRect as a white box, which hides the canvas beneath
  context.scale(ratio, ratio);
  return context;
}

/**
 * Set the look of the text that follows. It is centred on its point unless `align` says otherwise.
 * @param {CanvasRenderingContext2D} context @param {Theme} theme @param {TextStyle} [style]
 */
export function setType(context, theme, style = {}) {
  const { colour = theme.muted, size = 12, weight = 400, align = "center" } = style;
  context.font = `${weight} ${size}px ${theme.font}`;
  context.fillStyle = typeof colour === "string" ? colour : css(colour);
  context.textAlign = align;
  context.textBaseline = "middle";
}

/**
 * @param {CanvasRenderingContext2D} context @param {Theme} theme
 * @param {string} words @param {number} x @param {number} y @param {TextStyle} [style]
 */
export function write(context, theme, words, x, y, style) {
  setType(context, theme, style);
  context.fillText(words, x, y);
}

/** As much of a text as fits in the current type. @param {CanvasRenderingContext2D} context @param {string} text @param {number} room */
export function fitted(context, text, room, keepEnd = false) {
  let shown = text;
  for (let length = Math.min(60, text.length); length > 0; length--) {
    if (context.measureText(shown).width <= room) return shown;
    shown = keepEnd ? `…${text.slice(-length)}` : `${text.slice(0, length)}…`;
  }
  return "";
}

/**
 * Stroke a path, or else the context's current one. Later lines are solid again.
 * @param {CanvasRenderingContext2D} context @param {number | string} colour @param {number} width
 * @param {{path?: Path2D, dash?: number[]}} [how]
 */
export function stroke(context, colour, width, { path, dash = [] } = {}) {
  context.strokeStyle = typeof colour === "string" ? colour : css(colour);
  context.lineWidth = width;
  context.setLineDash(dash);
  if (path) context.stroke(path);
  else context.stroke();
  context.setLineDash([]);
}

/** The least gap between ticks that is 1, 2 or 5 times a power of ten, and at least `rough`. @param {number} rough */
export function roundGap(rough) {
  const decade = 10 ** Math.floor(Math.log10(rough));
  return decade * ([1, 2, 5].find((factor) => factor * decade >= rough) ?? 10);
}

/** The multiples of a gap between two ends. An axis of no length has none. @param {number} low @param {number} high @param {number} gap */
export function ticksBetween(low, high, gap) {
  const first = Math.ceil(low / gap);
  const length = Math.floor(high / gap) - first + 1;
  return length <= MOST_TICKS ? Array.from({ length }, (_, index) => (first + index) * gap) : [];
}

/** @param {number[]} box left, top, width and height @param {number} x @param {number} y */
export const contains = ([left, top, width, height], x, y) =>
  left <= x && x <= left + width && top <= y && y <= top + height;
