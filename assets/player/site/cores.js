// Each node with its CPUs, its memory and its GPUs in the colours of the jobs that hold them.

import { contains, setType, stroke } from "schedscope/canvas.js";
import { jobLabel } from "schedscope/machine/labels.js";
import { FREE } from "schedscope/machine/nodes.js";
import { css, dots, mix } from "schedscope/palette.js";

/** @typedef {import("schedscope/site/floor.js").Box} Box */
/** @typedef {import("schedscope/site/nodes.js").Nodes} Nodes */
/** @typedef {import("schedscope/lane.js").Lane} Lane */
/** @typedef {{cpus: Box, memory: Box, gpus: Box, columns: number, rows: number}} Parts of a tile */

/** The height of a tile's name, or 0 if it has no room for one. @param {Box} tile */
export const nameRoom = ([, , width, height]) =>
  width < 40 || height < 42 ? 0 : width >= 80 && height >= 80 ? 19 : 13;

/** @type {Map<string, number>} */
const grids = new Map();

/** The columns that make cells squarest, and if possible leave no row short. @param {number} cpus @param {Box} box */
function columnsFor(cpus, [, , width, height]) {
  const key = `${cpus} ${width} ${height}`;
  if (!grids.has(key)) {
    const cost = (/** @type {number} */ columns) =>
      Math.abs(Math.log(width / columns / (height / Math.ceil(cpus / columns)))) +
      (cpus % columns ? 0.9 : 0);
    const choices = Array.from({ length: cpus }, (_, index) => index + 1);
    grids.set(
      key,
      choices.reduce((best, each) => (cost(each) < cost(best) ? each : best)),
    );
  }
  return grids.get(key) ?? 1;
}

/** @param {Box} tile @param {Nodes} nodes @param {number} node @returns {Parts} */
function partsOf(tile, { has }, node) {
  const [x, y, across, down] = tile;
  const name = nameRoom(tile);
  const [pad, gap] = name > 13 ? [5, 4] : name ? [3, 2] : [0, down >= 16 ? 1 : 0];
  const label = name > 13 ? 27 : name && down >= 66 ? 10 : 0;
  const [left, width, bar] = [x + pad, across - 2 * pad, Math.min(14, Math.round(down / 11))];
  let bottom = y + down - pad;
  /** @param {number} amount @returns {Box} */
  const strip = (amount) => {
    if (!amount) return [left, bottom, 0, 0];
    bottom -= bar + gap;
    return [left + label, bottom + gap, width - label, bar];
  };
  const [gpus, memory] = [strip(has.gpus[node]), strip(has.memory[node])];
  /** @type {Box} */
  const cpus = [left, y + name, width, bottom - y - name];
  const columns = columnsFor(has.cpus[node], cpus);
  return { cpus, memory, gpus, columns, rows: Math.ceil(has.cpus[node] / columns) };
}

/** At most three boxes that cover a node's CPUs `lo <= cpu < hi`. @param {Parts} parts @param {number} lo @param {number} hi */
function boxesOf({ cpus: [left, top, width, height], columns, rows }, lo, hi) {
  const x = (/** @type {number} */ column) => Math.round(left + (column * width) / columns);
  const y = (/** @type {number} */ row) => Math.round(top + (row * height) / rows);
  /** @type {Box[]} */
  const boxes = [];
  while (lo < hi) {
    const [row, column] = [Math.floor(lo / columns), lo % columns];
    const across = Math.min(columns - column, hi - lo);
    const down = across === columns ? Math.floor((hi - lo) / columns) : 1;
    boxes.push([x(column), y(row), x(column + across) - x(column), y(row + down) - y(row)]);
    lo += across * down;
  }
  return boxes;
}

export class Cores {
  /** @type {{job: number, node: number, box: Box, named: boolean}[]} what jobs hold, as last drawn */
  #pieces = [];

  /** @param {Nodes} nodes @param {import("schedscope/site/floor.js").Floor} floor */
  constructor(nodes, floor) {
    this.floor = floor;
    this.parts = floor.tiles.map((tile, node) => partsOf(tile, nodes, node));
  }

  /** The job drawn at a point, or -1. @param {number} x @param {number} y */
  jobAt(x, y) {
    return this.#pieces.find(({ box }) => contains(box, x, y))?.job ?? -1;
  }

  /** Where a node's state is painted, beneath any jobs. @param {number} node */
  ground(node) {
    return this.parts[node].cpus;
  }

  /** The empty nodes. @param {CanvasRenderingContext2D} context @param {Lane} lane @param {Nodes} nodes */
  drawEmpty(context, { player: { theme } }, { has }) {
    const { tiles } = this.floor;
    const room = nameRoom(tiles[0]);
    context.fillStyle = css(mix(theme.free, theme.line, 0.5));
    this.parts.forEach((parts, node) => {
      for (const box of [...boxesOf(parts, 0, has.cpus[node]), parts.memory, parts.gpus])
        context.fillRect(...box);
    });
    const [size, words] = room > 13 ? [10, ["Mem", "GPU"]] : [8, ["M", "G"]];
    setType(context, theme, { size, align: "left" });
    for (const { cpus, memory, gpus } of this.parts) {
      [memory, gpus].forEach(([left, top, , height], index) => {
        if (left > cpus[0]) context.fillText(words[index], cpus[0], top + height / 2 + 0.5);
      });
    }
  }

  /** @param {CanvasRenderingContext2D} context @param {Lane} lane @param {Nodes} nodes */
  draw(context, lane, nodes) {
    const { theme } = lane.player;
    const cpus = this.#layOut(lane, nodes);
    const stranded = new Path2D();
    nodes.stranded.forEach((idle, node) => {
      // The last of its idle CPUs, since the lowest are given out first.
      for (let cpu = nodes.has.cpus[node] - 1; idle > 0; cpu--) {
        if (cpus[nodes.firsts[node] + cpu] !== FREE) continue;
        stranded.rect(...boxesOf(this.parts[node], cpu, cpu + 1)[0]);
        idle--;
      }
    });
    for (const coat of [css(mix(theme.gap, theme.surface, 0.82)), dots(context, theme.gap)]) {
      context.fillStyle = coat;
      context.fill(stranded);
    }
    /** @type {Map<number, Box[]>} by colour, since changing the fill costs more than filling */
    const boxes = new Map();
    for (const { job, box } of this.#pieces) {
      const colour = lane.colour(job);
      if (!boxes.get(colour)?.push(box)) boxes.set(colour, [box]);
    }
    for (const [colour, own] of boxes) {
      context.fillStyle = css(colour);
      for (const box of own) context.fillRect(box[0], box[1], box[2], box[3]);
    }
    this.#rule(context, lane, nodes);
    if (this.floor.width >= 28) {
      this.#part(context, lane, nodes, cpus);
      this.#name(context, lane);
    }
    const chosen = new Path2D();
    for (const { job, box } of this.#pieces) if (job === lane.selected) chosen.rect(...box);
    stroke(context, theme.ink, nameRoom(this.floor.tiles[0]) ? 1.5 : 1, { path: chosen });
  }

  /** Find the pieces, and return who holds each CPU. @param {Lane} lane @param {Nodes} nodes */
  #layOut(lane, nodes) {
    const { firsts, shares, has } = nodes;
    const held = new Int32Array(firsts[firsts.length - 1]).fill(FREE);
    this.#pieces = [];
    for (const { job, lo, hi } of [...lane.state.work, ...lane.state.setup]) {
      held.fill(job, lo, hi);
      for (let node = nodes.nodeOf(lo); firsts[node] < hi; node++) {
        const [from, to] = [Math.max(lo, firsts[node]), Math.min(hi, firsts[node + 1])];
        for (const box of boxesOf(this.parts[node], from - firsts[node], to - firsts[node]))
          this.#pieces.push({ job, node, box, named: true });
      }
    }
    for (const resource of /** @type {const} */ (["memory", "gpus"])) {
      const filled = new Float64Array(this.parts.length);
      for (const row of nodes.live) {
        const node = shares.node[row];
        const [left, top, width, height] = this.parts[node][resource];
        const x = () => Math.round(Math.min(1, filled[node] / has[resource][node]) * width);
        const from = x();
        filled[node] += shares[resource][row];
        if (x() > from)
          this.#pieces.push({
            job: shares.job[row],
            node,
            box: [left + from, top, x() - from, height],
            named: false,
          });
      }
    }
    return held;
  }

  /** Rule lines between the CPUs, and the GPUs, where they are large enough. @param {CanvasRenderingContext2D} context @param {Lane} lane @param {Nodes} nodes */
  #rule(context, { player: { theme } }, { has }) {
    context.fillStyle = css(theme.surface);
    this.parts.forEach(({ cpus: [left, top, width, height], gpus, columns, rows }, node) => {
      if (Math.min(width / columns, height / rows) >= 4) {
        context.globalAlpha = 0.4;
        for (let column = 1; column < columns; column++)
          context.fillRect(Math.round(left + (column * width) / columns), top, 1, height);
        for (let row = 1; row < rows; row++)
          context.fillRect(left, Math.round(top + (row * height) / rows), width, 1);
        context.globalAlpha = 1;
      }
      const each = gpus[2] / has.gpus[node];
      for (let gpu = 1; gpu < has.gpus[node] && each >= 4; gpu++)
        context.fillRect(Math.round(gpus[0] + gpu * each) - 1, gpus[1], each >= 8 ? 2 : 1, gpus[3]);
    });
  }

  /** Neighbours may have one colour, so a gap parts each job from the next. @param {CanvasRenderingContext2D} context @param {Lane} lane @param {Nodes} nodes @param {Int32Array} held */
  #part(context, { player: { theme } }, { firsts }, held) {
    context.fillStyle = css(theme.surface);
    const gap = nameRoom(this.floor.tiles[0]) > 13 ? 2 : 1;
    this.parts.forEach((parts, node) => {
      const [own, { columns }] = [held.subarray(firsts[node], firsts[node + 1]), parts];
      for (let cpu = 1; cpu < own.length && parts.cpus[3] >= 3 * parts.rows; cpu++) {
        const beside = cpu % columns > 0 && own[cpu] !== own[cpu - 1];
        const below = cpu >= columns && own[cpu] !== own[cpu - columns];
        if (!beside && !below) continue;
        const [[left, top, width, height]] = boxesOf(parts, cpu, cpu + 1);
        if (beside) context.fillRect(left + 1 - gap, top, gap, height);
        if (below) context.fillRect(left, top + 1 - gap, width, gap);
      }
    });
    for (const { box, named } of this.#pieces)
      if (!named && box[2] > 2) context.fillRect(box[0] + box[2] - 1, box[1], 1, box[3]);
  }

  /** Name each job on its largest piece of each node. @param {CanvasRenderingContext2D} context @param {Lane} lane */
  #name(context, lane) {
    /** @type {Map<string, {job: number, box: Box}>} */
    const largest = new Map();
    for (const { job, node, box, named } of this.#pieces) {
      const other = largest.get(`${job} ${node}`)?.box;
      if (named && (!other || box[2] * box[3] > other[2] * other[3]))
        largest.set(`${job} ${node}`, { job, box });
    }
    for (const {
      job,
      box: [left, top, width, height],
    } of largest.values())
      jobLabel(context, lane, job, left + width / 2, top + height / 2, width, height);
  }
}
