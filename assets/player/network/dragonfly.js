// A dragonfly: groups of routers round their global links, or in rows if there are too many.

import {
  LARGEST_CELL,
  PADDING,
  balanced,
  divisors,
  rounded,
  withLeaves,
} from "schedscope/network/leaves.js";

/** @typedef {import("schedscope/network/leaves.js").Part} Part */

const [SMALLEST_IN_RING, MOST_IN_RING, MOST_BEAMS, MOST_ARCS] = [4, 20, 12, 16];

/** Column and row of the places round the edge of a grid, clockwise. @param {number} across @param {number} down */
function border(across, down) {
  const side = (/** @type {number} */ length) => [...Array(length - 1).keys()];
  return [
    ...side(across).map((at) => [at, 0]),
    ...side(down).map((at) => [across - 1, at]),
    ...side(across).map((at) => [across - 1 - at, down - 1]),
    ...side(down).map((at) => [0, down - 1 - at]),
  ];
}

/** @param {number[]} sides @param {number} total @param {number} width @param {number} height */
export function layOutDragonfly([each, routers, groups], total, width, height) {
  /** A group's width and height. @param {number} columns @param {number} unit @param {number} cell */
  const measure = (columns, unit, cell) => [
    routers * (columns * cell + unit / 3) + unit,
    (each / columns) * cell + 4.5 * unit,
  ];
  const arranged = (/** @type {boolean} */ ring) =>
    balanced((unit) => {
      const grids = [...Array(groups).keys()].map((at) =>
        ring
          ? [at + 3, Math.max(3, Math.ceil(groups / 2) - at - 1)]
          : [at + 1, Math.ceil(groups / (at + 1))],
      );
      const fits = divisors(each).flatMap((columns) => {
        const [bare, one] = [0, 1].map((cell) => measure(columns, unit, cell));
        return grids.map((grid) => {
          const room = [width, height].map(
            (length, axis) =>
              ((length - 2 * PADDING) / grid[axis] - unit - bare[axis]) / (one[axis] - bare[axis]),
          );
          return { ring, columns, grid, cell: Math.min(LARGEST_CELL, ...room) };
        });
      });
      return fits.reduce((best, fit) => (fit.cell > best.cell ? fit : best));
    });
  const round = groups > 2 && groups <= MOST_IN_RING ? arranged(true) : null;
  const { ring, columns, grid, cell, unit } =
    round && round.cell >= SMALLEST_IN_RING ? round : arranged(false);

  const [wide, tall] = measure(columns, unit, cell);
  const slots = ring ? border(grid[0], grid[1]) : [];
  const pitch = [width, height].map((length, axis) => (length - 2 * PADDING) / grid[axis]);
  const span = each * routers;
  /** @type {number[][]} */ const corners = [];
  /** @type {Part[][]} */ const [switches, wires, frames, beams] = [[], [], [], []];
  /** @type {number[][]} where each group's global links leave it */ const ports = [];
  for (let group = 0; group < groups; group++) {
    const slot = ring
      ? slots[Math.floor((group * slots.length) / groups)]
      : [group % grid[0], Math.floor(group / grid[0])];
    const [x, y] = slot.map((at, axis) => PADDING + (at + 0.5) * pitch[axis]);
    const [left, top] = [x - wide / 2, y - tall / 2];
    const inward = slot.map((at, axis) => (at ? (at === grid[axis] - 1 ? -1 : 0) : 1));
    ports.push(ring ? [x + (inward[0] * wide) / 2, y + (inward[1] * tall) / 2] : [x, top + tall]);
    frames.push({
      path: rounded(left, top, wide, tall, unit),
      used: (held) => held(group * span, span) > 0,
    });
    const [step, length] = [columns * cell + unit / 3, columns * cell];
    for (let router = 0; router < routers; router++) {
      const first = group * span + router * each;
      const [at, level] = [Math.round(left + (2 * unit) / 3 + router * step), top + 2.5 * unit];
      if (first < total) corners.push([at, Math.round(level + 1.3 * unit)]);
      switches.push({
        path: rounded(at, level, length, unit),
        used: (held) => held(first, each) > 0,
      });
      for (let back = 1; back <= router && routers <= MOST_ARCS && unit > 2; back++) {
        const rise = 4 * unit * Math.sqrt(back / routers);
        wires.push({
          path: `M${at + length / 2} ${level}q${(-back * step) / 2} ${-rise} ${-back * step} 0`,
          used: (held) => held(first, each) > 0 && held(first - back * each, each) > 0,
        });
      }
    }
  }
  ports.forEach(([x, y], group) =>
    ports.slice(0, group).forEach(([toX, toY], other) => {
      const bend = ring
        ? [(x + toX + width) / 4, (y + toY + height) / 4]
        : [(x + toX) / 2, (y + toY) / 2 + Math.abs(x - toX) / 8];
      const few = (/** @type {import("schedscope/network/leaves.js").Held} */ held) =>
        ring || frames.filter((frame) => frame.used(held, 0)).length <= MOST_BEAMS;
      (ring ? wires : beams).push({
        path: `M${x} ${y}Q${bend.join(" ")} ${toX} ${toY}`,
        used: (held) => held(group * span, span) > 0 && held(other * span, span) > 0 && few(held),
      });
    }),
  );
  const size = { width, height, total, cell, columns, rows: each / columns };
  return withLeaves(size, corners, { switches, wires, frames, beams });
}
