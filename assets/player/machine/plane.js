// The machine as one grid, or as labelled small multiples.

import { blankCanvas } from "schedscope/canvas.js";
import { element } from "schedscope/dom.js";
import { count } from "schedscope/format.js";
import { drawTerminals } from "schedscope/machine/beams.js";
import { jobLabel } from "schedscope/machine/labels.js";
import { layOut, nodeIn } from "schedscope/machine/layout.js";
import { FREE, OUT_OF_SERVICE } from "schedscope/machine/nodes.js";
import { drawIoNodes } from "schedscope/machine/storage.js";
import { coats } from "schedscope/marks.js";
import { css, hatch, mix } from "schedscope/palette.js";
import { DOWN } from "schedscope/replay.js";

/** @typedef {import("schedscope/lane.js").Lane} Lane */
/** @typedef {import("schedscope/scenes/machine.js").Occupancy} Occupancy */
/** @typedef {import("schedscope/machine/layout.js").Panel} Panel */
/** @typedef {{value: number, panel: Panel, column: number, row: number, columns: number, rows: number}} Patch */

export class Plane {
  mostWires = Infinity;
  /** @type {Patch[]} */ #blocks = [];
  /** @type {import("schedscope/palette.js").Theme | null} */ #theme = null;
  #floor = element("canvas");
  #wires = element("canvas");

  /** @param {number[]} sides @param {string} topology @param {typeof layOut} arrange */
  constructor(sides, topology, arrange = layOut) {
    this.sides = sides;
    this.topology = topology;
    this.arrange = arrange;
    this.layout = arrange(sides, 100, 100);
  }

  get note() {
    const { folded, across, panels } = this.layout;
    if (folded) return across > 1 ? `A cell stands for ${count(across)} nodes` : "";
    if (panels.length > 1) return "Each panel is one slice; ∗ marks its axes";
    return this.topology === "torus" ? "Edges wrap around" : "";
  }

  get cell() {
    return this.layout.cell;
  }

  /** @param {number} node */
  centre(node) {
    return this.layout.centre(node);
  }

  /** @param {number} x @param {number} y */
  nodeAt(x, y) {
    return nodeIn(this.layout, x, y);
  }

  /** Cover the nodes whose value is not `none` with few rectangles. @param {ArrayLike<number>} values @param {number} none */
  #patches(values, none) {
    const { panels, columns, rows, across, down } = this.layout;
    /** @type {Patch[]} */
    const found = [];
    for (const panel of panels) {
      /** @type {Patch[]} the latest patch that starts in each column */
      const above = [];
      for (let row = 0; row < rows; row++) {
        const first = panel.first + row * down;
        for (let column = 0, end = 1; column < columns; column = end++) {
          const value = values[first + column * across] ?? none;
          if (value === none) continue;
          while (end < columns && values[first + end * across] === value) end++;
          const last = above[column];
          if (
            last?.value === value &&
            last.columns === end - column &&
            last.row + last.rows === row
          )
            last.rows++;
          else
            found.push(
              (above[column] = { value, panel, column, row, columns: end - column, rows: 1 }),
            );
        }
      }
    }
    return found;
  }

  /** @param {Patch} patch @returns {[number, number, number, number]} */
  #box({ panel, column, row, columns, rows }) {
    const { cell } = this.layout;
    return [panel.left + column * cell, panel.top + row * cell, columns * cell, rows * cell];
  }

  /**
   * Draw the border of some patches as thin rectangles, which is far cheaper than a stroked path.
   * A patch that wraps around stays open at the edge.
   * @param {CanvasRenderingContext2D} context @param {Patch[]} patches @param {ArrayLike<number>} values @param {number} weight
   */
  #outline(context, patches, values, weight) {
    const { cell, columns, rows, across, down, folded } = this.layout;
    const wraps = this.topology === "torus" && !folded;
    const half = Math.floor(weight / 2);
    for (const patch of patches) {
      const { value, panel, column, row } = patch;
      const differs = (/** @type {number} */ c, /** @type {number} */ r) => {
        const outside = c < 0 || c >= columns ? columns : r < 0 || r >= rows ? rows : 0;
        if (outside && !(wraps && outside > 2)) return true;
        return (
          values[panel.first + ((c + columns) % columns) * across + ((r + rows) % rows) * down] !==
          value
        );
      };
      const [left, top] = this.#box(patch);
      for (const [beyond, offset] of [
        [row - 1, 0],
        [row + patch.rows, patch.rows],
      ]) {
        forRuns(
          patch.columns,
          (at) => differs(column + at, beyond),
          (from, length) =>
            context.fillRect(
              left + from * cell - half,
              top + offset * cell - half,
              length * cell + weight,
              weight,
            ),
        );
      }
      for (const [beyond, offset] of [
        [column - 1, 0],
        [column + patch.columns, patch.columns],
      ]) {
        forRuns(
          patch.rows,
          (at) => differs(beyond, row + at),
          (from, length) =>
            context.fillRect(
              left + offset * cell - half,
              top + from * cell - half,
              weight,
              length * cell + weight,
            ),
        );
      }
    }
  }

  /** @param {CanvasRenderingContext2D} context @param {Lane} lane @param {Occupancy} nodes */
  draw(
    context,
    lane,
    { owner, reserved, marked, anyMarked, terminals },
    { width, height } = lane.size,
  ) {
    const { theme } = lane.player;
    if (width !== this.layout.width || height !== this.layout.height || theme !== this.#theme) {
      this.layout = this.arrange(this.sides, width, height);
      this.#paintFixtures((this.#theme = theme));
    }
    const { cell } = this.layout;
    context.drawImage(this.#floor, 0, 0, width, height);
    const taken = this.#patches(owner, FREE);
    const blocks = (this.#blocks = taken.filter(({ value }) => value >= 0));
    for (const block of blocks) {
      context.fillStyle = lane.fill(block.value);
      context.fillRect(...this.#box(block));
    }
    if (cell >= 9) context.drawImage(this.#wires, 0, 0, width, height);
    const down = taken.filter(({ value }) => value === OUT_OF_SERVICE);
    for (const coat of down.length ? coats(context, DOWN, theme) : []) {
      context.fillStyle = coat;
      for (const patch of down) context.fillRect(...this.#box(patch));
    }
    context.fillStyle = css(theme.surface);
    // Where a cell stands for several nodes, a thousand outlines would hide more than they show.
    const pooled = this.layout.folded && this.layout.across > 1;
    if (cell >= 3 && !pooled)
      this.#outline(context, taken, owner, cell >= 24 ? 4 : cell >= 9 ? 2 : 1);

    const reservation = this.#patches(reserved, 0);
    const ink = mix(theme.ink, theme.surface, 0.25);
    context.fillStyle = hatch(context, ink);
    context.globalAlpha = 0.55;
    for (const patch of reservation) context.fillRect(...this.#box(patch));
    context.globalAlpha = 1;
    context.fillStyle = css(ink);
    this.#outline(context, reservation, reserved, 1);

    const slender = this.layout.folded && this.layout.panels.length > 1 && cell < 5;
    const heavy = cell >= 9 ? 3 : slender ? 1 : 2;
    context.fillStyle = css(theme.gap);
    if (anyMarked) this.#outline(context, this.#patches(marked, 0), marked, heavy);
    context.fillStyle = css(theme.ink);
    this.#outline(
      context,
      blocks.filter((block) => block.value === lane.selected),
      owner,
      heavy,
    );
    drawTerminals(context, theme, this, terminals);
  }

  /** @param {CanvasRenderingContext2D} context @param {number[]} sites @param {Occupancy} nodes */
  markIo(context, sites, { io }) {
    drawIoNodes(context, sites, io, this);
  }

  /**
   * A wire that leaves its panel's edge is a stub at each end; one between panels is a dot at each.
   * @param {CanvasRenderingContext2D} context @param {import("schedscope/machine/traffic.js").Wire[]} wires
   */
  wires(context, wires) {
    const { cell, down, folded } = this.layout;
    const weight = cell >= 24 ? 3 : cell >= 9 ? 2 : 1;
    const [half, dot] = [weight / 2, Math.max(1, cell / 3.5)];
    for (const { from, to, stride } of wires) {
      const [[x, y], [toX, toY]] = [this.centre(from), this.centre(to)];
      if (folded || stride === this.layout.across) {
        context.fillRect(x, y - half, cell / 2, weight);
        context.fillRect(toX - cell / 2, toY - half, cell / 2, weight);
      } else if (stride === down) {
        context.fillRect(x - half, y, weight, cell / 2);
        context.fillRect(toX - half, toY - cell / 2, weight, cell / 2);
      } else {
        context.fillRect(x - dot / 2, y - dot / 2, dot, dot);
        context.fillRect(toX - dot / 2, toY - dot / 2, dot, dot);
      }
    }
  }

  /** Name each job on its largest patch. @param {CanvasRenderingContext2D} context @param {Lane} lane */
  label(context, lane) {
    /** @type {Map<number, Patch>} */
    const largest = new Map();
    for (const block of this.#blocks) {
      const other = largest.get(block.value);
      if (!other || block.columns * block.rows > other.columns * other.rows)
        largest.set(block.value, block);
    }
    for (const [job, block] of largest) {
      const [left, top, width, height] = this.#box(block);
      jobLabel(context, lane, job, left + width / 2, top + height / 2, width, height);
    }
  }

  /** What does not change from step to step: free cells and titles below, wires above. @param {import("schedscope/palette.js").Theme} theme */
  #paintFixtures(theme) {
    const { width, height, panels, columns, rows, across, down, cell, total, folded } = this.layout;
    const [floor, wires] = [this.#floor, this.#wires].map((canvas) =>
      blankCanvas(canvas, width, height),
    );
    floor.font = `10.5px ${theme.font}`;
    wires.fillStyle = `rgba(120, 128, 145, ${cell < 16 ? 0.16 : 0.28})`;
    const stub = this.topology === "torus" ? cell / 2 + Math.min(7, cell / 2) : 0;
    const wired = this.topology !== "flat" && cell >= 9;
    for (const { left, top, first, title } of panels) {
      floor.fillStyle = css(theme.muted);
      floor.fillText(title, left, top - 4, columns * cell + 10);
      floor.fillStyle = css(theme.free);
      for (let row = 0; row < rows; row++) {
        const length = folded
          ? Math.min(columns, Math.ceil((total - first - row * down) / across))
          : columns;
        if (length < 1) break;
        const middle = top + (row + 0.5) * cell;
        floor.fillRect(left, top + row * cell, length * cell, cell);
        const beyond = folded ? cell / 2 : columns > 2 && panels.length === 1 ? stub : 0;
        if (wired)
          wires.fillRect(
            left + cell / 2 - beyond,
            middle - 0.5,
            (length - 1) * cell + 2 * beyond,
            1,
          );
        for (let column = 0; column < length && cell >= 9; column++) {
          wires.beginPath();
          wires.arc(left + (column + 0.5) * cell, middle, Math.max(1.2, cell / 13), 0, 7);
          wires.fill();
        }
      }
      const beyond = rows > 2 && panels.length === 1 ? stub : 0;
      for (let column = 0; column < columns && wired && !folded; column++) {
        wires.fillRect(
          left + (column + 0.5) * cell - 0.5,
          top + cell / 2 - beyond,
          1,
          (rows - 1) * cell + 2 * beyond,
        );
      }
    }
  }
}

/** Call `use` for each run of indices below `length` that pass a test.
 * @param {number} length @param {(index: number) => boolean} test @param {(from: number, length: number) => void} use */
function forRuns(length, test, use) {
  for (let from = 0, end = 1; from < length; from = end++) {
    if (!test(from)) continue;
    while (end < length && test(end)) end++;
    use(from, end - from);
  }
}
