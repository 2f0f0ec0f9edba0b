// I/O nodes, as diamonds: filled when the job that holds one uses it, and hollow otherwise.

import { plural } from "schedscope/format.js";
import { LABEL_INK } from "schedscope/palette.js";

/** The values of `Occupancy.io`, besides 0 for an ordinary node. */
export const [IO_IDLE, IO_IN_USE] = [1, 2];

export class IoNodes {
  /** @param {import("schedscope/lane.js").Lane} lane */
  constructor(lane) {
    this.lane = lane;
    /** @type {number[]} */
    this.sites = lane.replay.extra.io_nodes ?? [];
  }

  /** Fill `nodes.io`, and return the legend. @param {import("schedscope/scenes/machine.js").Occupancy} nodes */
  mark({ io, owner }) {
    io.fill(0);
    const jobs = new Set();
    for (const node of this.sites) {
      io[node] = IO_IDLE;
      if (owner[node] >= 0) jobs.add(owner[node]);
    }
    let used = 0;
    for (const job of jobs) {
      for (const range of this.lane.replay.value("io_used", job).match(/\S+/g) ?? []) {
        const [lo, last = lo] = range.split("-").map(Number);
        io.fill(IO_IN_USE, lo, last + 1);
        used += last + 1 - lo;
      }
    }
    if (!this.sites.length) return [];
    return [
      ["io", plural(this.sites.length, "I/O node")],
      ["io used", `${used} in use`],
    ];
  }
}

/**
 * @param {CanvasRenderingContext2D} context @param {number[]} sites @param {Uint8Array} io
 * @param {{centre: (node: number) => [number, number], cell: number}} drawing
 */
export function drawIoNodes(context, sites, io, drawing) {
  const radius = diamondRadius(drawing.cell);
  context.lineWidth = radius > 4 ? 1.5 : 1;
  for (const node of sites) {
    const [x, y] = drawing.centre(node);
    const used = io[node] === IO_IN_USE;
    context.fillStyle = used ? LABEL_INK : "#fff";
    context.strokeStyle = used ? "#fff" : LABEL_INK;
    context.beginPath();
    context.moveTo(x - radius, y);
    context.lineTo(x, y - radius);
    context.lineTo(x + radius, y);
    context.lineTo(x, y + radius);
    context.closePath();
    context.fill();
    context.stroke();
  }
}

/** @param {number} cell a node's size on screen */
export const diamondRadius = (cell) => Math.max(2.5, Math.min(10, cell * 0.36));
