// The pointer on a timeline: tooltips, and clicks that select a job or move the cursor.

import { magnification } from "schedscope/canvas.js";
import { isRepeat } from "schedscope/clicks.js";
import { blockAt } from "schedscope/gantt.js";
import { describeMark } from "schedscope/marks.js";

/** @typedef {import("schedscope/timeline.js").Timeline} Timeline */

/** @param {Timeline} timeline */
export function listenToPointer(timeline) {
  const { plot, lane } = timeline;
  plot.addEventListener("pointermove", (/** @type {PointerEvent} */ event) => {
    const { replay, scene } = lane;
    const { block, row = -1 } =
      ((replay.marks.length || scene?.nameOf) && under(timeline, event)) || {};
    const place = scene?.nameOf?.(row);
    const job = place && block && block.job >= 0 ? `Job ${replay.idOf(block.job)}` : "";
    const what = (block && describeMark(lane, block)) || job;
    plot.title = [place, what].filter(Boolean).join(": ");
  });
  plot.addEventListener("pointerdown", (/** @type {PointerEvent} */ down) => {
    // Plotly covers the page during a press, so the release does not come to the plot.
    addEventListener(
      "pointerup",
      (up) => {
        const moved = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY);
        if (!down.button && moved < 4 && !isRepeat()) click(timeline, up);
      },
      { once: true },
    );
  });
}

/** The time and the row under the pointer, and any block there. @param {Timeline} timeline @param {PointerEvent} event */
function under({ lane, view, area }, { clientX, clientY }) {
  const box = area.getBoundingClientRect();
  const [across, down] = [clientX - box.left, clientY - box.top].map(
    (n) => n / magnification.value,
  );
  if (!view || across < 0 || across > view.width) return null;
  const time = view.from + (across / view.width) * (view.until - view.from);
  const { window, windows } = lane.replay;
  const loaded = windows.length === 1 || (window.from <= time && time <= window.until);
  const block = down < view.height ? blockAt(lane, view, across, down) : undefined;
  const row = down < view.height ? Math.floor((down - view.y(0)) / (view.y(1) - view.y(0))) : -1;
  return { time, row, block: loaded || block?.job === -1 ? block : undefined };
}

/** @param {Timeline} timeline @param {PointerEvent} event */
function click(timeline, event) {
  const [{ lane }, found] = [timeline, under(timeline, event)];
  if (!found) return;
  if (found.block && found.block.job >= 0) lane.select(found.block.job);
  else if (lane.replay.timed) lane.player.seek(found.time);
  else lane.select(-1);
}
