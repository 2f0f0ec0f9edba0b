// What a workflow adds to the Gantt: islands, the critical path, transfers, offers and the bound.

import { strokeBound } from "schedscope/bound.js";
import { css } from "schedscope/palette.js";

/** @typedef {import("schedscope/workflow/draft.js").Draft} Draft */
/** @typedef {import("schedscope/gantt.js").View} View */

const [FEW_ARROWS, MOST_ARROWS] = [20, 80];
const ARROW = "#646d7e"; // shows on tasks and on the background of either theme

/**
 * @param {CanvasRenderingContext2D} context @param {Draft} draft @param {View} view
 * @returns {boolean} whether every transfer in view was drawn
 */
export function paintMarks(context, draft, view) {
  const { theme } = draft.lane.player;
  const { x, y } = view;
  context.fillStyle = css(theme.ink);
  draft.extra.islands.forEach((island, row, all) => {
    if (row && island !== all[row - 1]) context.fillRect(0, y(row) - 0.75, view.width, 1.5);
  });

  const thickness = Math.min(4, (y(1) - y(0)) / 4);
  context.fillStyle = css(theme.gap);
  for (const task of draft.critical) {
    const block = draft.blocks[task];
    if (block)
      context.fillRect(
        x(block.start),
        y(block.hi) - thickness - 0.5,
        Math.max(1, x(block.end) - x(block.start)),
        thickness,
      );
  }

  const complete = paintTransfers(context, draft, view);
  paintOffers(context, draft, view);
  strokeBound(context, theme, `M${x(draft.extra.bound)} 0v${view.height}`);
  return complete;
}

/** @param {CanvasRenderingContext2D} context @param {Draft} draft @param {View} view */
function paintTransfers(context, draft, { x, y, from: first, until }) {
  const { theme } = draft.lane.player;
  const { focus } = draft;
  /** @type {[number[][], number[][]]} */
  const [others, own] = [[], []];
  for (const { from, to, arrives } of draft.transfers()) {
    if (arrives === from.end || arrives < first || from.end > until) continue;
    const arrows = from.job === focus || to.job === focus ? own : others;
    if (arrows.length > MOST_ARROWS) continue;
    // Leave and land near the rows' facing edges, clear of the labels.
    const inset = from.lo < to.lo ? 0.22 : -0.22;
    arrows.push([x(from.end), y(from.lo + 0.5 + inset), x(arrives), y(to.lo + 0.5 - inset)]);
  }
  const complete = others.length <= MOST_ARROWS;
  if (complete) paintArrows(context, others, ARROW, 1);
  // An edging of the background lifts these from the tasks, whose colours may match them.
  if (own.length <= FEW_ARROWS) paintArrows(context, own, css(theme.surface), 3.2);
  paintArrows(context, own, css(theme.accent), own.length <= FEW_ARROWS ? 2 : 1);
  return complete;
}

/** @param {CanvasRenderingContext2D} context @param {number[][]} arrows @param {string} colour @param {number} lineWidth */
function paintArrows(context, arrows, colour, lineWidth) {
  const [shafts, heads] = [new Path2D(), new Path2D()];
  const length = 4 + 2 * lineWidth;
  for (const [fromX, fromY, toX, toY] of arrows) {
    shafts.moveTo(fromX, fromY);
    shafts.lineTo(toX, toY);
    const angle = Math.atan2(toY - fromY, toX - fromX);
    heads.moveTo(toX, toY);
    for (const side of [-0.45, 0.45])
      heads.lineTo(toX - length * Math.cos(angle + side), toY - length * Math.sin(angle + side));
  }
  Object.assign(context, { strokeStyle: colour, fillStyle: colour, lineWidth });
  context.stroke(shafts);
  context.fill(heads);
}

/** Outline where this step's task went, and where it would have run instead. @param {CanvasRenderingContext2D} context @param {Draft} draft @param {View} view */
function paintOffers(context, draft, { x, y }) {
  if (draft.focus !== draft.current) return;
  context.strokeStyle = css(draft.lane.player.theme.accent);
  draft.offersFor(draft.current).forEach(({ processor, start, finish }, index) => {
    const [height, inset] = [y(processor + 1) - y(processor), index ? 0.16 : 0.03];
    context.lineWidth = index ? 1.25 : 2.5;
    context.setLineDash(index ? [4, 3] : []);
    context.strokeRect(
      x(start),
      y(processor) + height * inset,
      x(finish) - x(start),
      height * (1 - 2 * inset),
    );
  });
  context.setLineDash([]);
}
