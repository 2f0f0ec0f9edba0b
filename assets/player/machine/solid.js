// The machine in three dimensions, turned by dragging: a block of cubes, or a 2-D torus as a ring.

import { pixelRatio, ratioFor } from "schedscope/canvas.js";
import { clamp } from "schedscope/dom.js";
import { drawTerminals, terminalRadius } from "schedscope/machine/beams.js";
import { Faces, TUBE, cubeFaces, ringFaces, ringPoint } from "schedscope/machine/faces.js";
import { jobLabel } from "schedscope/machine/labels.js";
import { FREE, OUT_OF_SERVICE } from "schedscope/machine/nodes.js";
import { Raster } from "schedscope/machine/raster.js";
import { diamondColours, diamondRadius, drawIoNodes } from "schedscope/machine/storage.js";
import { DOWN_FILL, DOWN_INK } from "schedscope/marks.js";
import { css, mix, pixel } from "schedscope/palette.js";

/** @typedef {import("schedscope/lane.js").Lane} Lane */
/** @typedef {import("schedscope/scenes/machine.js").Occupancy} Occupancy */

export class Solid {
  note = "Drag to turn";
  /** More wires than this would be a thicket. */
  mostWires = 2500;
  /** The size of a node on screen. */
  cell = 1;
  #faces = new Faces(0);
  #raster = new Raster();
  #builtFor = "";
  /** The square of the canvas that the raster covers, and its pixels for each of the canvas's. */
  #frame = { left: 0, top: 0, width: 1, height: 1, scale: 1 };
  /** @type {import("schedscope/machine/faces.js").Projection} */ #project = (x, y, z) => [x, y, z];
  /** @type {number[]} the faces of busy nodes that were drawn, farthest first */ #drawn = [];
  /** @type {Uint8Array | null} the nodes of a ring that can be seen */ #facing = null;

  /** @param {number[]} sides */
  constructor(sides) {
    this.sides = sides;
    this.isRing = sides.length === 2;
    this.usual = { yaw: 0.62, pitch: this.isRing ? 0.72 : 0.5 };
    this.yaw = this.usual.yaw;
    this.pitch = this.usual.pitch;
  }

  /** @param {number} across @param {number} down pixels dragged */
  turn(across, down) {
    this.face({ yaw: this.yaw + across / 130, pitch: this.pitch + down / 130 });
  }

  /** The angles are rounded, since links hold them. @param {{yaw?: number, pitch?: number}} angles */
  face({ yaw = this.yaw, pitch = this.pitch }) {
    this.yaw = Number(yaw.toFixed(3));
    this.pitch = Number(clamp(pitch, -1.5, 1.5).toFixed(3));
  }

  /** @param {number} width @param {number} height @param {number} scale */
  #build(width, height, scale) {
    const { sides, isRing, yaw, pitch } = this;
    if (this.#builtFor === (this.#builtFor = `${width} ${height} ${scale} ${yaw} ${pitch}`)) return;
    const [cos, sin, tiltCos, tiltSin] = [
      Math.cos(yaw),
      Math.sin(yaw),
      Math.cos(pitch),
      Math.sin(pitch),
    ];
    const middle = isRing ? [0, 0, 0] : sides.map((side) => side / 2);
    const radius = isRing ? 1 + TUBE : Math.hypot(middle[0], middle[1]);
    const reach = isRing
      ? Math.abs(tiltSin) + TUBE
      : radius * Math.abs(tiltSin) + middle[2] * tiltCos;
    const unit = Math.min((width - 16) / (2 * radius), (height - 12) / (2 * reach));
    const across = Math.min(width, Math.ceil(2 * radius * unit) + 4);
    this.#frame = { left: Math.round((width - across) / 2), top: 0, width: across, height, scale };
    this.cell = isRing ? (unit * 2 * Math.PI * TUBE) / Math.min(...sides) : unit;
    this.#project = (x, y, z) => {
      const [a, b, up] = [x - middle[0], y - middle[1], z - middle[2]];
      const away = a * sin + b * cos;
      return [
        (across / 2 + unit * (a * cos - b * sin)) * scale,
        (height / 2 - unit * (up * tiltCos + away * tiltSin)) * scale,
        up * tiltSin - away * tiltCos,
      ];
    };
    this.#faces = (isRing ? ringFaces : cubeFaces)(sides, this.#project);
    this.#facing = null;
  }

  /** @param {number[]} point in the raster @returns {[number, number]} */
  #onCanvas([x, y]) {
    const { left, top, scale } = this.#frame;
    return [left + x / scale, top + y / scale];
  }

  /** @param {number} node */
  centre(node) {
    return this.#onCanvas(this.#inRaster(node));
  }

  /** @param {number} node */
  #inRaster(node) {
    const [a, b] = this.sides;
    const [x, y, z] = [
      (node % a) + 0.5,
      (Math.floor(node / a) % b) + 0.5,
      Math.floor(node / (a * b)) + 0.5,
    ];
    if (!this.isRing) return this.#project(x, y, z);
    return this.#project(...(a >= b ? ringPoint(x / a, y / b) : ringPoint(y / b, x / a)));
  }

  /** @param {number} x @param {number} y */
  nodeAt(x, y) {
    const { left, top, scale } = this.#frame;
    const face = this.#drawn.findLast((each) =>
      this.#faces.contains(each, (x - left) * scale, (y - top) * scale),
    );
    return face === undefined ? -1 : this.#faces.node[face];
  }

  /** @param {CanvasRenderingContext2D} context @param {Lane} lane @param {Occupancy} nodes */
  draw(context, lane, nodes, size = lane.size) {
    // At rest, draw at twice the size for smooth edges.
    const wanted = lane.player.playing ? Math.min(pixelRatio(), 1.5) : Math.max(2, pixelRatio());
    const scale = ratioFor(size.width, size.height, wanted);
    this.#build(size.width, size.height, scale);
    const { left, top, width, height } = this.#frame;
    this.#raster.clear(Math.ceil(width * scale), Math.ceil(height * scale));
    this.#drawn = [];
    this.#paintJobs(lane, nodes, -1);
    if (!this.isRing) {
      this.#paintWalls(context, lane.player.theme);
      // The selected job and any marked box show through whatever hides them.
      if (lane.selected >= 0) this.#paintJobs(lane, nodes, lane.selected);
    }
    if (nodes.anyMarked) this.#paintMarked(nodes.marked, lane.player.theme.gap);
    context.drawImage(this.#raster.finish(), left, top, width, height);
    if (!this.isRing) return;
    const facing = [...nodes.terminals].filter(([node]) => this.#shows(node));
    drawTerminals(context, lane.player.theme, this, facing);
  }

  /** @param {Lane} lane @param {Occupancy} nodes @param {number} only one job, or -1 for all */
  #paintJobs(lane, { owner, reserved, io, terminals, shade: shadeOf }, only) {
    const { count, corners, node: nodeOf, cover, beside, light } = this.#faces;
    const { theme } = lane.player;
    const { isRing } = this;
    const raster = this.#raster;
    const stripe = pixel(mix(theme.ink, theme.surface, 0.4), 1);
    const gridded = this.cell >= 9;
    let [last, colour] = [NaN, 0];
    for (let face = 0; face < count; face++) {
      const node = nodeOf[face],
        job = owner[node],
        front = cover[face];
      if (
        only >= 0
          ? job !== only || (front >= 0 && owner[front] === only)
          : front >= 0 && owner[front] !== FREE
      )
        continue;
      if (job === FREE && !isRing) {
        // Free nodes are clear, so that the jobs behind them show.
        if (reserved[node] && (front < 0 || !reserved[front]))
          raster.quad(corners, 8 * face, 0, stripe);
        if (io[node] && face % 3 === 2) this.#paintIo(this.#inRaster(node), io[node], 0.8);
        continue;
      }
      const down = job === OUT_OF_SERVICE;
      if (job !== last) colour = down ? DOWN_FILL : job === FREE ? theme.free : lane.colour(job);
      last = job;
      if (shadeOf && job === lane.selected) colour = shadeOf(node);
      const shade = job === FREE ? 0.5 + light[face] / 2 : light[face];
      const hatching = down ? pixel(DOWN_INK, shade) : reserved[node] ? stripe : 0;
      raster.quad(corners, 8 * face, pixel(colour, shade), hatching, down);
      this.#drawn.push(face);
      for (let side = 0; side < 4; side++) {
        const other = beside[4 * face + side];
        const border = other < 0 || owner[other] !== job;
        if (border || (gridded && other !== node)) {
          raster.side(
            corners,
            8 * face,
            side,
            pixel(colour, shade * (border && job !== FREE ? 0.5 : 0.9)),
          );
        }
      }
      if (terminals.size && !isRing) this.#paintTerminals(face, terminals.get(node), theme.optical);
      if (io[node] && !isRing) this.#paintIo(this.#faces.middle(face), io[node], 1);
    }
  }

  /** On a face, so that nearer jobs hide them. @param {number} face @param {number | undefined} share @param {number} colour */
  #paintTerminals(face, share, colour) {
    if (!share) return;
    const middle = this.#faces.middle(face);
    const dot = this.#faces.corners
      .subarray(8 * face, 8 * face + 8)
      .map(
        (at, index) => middle[index & 1] + (at - middle[index & 1]) * 1.6 * terminalRadius(share),
      );
    this.#raster.quad(dot, 0, pixel(colour, 1), 0);
  }

  /** An I/O node is painted in turn, so that nearer jobs hide it. @param {number[]} point @param {number} state @param {number} size */
  #paintIo([x, y], state, size) {
    const { scale } = this.#frame;
    const outer = diamondRadius(this.cell * 1.15) * scale * size;
    const [fill, edge] = diamondColours(state);
    for (const [r, colour] of [
      [outer, pixel(edge, 1)],
      [outer - 1.1 * scale, pixel(fill, 1)],
    ])
      this.#raster.quad(Float32Array.of(x - r, y, x, y - r, x + r, y, x, y + r), 0, colour, 0);
  }

  /** @param {CanvasRenderingContext2D} context @param {number[]} sites @param {Occupancy} nodes */
  markIo(context, sites, { io }) {
    if (this.isRing)
      drawIoNodes(
        context,
        sites.filter((node) => this.#shows(node)),
        io,
        this,
      );
  }

  /**
   * A block's wires show through it, and one that wraps around is left as a stub at each end.
   * @param {CanvasRenderingContext2D} context @param {import("schedscope/machine/traffic.js").Wire[]} wires
   */
  wires(context, wires) {
    context.lineWidth = this.cell >= 14 ? 2 : 1;
    context.beginPath();
    for (const { from, to, stride, wraps } of wires) {
      if (this.isRing && !(this.#shows(from) && this.#shows(to))) continue;
      const [start, end] = [this.centre(from), this.centre(to)];
      context.moveTo(...start);
      if (wraps && !this.isRing) {
        const [dx, dy] = this.centre(to + stride).map((at, axis) => (at - end[axis]) / 2);
        context.lineTo(start[0] + dx, start[1] + dy);
        context.moveTo(end[0] - dx, end[1] - dy);
      }
      context.lineTo(...end);
    }
    context.stroke();
  }

  /** Whether the middle of a ring's node is in sight. @param {number} node */
  #shows(node) {
    this.#facing ??= new Uint8Array(this.sides[0] * this.sides[1]);
    // Just off the middle, which lies on the edges of its faces.
    const [x, y] = this.centre(node);
    this.#facing[node] ||= this.nodeAt(x + 0.13, y + 0.07) === node ? 1 : 2;
    return this.#facing[node] === 1;
  }

  /** @param {Uint8Array} marked @param {number} colour */
  #paintMarked(marked, colour) {
    const { count, corners, node, cover, beside } = this.#faces;
    for (let face = 0; face < count; face++) {
      if (!marked[node[face]] || marked[cover[face]]) continue;
      this.#raster.quad(corners, 8 * face, 0, pixel(colour, 1));
      for (let side = 0; side < 4; side++) {
        if (!marked[beside[4 * face + side]])
          this.#raster.side(corners, 8 * face, side, pixel(colour, 1));
      }
    }
  }

  /** The three far walls, which show the machine's extent. @param {CanvasRenderingContext2D} context @param {import("schedscope/palette.js").Theme} theme */
  #paintWalls(context, theme) {
    const { sides } = this;
    const corner = (/** @type {number[]} */ at) =>
      this.#project(at[0] * sides[0], at[1] * sides[1], at[2] * sides[2]);
    Object.assign(context, {
      fillStyle: css(theme.free),
      strokeStyle: css(mix(theme.muted, theme.surface, 0.5)),
      lineWidth: 1,
    });
    for (let axis = 0; axis < 3; axis++) {
      const far =
        corner([0, 1, 2].map((each) => Number(each === axis)))[2] < corner([0, 0, 0])[2] ? 1 : 0;
      context.beginPath();
      for (const [u, v] of [
        [0, 0],
        [1, 0],
        [1, 1],
        [0, 1],
      ]) {
        const at = [0, 1, 2].map((each) => [far, u, v][(each - axis + 3) % 3]);
        context.lineTo(...this.#onCanvas(corner(at)));
      }
      context.closePath();
      context.fill();
      context.stroke();
    }
  }

  /** Name the jobs that show enough of themselves. Finding those is too slow for play. @param {CanvasRenderingContext2D} context @param {Lane} lane @param {Occupancy} nodes */
  label(context, lane, { owner }) {
    if (lane.player.playing) return;
    const { node } = this.#faces;
    /** @type {Map<number, {x: number, y: number, faces: number}>} */
    const middles = new Map();
    for (const face of this.#drawn) {
      if (owner[node[face]] < 0 || this.#faces.cover[face] >= 0) continue;
      const sum = middles.get(owner[node[face]]) ?? { x: 0, y: 0, faces: 0 };
      const [x, y] = this.#faces.middle(face);
      sum.x += x;
      sum.y += y;
      sum.faces++;
      middles.set(owner[node[face]], sum);
    }
    for (const [job, { x, y, faces }] of [...middles]
      .sort((a, b) => b[1].faces - a[1].faces)
      .slice(0, 24)) {
      const [across, down] = this.#onCanvas([x / faces, y / faces]);
      const clear = [-11, 0, 11].every(
        (offset) => owner[this.nodeAt(across + offset, down)] === job,
      );
      if (clear) jobLabel(context, lane, job, across, down, 40, 14);
    }
  }
}
