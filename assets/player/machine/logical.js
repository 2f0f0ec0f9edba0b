// The selected job's logical grid: the machine as the job sees it, beside where it really sits.

import { setType, stroke, write } from "schedscope/canvas.js";
import { arc, badge, drawArcs, linesOf, mean } from "schedscope/machine/beams.js";
import { layOut, nodeIn, stridesOf } from "schedscope/machine/layout.js";
import { LABEL_INK, css, faded, mix } from "schedscope/palette.js";

/** @typedef {import("schedscope/lane.js").Lane} Lane */
/** @typedef {import("schedscope/machine/beams.js").Drawing} Drawing */
/** @typedef {{left: number, top: number, width: number, height: number}} Area */
/**
 * @typedef {object} LogicalGrid
 * @property {number[]} shape
 * @property {number[]} nodes the node at each place, or -1
 * @property {{from: number, to: number, optical: boolean}[]} links between places
 * @property {string[]} names of the piece of the machine that each place is in
 * @property {string} about its shape, in words
 * @property {string} note for the legend
 */

const HEADING = 30;
const SHADES = [
  [0, 0],
  [0xffffff, 0.65],
  [0, 0.25],
  [0xffffff, 0.35],
]; // what to mix in, and how much
const MOST_ARCS = 24; // links that are not between cells side by side

/** Each pair of neighbouring places. @param {number[]} shape @param {boolean[]} rings @param {number[]} nodes */
export function neighbours(shape, rings, nodes) {
  return stridesOf(shape).flatMap((stride, axis) =>
    nodes.flatMap((node, from) => {
      const last = Math.floor(from / stride) % shape[axis] === shape[axis] - 1;
      const to = from + (last ? 1 - shape[axis] : 1) * stride;
      return node < 0 || nodes[to] < 0 || (last && !rings[axis]) ? [] : [{ from, to }];
    }),
  );
}

/** A, B, ... Z, AA, ... @param {number} rank @returns {string} */
const letters = (rank) =>
  (rank < 26 ? "" : letters(Math.floor(rank / 26) - 1)) + String.fromCharCode(65 + (rank % 26));

/**
 * A box on a mesh or torus, with its stand-ins in the cells that they stand in for.
 * @param {Lane} lane @param {number} job @param {number[]} ends of its optical links
 * @returns {LogicalGrid}
 */
export function boxOf(lane, job, ends) {
  /** @type {{sides: number[], topology: string, stand_ins: Record<string, Int32Array>}} */
  const { sides, topology, stand_ins: swaps } = lane.replay.extra;
  /** @type {number[]} */
  const shape = lane.value("shape", job).split("x").map(Number);
  const [origin, segment] = [lane.value("origin", job), lane.segment(job)];
  const cellOf = new Map();
  swaps.segment.forEach(
    (own, row) => own === segment && cellOf.set(swaps.node[row], swaps.cell[row]),
  );

  const [outer, inner] = [stridesOf(sides), stridesOf(shape)];
  const nodes = Array(shape.reduce((a, b) => a * b)).fill(-1);
  for (const block of [...lane.state.work, ...lane.state.setup]) {
    for (let node = block.lo; block.job === job && node < block.hi; node++) {
      const offsets = sides.map((side, axis) => {
        const [at, first] = [cellOf.get(node) ?? node, origin].map(
          (each) => Math.floor(each / outer[axis]) % side,
        );
        return ((at - first + side) % side) * inner[axis];
      });
      nodes[offsets.reduce((a, b) => a + b)] = node;
    }
  }
  const aimed = new Set(ends.map((end, index) => `${end} ${ends[index ^ 1]}`));
  const rings = shape.map((side, axis) => topology === "torus" && side > 2 && side === sides[axis]);
  const links = neighbours(shape, rings, nodes).map(({ from, to }) => {
    return { from, to, optical: aimed.has(`${nodes[from]} ${nodes[to]}`) };
  });

  // Wires hold a piece together. The largest is A.
  const pieces = nodes.map((node, place) => (node < 0 ? [] : [place]));
  for (const { from, to, optical } of links) {
    if (optical || pieces[from] === pieces[to]) continue;
    const [small, large] = [pieces[from], pieces[to]].sort((a, b) => a.length - b.length);
    for (const place of small) (pieces[place] = large).push(place);
  }
  const names = nodes.map(() => "");
  [...new Set(pieces)]
    .sort((a, b) => b.length - a.length)
    .forEach((piece, rank) => piece.forEach((place) => (names[place] = letters(rank))));
  const grid = shape.filter((side) => side > 1).join("×");
  const about = `Its ${grid} grid, in ${new Set(names.filter(Boolean)).size} wired pieces`;
  return { shape, nodes, links, names, about, note: "A letter is a piece" };
}

/** A point near the middle of them all, and clear of some others. @param {number[][]} points @param {number[][]} taken */
function central(points, taken) {
  const middle = mean(points);
  const apart = (/** @type {number[]} */ a, /** @type {number[]} */ b) =>
    Math.hypot(a[0] - b[0], a[1] - b[1]);
  const off = (/** @type {number[]} */ point) =>
    apart(point, middle) - 4 * Math.min(48, ...taken.map((other) => apart(point, other)));
  return points.reduce((a, b) => (off(b) < off(a) ? b : a));
}

/** The parts of a picture for the machine and for the grid. @param {{width: number, height: number}} size @returns {Area[]} */
export function divide({ width, height }) {
  const beside = width > 1.5 * height;
  const [across, down] = beside
    ? [Math.round(width * 0.68), height]
    : [width, Math.round(height * 0.6)];
  const [left, top] = beside ? [across, 0] : [0, down];
  return [
    { left: 0, top: 0, width: across, height: down },
    { left, top, width: width - left, height: height - top },
  ];
}

export class LogicalView {
  layout = layOut([1], 100, 100);
  note = "";
  #corner = [0, 0];
  /** @type {Map<number, number>} node -> place */ #places;

  /** @param {Lane} lane @param {number} job @param {LogicalGrid} grid */
  constructor(lane, job, grid) {
    this.lane = lane;
    this.job = job;
    this.segment = lane.segment(job);
    this.grid = grid;
    this.#places = new Map(grid.nodes.map((node, place) => [node, place]));
    this.#places.delete(-1);
  }

  /** @param {number} place @returns {[number, number]} */
  centre(place) {
    const [x, y] = this.layout.centre(place);
    return [x + this.#corner[0], y + this.#corner[1]];
  }

  /** @param {number} x @param {number} y */
  nodeAt(x, y) {
    return this.grid.nodes[nodeIn(this.layout, x - this.#corner[0], y - this.#corner[1])] ?? -1;
  }

  /** @param {number} node */
  pieceOf = (node) => this.grid.names[this.#places.get(node) ?? -1];

  /** The job's colour, in a shade that tells a node's piece from the next. @param {number} node */
  shade = (node) => {
    const [own, name] = [this.lane.ownColour(this.job), this.pieceOf(node)];
    const [towards, share] =
      SHADES[Math.max(0, name.charCodeAt(name.length - 1) - 65) % SHADES.length];
    return mix(own, towards, share);
  };

  /**
   * The job's links where it really sits, under a letter on each node if there is room. Otherwise
   * each piece has one letter, at which its bundles meet.
   * @param {CanvasRenderingContext2D} context @param {Drawing} drawing
   * @param {import("schedscope/machine/links.js").Links} links @param {boolean} flat
   */
  drawOn(context, drawing, links, flat) {
    const { theme } = this.lane.player;
    const { cell } = drawing;
    const nodes = [...this.#places.keys()];
    if (flat && cell >= 7.5 && links.style !== "terminals") {
      links.draw(context, drawing, this.pieceOf);
      for (const node of nodes)
        this.#tile(context, drawing.centre(node), Math.min(cell, 12 + cell / 4), node);
      return;
    }
    /** @type {Record<string, [number, number][]>} */
    const pieces = {};
    for (const node of nodes) (pieces[this.pieceOf(node)] ??= []).push(drawing.centre(node));
    const middles = new Map();
    // Small pieces have the least choice, so they choose first.
    for (const [name, points] of Object.entries(pieces).sort((a, b) => a[1].length - b[1].length))
      middles.set(name, central(points, [...middles.values()].slice(-26)));
    const centre = (/** @type {number} */ node) =>
      middles.get(this.pieceOf(node)) ?? drawing.centre(node);
    links.draw(context, links.style === "bundles" ? { cell, centre } : drawing, this.pieceOf);
    for (const [name, point] of middles)
      if (name.length === 1) badge(context, name, point[0], point[1], theme, theme.ink);
  }

  /** @param {CanvasRenderingContext2D} context @param {number[]} centre @param {number} side @param {number} node */
  #tile(context, [x, y], side, node) {
    const name = this.pieceOf(node);
    context.fillStyle = css(this.shade(node));
    context.fillRect(x - side / 2, y - side / 2, side, side);
    const size = Math.min(13, side * (name.length > 1 ? 0.7 : 0.95));
    if (size >= 7)
      write(context, this.lane.player.theme, name, x, y + 0.5, {
        colour: LABEL_INK,
        size,
        weight: 650,
      });
  }

  /** Ring a node in both pictures, and show its optical links. @param {CanvasRenderingContext2D} context @param {Drawing} drawing @param {number} node */
  point(context, drawing, node) {
    const { nodes, links } = this.grid;
    const { theme } = this.lane.player;
    const place = this.#places.get(node) ?? -1;
    if (place < 0) return;
    const own = links.filter(({ from, to, optical }) => optical && [from, to].includes(place));
    const lines = linesOf(
      own.flatMap(({ from, to }) => [node, nodes[from + to - place]]),
      drawing,
    );
    drawArcs(context, { ...theme, optical: theme.ink }, lines, { cell: drawing.cell, bold: true });
    const [real, seen] = [drawing.centre(node), this.centre(place)];
    stroke(context, theme.ink, 1, { path: new Path2D(`M${real}L${seen}`), dash: [3, 3] });
    for (const [x, y] of [real, seen]) {
      context.beginPath();
      context.arc(x, y, 9, 0, 7);
      stroke(context, theme.ink, 2);
    }
  }

  /** @param {CanvasRenderingContext2D} context @param {Area} area @param {number} pointed a node, or -1 */
  draw(context, { left, top, width, height }, pointed) {
    const { lane, job } = this;
    const { theme } = lane.player;
    const { shape, nodes, links, about } = this.grid;
    context.fillStyle = css(theme.line);
    context.fillRect(left, top + 4, left ? 1 : width, left ? height - 8 : 1);
    setType(context, theme, { colour: theme.ink, weight: 650 });
    context.fillText(
      `Job ${lane.replay.idOf(job)} as it sees itself`,
      left + width / 2,
      top + 11,
      width - 8,
    );
    setType(context, theme, { size: 10.5 });
    context.fillText(about, left + width / 2, top + 25, width - 8);
    this.#corner = [left, top + HEADING];
    this.layout = layOut(shape, width, height - HEADING, lane.replay.extra.sides);
    const { cell, panels, columns, rows } = this.layout;
    context.fillStyle = css(theme.free);
    for (const panel of panels)
      context.fillRect(left + panel.left, top + HEADING + panel.top, columns * cell, rows * cell);

    const drawn = links.map(({ from, to, optical }) => {
      const line = [...this.centre(from), ...this.centre(to)];
      const near = Math.hypot(line[2] - line[0], line[3] - line[1]) < cell + 0.01;
      return { line, optical, near, own: nodes[from] === pointed || nodes[to] === pointed };
    });
    const few = drawn.filter(({ near, optical }) => optical && !near).length <= MOST_ARCS;
    this.note = this.grid.note + (few ? "" : ". Point at a cell for all its links");
    for (const { line, optical, near, own } of drawn) {
      if (!near && !own && !(few && optical)) continue;
      const path = near ? new Path2D(`M${line.slice(0, 2)}L${line.slice(2)}`) : arc(line);
      const weight = optical ? Math.min(near ? 4 : 1, cell / 4) : Math.min(1.2, cell / 8);
      stroke(context, optical ? theme.optical : faded(theme.muted, 0.8), weight, { path });
    }
    for (const [node, place] of this.#places)
      this.#tile(context, this.centre(place), Math.min(30, cell * 0.66), node);
  }
}
