// Three ways to draw optical links: one by one, as bundles, and as the terminals in use.

import { stroke, write } from "schedscope/canvas.js";
import { clamp } from "schedscope/dom.js";
import { count } from "schedscope/format.js";
import { css, faded } from "schedscope/palette.js";

/** @typedef {import("schedscope/palette.js").Theme} Theme */
/** @typedef {{centre: (node: number) => [number, number], cell: number}} Drawing */
/** @typedef {{line: number[], links: number}} Bundle */

const MOST_NUMBERED = 8;

/** The control point of an arc, which bows upwards. @param {number[]} line x, y, x, y @returns {[number, number]} */
function bow([x, y, toX, toY]) {
  const [dx, dy] = [toX - x, toY - y];
  const bend = Math.sign(dx || 1) * Math.min(0.3, 46 / (Math.hypot(dx, dy) + 1));
  return [x + dx / 2 + dy * bend, y + dy / 2 - dx * bend];
}

/** @param {number[]} line */
export function arc(line) {
  const path = new Path2D();
  path.moveTo(line[0], line[1]);
  path.quadraticCurveTo(...bow(line), line[2], line[3]);
  return path;
}

/** @param {CanvasRenderingContext2D} context @param {number} x @param {number} y @param {number} radius */
function disc(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 7);
  context.fill();
}

/** @param {number[]} ends a, b, a, b, ... @param {Drawing} drawing */
export const linesOf = (ends, drawing) =>
  Array.from({ length: ends.length / 2 }, (_, link) =>
    [ends[2 * link], ends[2 * link + 1]].flatMap((node) => drawing.centre(node)),
  );

/**
 * @param {CanvasRenderingContext2D} context @param {Theme} theme @param {number[][]} lines
 * @param {{cell: number, bold: boolean, dashed?: boolean, progress?: number}} how
 * `progress` runs from 0, pointing away, to 1, on target
 */
export function drawArcs(context, theme, lines, { cell, bold, dashed = false, progress = 1 }) {
  const [cos, sin] = [Math.cos(1 - progress), Math.sin(1 - progress)];
  const swung = lines.map(([x, y, toX, toY]) => [
    x,
    y,
    x + ((toX - x) * cos - (toY - y) * sin) * progress,
    y + ((toX - x) * sin + (toY - y) * cos) * progress,
  ]);
  const arcs = swung.map(arc);
  if (bold) for (const path of arcs) stroke(context, "#ffffffb0", 3.6, { path });
  // A line of one pixel takes the browser's quickest path.
  const [width, dash] = [bold ? 1.8 : 1 / devicePixelRatio, dashed ? [5, 5] : []];
  for (const path of arcs) stroke(context, theme.optical, width, { path, dash });
  const radius = clamp(cell / 5, 1.5, 4.5);
  context.fillStyle = css(theme.optical);
  for (const [x, y, toX, toY] of bold ? swung : []) {
    disc(context, x, y, radius);
    disc(context, toX, toY, radius * 0.6);
  }
}

/** @param {number[][]} points */
export const mean = (points) =>
  points[0].map((_, part) => points.reduce((sum, point) => sum + point[part], 0) / points.length);

/** The links between each two groups. @param {number[]} ends @param {(node: number) => string} groupOf */
function between(ends, groupOf) {
  /** @type {Map<string, number[]>} */
  const found = new Map();
  for (let index = 0; index < ends.length; index += 2) {
    const pair = ends.slice(index, index + 2).sort((a, b) => groupOf(a).localeCompare(groupOf(b)));
    const key = String(pair.map(groupOf));
    if (!found.get(key)?.push(...pair)) found.set(key, pair);
  }
  return [...found.values()];
}

/** One job's links between each two of its pieces, along one of middling length.
 * @param {number[]} ends @param {Drawing} drawing @param {(node: number) => string} pieceOf @returns {Bundle[]} */
export function byPiece(ends, drawing, pieceOf) {
  const length = (/** @type {number[]} */ [x, y, toX, toY]) => Math.hypot(toX - x, toY - y);
  return between(ends, pieceOf).map((own) => ({
    line: linesOf(own, drawing).sort((a, b) => length(a) - length(b))[own.length >> 2],
    links: own.length / 2,
  }));
}

/** The links between each two regions of the picture, from middle to middle.
 * @param {number[]} ends @param {Drawing} drawing @returns {Bundle[]} */
export function byRegion(ends, drawing) {
  const nodes = [...new Set(ends)];
  const points = nodes.map((node) => drawing.centre(node));
  const [[left, width], [top, height]] = [0, 1].map((axis) => {
    const sorted = points.map((point) => point[axis]).sort((a, b) => a - b);
    return [sorted[0], sorted[sorted.length - 1] - sorted[0] + 1];
  });
  const columns = clamp(Math.round((1.5 * width) / height), 2, 4);
  const regionOf = (/** @type {number[]} */ [x, y]) =>
    `${Math.floor((columns * (x - left)) / width)} ${Math.floor((2 * (y - top)) / height)}`;
  const region = new Map(nodes.map((node, index) => [node, regionOf(points[index])]));
  return between(ends, (node) => region.get(node) ?? "").map((own) => ({
    line: own
      .slice(0, 2)
      .flatMap((node) =>
        mean(points.filter((_, index) => region.get(nodes[index]) === region.get(node))),
      ),
    links: own.length / 2,
  }));
}

/**
 * The thickest say how many links they hold. One that stays in its region is only that number.
 * @param {CanvasRenderingContext2D} context @param {Theme} theme @param {Bundle[]} bundles
 * @param {boolean} dashed
 */
export function drawBundles(context, theme, bundles, dashed) {
  bundles.sort((a, b) => b.links - a.links);
  const most = Math.max(10, bundles[0].links);
  const stays = (/** @type {Bundle} */ { line }) => line[0] === line[2] && line[1] === line[3];
  const crossing = bundles.filter((each) => !stays(each));
  const thickest = crossing.filter(({ links }) => links > 1).slice(0, MOST_NUMBERED);
  for (const bundle of crossing.toReversed()) {
    const [path, width] = [arc(bundle.line), 0.7 + (3.5 * bundle.links) / most];
    const minor = crossing.length > MOST_NUMBERED && !thickest.includes(bundle);
    if (!minor) stroke(context, faded(theme.surface, 0.8), width + 2, { path });
    const colour = faded(theme.optical, minor ? 0.35 : 1);
    stroke(context, colour, width, { path, dash: dashed ? [5, 9] : [] });
  }
  /** @type {number[][]} */
  const taken = [];
  const clear = (/** @type {number[]} */ [x, y]) =>
    taken.every((other) => Math.abs(other[0] - x) > 22 || Math.abs(other[1] - y) > 14);
  for (const { line, links } of [...bundles.filter(stays), ...thickest]) {
    const control = bow(line);
    const place = [0.5, 0.35, 0.65, 0.2, 0.8]
      .map((t) =>
        [0, 1].map(
          (i) => (1 - t) ** 2 * line[i] + 2 * t * (1 - t) * control[i] + t ** 2 * line[i + 2],
        ),
      )
      .find(clear);
    if (!place) continue;
    taken.push(place);
    badge(
      context,
      count(links),
      place[0],
      place[1],
      theme,
      stays({ line, links }) ? theme.ink : theme.optical,
    );
  }
}

/**
 * @param {CanvasRenderingContext2D} context @param {string} words @param {number} x @param {number} y
 * @param {Theme} theme @param {number} colour
 */
export function badge(context, words, x, y, theme, colour) {
  const width = 7 + 6 * words.length;
  context.fillStyle = css(colour);
  context.beginPath();
  context.roundRect(x - width / 2, y - 6.5, width, 13, 6.5);
  context.fill();
  write(context, theme, words, x, y + 0.5, { colour: theme.surface, size: 10, weight: 700 });
}

/** A dot's radius, in cells. Its area follows the share of the node's terminals in use. @param {number} share */
export const terminalRadius = (share) => 0.42 * Math.sqrt(share);

/**
 * @param {CanvasRenderingContext2D} context @param {Theme} theme @param {Drawing} drawing
 * @param {Iterable<[number, number]>} inUse each a node, and the share of its terminals
 */
export function drawTerminals(context, theme, drawing, inUse) {
  context.fillStyle = css(theme.optical);
  for (const [node, share] of inUse)
    disc(context, ...drawing.centre(node), Math.max(1, drawing.cell * terminalRadius(share)));
}
