// A planner's lower bound. dashboard/figures/bounds.py draws it in the same colour.

import { stroke } from "schedscope/canvas.js";

export const BOUND = "#009988";

/**
 * A dashed line, edged with the background so that it shows on any job.
 * @param {CanvasRenderingContext2D} context @param {import("schedscope/palette.js").Theme} theme
 * @param {string} path as in SVG
 */
export function strokeBound(context, theme, path) {
  const line = new Path2D(path);
  stroke(context, theme.surface, 3, { path: line });
  stroke(context, BOUND, 2, { path: line, dash: [7, 4] });
}
