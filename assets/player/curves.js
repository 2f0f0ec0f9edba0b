// The curves under the Gantt. They come as the figure's traces, but are drawn here: Plotly would
// draw its whole figure again for new points, and without them it only has to move an axis.

import { clamp } from "schedscope/dom.js";
import { countUpTo } from "schedscope/replay.js";

/** @typedef {import("schedscope/gantt.js").View} View */

const MOST_POINTS = 3000;

/** @param {string} tag @param {Record<string, string>} attributes */
function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

export class Curves {
  root = shape("svg", { class: "curves", preserveAspectRatio: "none", "aria-hidden": "true" });
  /** @type {any[]} the figure's traces, with the points that are on screen */ traces = [];
  /** @type {Record<string, any>} their axes, as the figure has them */ axes = {};

  /** Take the curves' scales out of a figure, and give its traces without their points. @param {any} figure */
  takeFrom({ data, layout }) {
    this.axes = {};
    for (const name of Object.keys(layout).filter((key) => /^yaxis\d/.test(key))) {
      this.axes[name] = layout[name];
      layout[name] = { ...layout[name], range: [0, 1] };
    }
    return data.map((/** @type {any} */ trace) => ({ ...trace, x: [], y: [] }));
  }

  /** @param {import("schedscope/replay.js").Replay} replay @param {View} view @param {number} height of the plot area */
  draw(replay, view, height) {
    this.traces = tracesIn(replay, view);
    const { seconds, curves } = replay.figure.layout.meta;
    const paths = this.traces
      .slice(0, curves.length)
      .flatMap(({ x, y, yaxis, line, fillcolor }) => {
        const { domain, range } = this.axes[yaxis.replace("y", "yaxis")];
        const [floor, rise] = [height * (1 - domain[0]), height * (domain[1] - domain[0])];
        const runs = steps(
          x.map((/** @type {number} */ time) => clamp(view.x(time * seconds), -2, view.width + 2)),
          Array.from(y, (value) => floor - rise * clamp((value ?? NaN) / range[1], 0, 1)),
        );
        const area = runs.map(({ left, path }) => `${path}V${floor}H${left}Z`).join("");
        const edge = { fill: "none", stroke: line.color, "stroke-width": line.width };
        return [
          shape("path", { d: area, fill: fillcolor }),
          shape("path", { d: runs.map(({ path }) => path).join(""), ...edge }),
        ];
      });
    this.root.setAttribute("viewBox", `0 0 ${view.width} ${height}`);
    this.root.replaceChildren(...paths);
  }
}

/**
 * The figure holds an overview of each curve. Where the points are few enough, these are all of them.
 * @param {import("schedscope/replay.js").Replay} replay @param {View} view
 * @returns {any[]}
 */
function tracesIn({ series, figure, window, windows }, { from, until }) {
  const { seconds, curves } = figure.layout.meta;
  const loaded = windows.length === 1 || (from >= window.from && until <= window.until);
  if (!curves.length || !loaded) return figure.data;
  const first = Math.max(0, countUpTo(series.time, from) - 1);
  const end = countUpTo(series.time, until) + 1;
  if (end - first > MOST_POINTS) return figure.data;
  const x = Array.from(series.time.subarray(first, end), (time) => time / seconds);
  return figure.data.map((/** @type {object} */ trace, /** @type {number} */ index) =>
    curves[index] ? { ...trace, x, y: series[curves[index]].slice(first, end) } : trace,
  );
}

/** A step curve's paths: a value that is not known ends one. @param {number[]} xs @param {number[]} ys */
function steps(xs, ys) {
  /** @type {{left: string, path: string}[]} */
  const runs = [];
  ys.forEach((value, index) => {
    if (Number.isNaN(value)) return;
    const [x, y] = [xs[index].toFixed(2), value.toFixed(2)];
    if (index && !Number.isNaN(ys[index - 1])) runs[runs.length - 1].path += `H${x}V${y}`;
    else runs.push({ left: x, path: `M${x},${y}` });
  });
  return runs;
}
