// A pod: each cube is a tile of its four layers, and hangs on the optical switches or in a block.

import { stroke, write } from "schedscope/canvas.js";
import { plural } from "schedscope/format.js";
import { jobLabel } from "schedscope/machine/labels.js";
import { neighbours } from "schedscope/machine/logical.js";
import { FREE, OUT_OF_SERVICE } from "schedscope/machine/nodes.js";
import { DOWN_FILL } from "schedscope/marks.js";
import { LABEL_INK, css, hatch, mix } from "schedscope/palette.js";

/** @typedef {import("schedscope/lane.js").Lane} Lane */
/** @typedef {import("schedscope/scenes/machine.js").Occupancy} Occupancy */

const [SIDE, CUBE] = [4, 64]; // as in engine/batch/topology/pod.py
const TILE = 2 * SIDE + 0.4; // in cells, with a seam between the layers
const [PADDING, SWITCHES] = [8, 22];

/** A chip's column and row in its tile. @param {number} chip */
const placeOf = (chip) =>
  [0, 1].map((axis) => ((chip >> (2 * axis)) & 3) + ((chip >> (4 + axis)) & 1) * (TILE - SIDE));
const PLACES = Array.from({ length: CUBE }, (_, chip) => placeOf(chip));

export class Pod {
  cell = 1;
  #grid = { left: 0, top: 0, columns: 1, across: 1, down: 1, above: 0 };

  /** @param {number} chips @param {boolean} switched */
  constructor(chips, switched) {
    this.cubes = chips / CUBE;
    this.switched = switched;
    this.note = "A tile is a cube: its 4 layers";
  }

  /** Rows of a power of two keep fixed blocks together. @param {number} width @param {number} height */
  #layOut(width, height) {
    const margin = this.switched ? SWITCHES : 0;
    this.cell = 0;
    for (let most = 1; most < 2 * this.cubes; most *= 2) {
      const columns = Math.min(most, this.cubes);
      const rows = Math.ceil(this.cubes / columns);
      const [room, tall] = [(width - 2 * PADDING - margin) / columns, (height - PADDING) / rows];
      const above = Math.min(18, tall * 0.3);
      const cell = Math.min(24, (room * 0.88) / TILE, (tall - above) / TILE);
      if (cell <= this.cell) continue;
      const [across, down] = [(cell * TILE) / 0.88, cell * TILE + above];
      const left = (width + margin - columns * across) / 2 + across * 0.06;
      this.cell = cell;
      this.#grid = { left, top: (height - rows * down) / 2 + above, columns, across, down, above };
    }
  }

  /** @param {number} cube */
  #corner(cube) {
    const { left, top, columns, across, down } = this.#grid;
    return [left + (cube % columns) * across, top + Math.floor(cube / columns) * down];
  }

  /** @param {number} chip @returns {[number, number]} */
  centre(chip) {
    const [[x, y], [column, row]] = [this.#corner(Math.floor(chip / CUBE)), PLACES[chip % CUBE]];
    return [x + (column + 0.5) * this.cell, y + (row + 0.5) * this.cell];
  }

  /** @param {number} x @param {number} y */
  nodeAt(x, y) {
    const { left, top, columns, across, down } = this.#grid;
    const cube = Math.floor((y - top) / down) * columns + Math.floor((x - left) / across);
    for (
      let chip = cube * CUBE;
      0 <= cube && cube < this.cubes && chip < (cube + 1) * CUBE;
      chip++
    ) {
      const [atX, atY] = this.centre(chip);
      if (Math.max(Math.abs(atX - x), Math.abs(atY - y)) <= 0.7 * this.cell) return chip;
    }
    return -1;
  }

  /** @param {CanvasRenderingContext2D} context @param {Lane} lane @param {Occupancy} nodes */
  draw(context, lane, { owner, reserved, marked }, { width, height } = lane.size) {
    const { theme } = lane.player;
    this.#layOut(width, height);
    const { cell } = this;
    const stripes = hatch(context, mix(theme.ink, theme.surface, 0.25));
    const fill = (/** @type {number} */ job) =>
      job === FREE ? css(theme.free) : job === OUT_OF_SERVICE ? css(DOWN_FILL) : lane.fill(job);
    if (this.switched) this.#drawSwitches(context, lane, owner);
    for (let cube = 0; cube < this.cubes; cube++) {
      const [x, y] = this.#corner(cube);
      /** @param {ArrayLike<number>} values @param {(value: number) => string | CanvasPattern | null} coat */
      const paint = (values, coat) => {
        // A layer that is all alike is one square, and otherwise each chip is.
        for (let chip = 0, side = 1; chip < CUBE; chip += side * side) {
          const first = cube * CUBE + chip;
          side = chip % SIDE ** 2 ? 1 : SIDE;
          for (let other = 1; other < side * side; other++)
            if (values[first + other] !== values[first]) side = 1;
          const style = coat(values[first]);
          if (!style) continue;
          context.fillStyle = style;
          const [left, top] = [x + PLACES[chip][0] * cell, y + PLACES[chip][1] * cell];
          const [from, to] = [Math.round(left), Math.round(top)];
          context.fillRect(
            from,
            to,
            Math.round(left + side * cell) - from,
            Math.round(top + side * cell) - to,
          );
        }
      };
      paint(owner, fill);
      context.globalAlpha = 0.45;
      paint(reserved, (value) => (value ? stripes : null));
      context.globalAlpha = 1;
      const own = owner.subarray(cube * CUBE, (cube + 1) * CUBE);
      const frame = new Path2D();
      frame.rect(x - 1, y - 1, TILE * cell + 2, TILE * cell + 2);
      if (own.includes(OUT_OF_SERVICE))
        stroke(context, theme.worse, 1.5, { path: frame, dash: [4, 2] });
      if (marked.subarray(cube * CUBE, (cube + 1) * CUBE).includes(1))
        stroke(context, theme.gap, 2.5, { path: frame });
      if (lane.selected >= 0 && own.includes(lane.selected)) {
        const whole = own.every((job) => job === lane.selected);
        stroke(context, theme.ink, 1.5, { path: whole ? frame : this.#box(x, y, own, lane) });
      }
      const size = Math.min(10, this.#grid.above * 0.7);
      if (size >= 7 && TILE * cell >= 22)
        write(context, theme, String(cube), x, y - size * 0.6, { size, align: "left" });
    }
  }

  /** Round the selected job's chips in each layer. @param {number} x @param {number} y @param {Int32Array} own @param {Lane} lane */
  #box(x, y, own, { selected }) {
    const [path, { cell }] = [new Path2D(), this];
    for (let layer = 0; layer < CUBE; layer += SIDE ** 2) {
      const chips = own.subarray(layer, layer + SIDE ** 2);
      if (!chips.includes(selected)) continue;
      const [left, top] = PLACES[layer + chips.indexOf(selected)];
      const [right, bottom] = PLACES[layer + chips.lastIndexOf(selected)];
      const [columns, rows] = [right - left + 1, bottom - top + 1];
      path.rect(x + left * cell, y + top * cell, columns * cell, rows * cell);
    }
    return path;
  }

  /** A fibre along each row, lit where a slice's cube is joined to it. @param {CanvasRenderingContext2D} context @param {Lane} lane @param {Int32Array} owner */
  #drawSwitches(context, lane, owner) {
    const { theme } = lane.player;
    const { left, top, columns, down, above } = this.#grid;
    const [bar, tall] = [left - SWITCHES, Math.ceil(this.cubes / columns) * down];
    const alone = lane.selected >= 0 && owner.includes(lane.selected);
    for (const lit of [false, true]) {
      context.fillStyle = css(lit ? theme.optical : theme.line);
      for (let cube = 0; cube < this.cubes; cube++) {
        const job = owner[cube * CUBE];
        const joined = job >= 0 && lane.value("vertices", job) >= CUBE;
        if (lit && !(joined && (!alone || job === lane.selected))) continue;
        const [x, y] = this.#corner(cube);
        const port = x + TILE * this.cell * 0.75;
        context.fillRect(bar, y - above * 0.8, port - bar, 1);
        context.fillRect(port - 1, y - above * 0.8, 2, above * 0.8);
      }
    }
    context.fillRect(bar, top - above, 15, tall);
    context.save();
    context.translate(bar + 8, top - above + tall / 2);
    context.rotate(-Math.PI / 2);
    if (tall > 90)
      write(context, theme, "Optical switches", 0, 0, {
        colour: theme.surface,
        size: 10.5,
        weight: 650,
      });
    context.restore();
  }

  /** Name a job on each whole cube that it has, or on its box's first layer. @param {CanvasRenderingContext2D} context @param {Lane} lane @param {Occupancy} nodes */
  label(context, lane, { owner }) {
    const named = new Set([FREE, OUT_OF_SERVICE]);
    for (let chip = 0; chip < owner.length; chip++) {
      const job = owner[chip];
      if (named.has(job)) continue;
      const whole = lane.value("vertices", job) >= CUBE;
      const [columns, rows] = whole
        ? [TILE, TILE]
        : lane.value("shape", job).split("x").map(Number);
      const [[x, y], { cell }] = [this.centre(chip), this];
      const middle = [x + ((columns - 1) * cell) / 2, y + ((rows - 1) * cell) / 2];
      jobLabel(context, lane, job, middle[0], middle[1], columns * cell, Math.min(rows * cell, 27));
      if (whole) chip += CUBE - 1;
      else named.add(job);
    }
  }

  /** Number a job's cubes, as its logical grid does. @param {CanvasRenderingContext2D} context @param {Lane} lane @param {number[]} firsts a chip of each */
  number(context, lane, firsts) {
    const side = TILE * this.cell;
    const style = { colour: LABEL_INK, size: Math.min(13, side / 2), weight: 650 };
    for (const chip of side >= 14 ? firsts : []) {
      const [x, y] = this.#corner(chip / CUBE);
      write(context, lane.player.theme, String(chip / CUBE), x + side / 2, y + side / 2, style);
    }
  }

  /** The legend. @param {Occupancy} nodes */
  keys({ owner }) {
    let [whole, broken] = [0, 0];
    for (let first = 0; first < owner.length; first += CUBE) {
      const own = owner.subarray(first, first + CUBE);
      whole += Number(own.every((job) => job === FREE));
      broken += Number(own.includes(OUT_OF_SERVICE));
    }
    return [
      ["free", `${plural(whole, "whole cube")} free`],
      ["broken", broken ? `${plural(broken, "cube")} with chips down` : ""],
    ];
  }

  /**
   * The torus of a job that has several cubes. They fill it in order of their numbers.
   * @param {Lane} lane @param {number} job @param {Occupancy} nodes
   * @returns {import("schedscope/machine/logical.js").LogicalGrid | null}
   */
  gridOf(lane, job, { owner }) {
    if (lane.value("vertices", job) <= CUBE) return null;
    /** @type {number[]} */
    const shape = lane
      .value("shape", job)
      .split("x")
      .map((/** @type {string} */ side) => Number(side) / SIDE);
    const cubes = [...Array(this.cubes).keys()].filter((cube) => owner[cube * CUBE] === job);
    const nodes = cubes.map((cube) => cube * CUBE);
    const links = neighbours(
      shape,
      shape.map((side) => side > 2),
      nodes,
    ).map((link) => ({ ...link, optical: this.switched }));
    return {
      shape,
      nodes,
      links,
      names: cubes.map(String),
      about: `A torus of ${shape.join("×")} cubes`,
      note: "Numbers are cubes",
    };
  }
}
