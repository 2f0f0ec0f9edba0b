// A plug-in's network: each vertex where the engine puts it. The nodes come before the switches.

import { LARGEST_CELL, PADDING, rounded, withLeaves } from "schedscope/network/leaves.js";

/** @typedef {{points: number[][], links: number[][]}} Graph */

/** @param {Graph} graph @param {number} total @param {number} width @param {number} height */
export function layOutGraph({ points, links }, total, width, height) {
  const margin = PADDING + Math.min(LARGEST_CELL, width / Math.sqrt(4 * points.length)) / 2;
  const [xs, ys] = [width, height].map((length, axis) => {
    const values = points.map((point) => point[axis]);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    const share = (/** @type {number} */ at) =>
      most > least ? (at - least) / (most - least) : 0.5;
    return values.map((at) => margin + share(at) * (length - 2 * margin));
  });
  let nearest = Infinity;
  for (let a = 0; a < total; a++)
    for (let b = 0; b < a; b++)
      nearest = Math.min(nearest, Math.max(Math.abs(xs[a] - xs[b]), Math.abs(ys[a] - ys[b])));
  const cell = Math.floor(Math.max(3, Math.min(0.75 * nearest, 2 * (margin - PADDING))));

  /** @type {number[][]} the nodes that each vertex stands for: itself, or those on a switch */
  const nodes = points.map((_, vertex) => (vertex < total ? [vertex] : []));
  for (const [a, b] of links) if (a < total && b >= total) nodes[b].push(a);
  /** @param {number} vertex @param {import("schedscope/network/leaves.js").Held} held */
  const serves = (vertex, held) => nodes[vertex].some((node) => held(node, 1));
  const side = Math.max(3, cell / 2);
  return withLeaves(
    { width, height, total, cell, columns: 1, rows: 1 },
    xs.slice(0, total).map((x, node) => [x, ys[node]].map((at) => Math.round(at - cell / 2))),
    {
      switches: xs.slice(total).map((x, at) => ({
        path: rounded(x - side / 2, ys[total + at] - side / 2, side, side, side),
        used: (held) => serves(total + at, held),
      })),
      wires: links.map(([a, b]) => ({
        path: `M${xs[a]} ${ys[a]}L${xs[b]} ${ys[b]}`,
        used: (held) => serves(a, held) && serves(b, held),
      })),
    },
  );
}
