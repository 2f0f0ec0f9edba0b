// What the buffer holds now: each observation as a layer, the newest on top.

import { write } from "schedscope/canvas.js";
import { clamp } from "schedscope/dom.js";
import { LABEL_INK, css } from "schedscope/palette.js";
import { countUpTo } from "schedscope/replay.js";

/** @typedef {{row: number, box: number[]}} Layer */

/** The width that the tanks take. A plan's have room for names. @param {import("schedscope/buffer/history.js").History} history @param {number} width */
export const tanksWidth = ({ tanks, plan }, width) =>
  Math.min(150, Math.max(34 + 28 * tanks, plan ? width / 6 : 0));

/**
 * Draw the tanks, and return their layers so that a click can find one.
 * @param {CanvasRenderingContext2D} context
 * @param {import("schedscope/lane.js").Lane} lane
 * @param {import("schedscope/buffer/history.js").History} history
 * @param {import("schedscope/buffer/chart.js").Box} box
 */
export function drawTanks(context, lane, history, box) {
  const { jobs, rows } = lane.replay;
  const [now, { theme }] = [history.momentOf(lane), lane.player];
  const stored = history.storedBy(now);
  const [pitch, tall] = [(box.right - box.left) / history.tanks, box.bottom - box.top];
  const width = pitch - (history.tanks > 1 ? Math.min(5, pitch / 4) : 0);
  const newest = countUpTo(jobs.start, now) - 1;
  /** @type {Layer[]} */
  const layers = [];

  for (let tank = 0; tank < history.tanks; tank++) {
    const [x, fill] = [box.left + tank * pitch, history.fillAt(now, tank)];
    context.fillStyle = css(theme.free);
    context.fillRect(x, box.top, width, tall);
    // A steady drain takes the oldest data first, so the lowest layer is what is left of its own.
    let y = box.bottom - fill * tall;
    for (let slot = newest; slot >= 0 && y < box.bottom - 0.01; slot--) {
      if (jobs.end[slot] <= now || (history.tanks > 1 && jobs.island[slot] !== tank)) continue;
      const arrived = clamp(
        (now - jobs.start[slot]) / (jobs.observed[slot] - jobs.start[slot]),
        0,
        1,
      );
      const held = stored
        ? (stored.get(rows[slot]) ?? 0)
        : (jobs.amount[slot] - jobs.lost[slot]) * arrived;
      const share = (held * history.tanks) / history.capacity;
      const height = Math.min(share * tall, box.bottom - y);
      layers.push({ row: rows[slot], box: [x, y, width, height] });
      context.fillStyle = lane.fill(rows[slot]);
      context.fillRect(x, y, width, height - (height > 3 ? 1 : 0));
      const name = String(jobs.job_id[slot]);
      if (height >= 12 && width >= (stored ? 5.6 : 7) * name.length + 2)
        write(context, theme, name, x + width / 2, y + height / 2, { colour: LABEL_INK, size: 11 });
      y += height;
    }
    const full = fill > 1 - 1e-9;
    Object.assign(context, {
      strokeStyle: css(full ? theme.worse : theme.line),
      lineWidth: full ? 2.5 : 1,
    });
    context.strokeRect(x, box.top, width, tall);
    if (history.tanks > 1 && pitch >= 14)
      write(context, theme, String(tank + 1), x + width / 2, box.bottom + 12, { size: 11 });
  }
  const title = history.tanks > 1 ? "Islands now" : "Held now";
  write(context, theme, title, (box.left + box.right) / 2, box.top - 15);
  return layers;
}
