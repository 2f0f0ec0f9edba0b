// A planner's lower bound. dashboard/figures/bounds.py draws it in the same colour.

import { css } from "schedscope/palette.js";

export const BOUND = "#009988";

/**
 * A dashed line, edged with the background so that it shows on any job.
 * @param {CanvasRenderingContext2D} context @param {import("schedscope/palette.js").Theme} theme
 * @param {string} path as in SVG
 */
export function strokeBound(context, theme, path) {
  const line = new Path2D(path);
  Object.assign(context, { strokeStyle: css(theme.surface), lineWidth: 3 });
  context.stroke(line);
  Object.assign(context, { strokeStyle: BOUND, lineWidth: 2 });
  context.setLineDash([7, 4]);
  context.stroke(line);
  context.setLineDash([]);
}
