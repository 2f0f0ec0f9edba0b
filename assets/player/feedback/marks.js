// What the feedback lab adds to the Gantt: idle gaps, absences, wasted work and events.

import { blankCanvas, setType } from "schedscope/canvas.js";
import { element } from "schedscope/dom.js";
import { UP } from "schedscope/feedback/moment.js";
import { css, hatch } from "schedscope/palette.js";

/** @typedef {import("schedscope/gantt.js").View} View */

const FEW_GAPS = 150; // so few can each be a pixel wide without looking like more than they are

/** A picture to lay over the Gantt. @param {import("schedscope/lane.js").Lane} lane @param {View} view */
export function paintMarks({ replay, player: { theme } }, view) {
  const canvas = element("canvas");
  const context = blankCanvas(canvas, view.width, view.height);
  const { gaps, copies, spells } = replay.extra;

  /** @param {any} table @param {(row: number) => boolean} wanted @returns {[number, number, number, number][]} */
  function boxes({ processor, start, end }, wanted) {
    const [from, until] = [view.from, Math.min(view.until, replay.span[1])];
    return [...start.keys()]
      .filter((row) => wanted(row) && end[row] > from && start[row] < until)
      .map((row) => {
        const [left, top] = [view.x(Math.max(from, start[row])), view.y(processor[row])];
        const right = view.x(Math.min(until, end[row]));
        const height = view.y(processor[row] + 1) - top;
        return [left, top + (height > 3 ? 0.5 : 0), right - left, height - (height > 3 ? 1 : 0)];
      });
  }

  /** What is not work is a thinner bar, so that shape tells it from a task. @param {number[]} box @returns {[number, number, number, number]} */
  function thin([left, top, width, height]) {
    const kept = Math.min(height, Math.max(height * 0.3, height > 22 ? 14 : 6));
    return [left, top + (height - kept) / 2, width, kept];
  }

  const idle = boxes(gaps, () => true).map(thin);
  context.fillStyle = css(theme.optical);
  for (const [left, top, width, height] of idle)
    context.fillRect(left, top, idle.length <= FEW_GAPS ? Math.max(1, width) : width, height);
  context.fillStyle = hatch(context, theme.ink);
  for (const box of boxes(copies, (row) => copies.wasted[row])) context.fillRect(...box);

  setType(context, theme, { size: 10.5, weight: 600 });
  /** @param {string} words @param {[number, number, number, number]} box @param {number} ground */
  function label(words, [left, top, width, height], ground, ink = theme.ink) {
    context.fillStyle = css(ground);
    context.fillRect(left, top, width, height);
    context.fillStyle = css(ink);
    if (height >= 11 && context.measureText(words).width + 4 < width)
      context.fillText(words, left + width / 2, top + height / 2 + 0.5);
  }
  for (const box of idle) if (box[2] > 24) label("idle", box, theme.optical, theme.surface);
  ["", "", "paused", "down"].forEach((words, state) => {
    if (state > UP)
      for (const box of boxes(spells, (row) => spells.state[row] === state))
        label(words, thin(box), theme.line);
  });

  context.fillStyle = css(theme.ink);
  for (const { time, processor } of replay.extra.changes) {
    const row = replay.resources.names.indexOf(processor);
    const [x, top] = [view.x(time), view.y(row)];
    context.fillRect(x - 1, top, 2, view.y(row + 1) - top);
    context.fill(new Path2D(`M${x - 5} ${top}h10l-5 7z`));
  }
  return canvas;
}
