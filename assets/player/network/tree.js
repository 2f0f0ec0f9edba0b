// A fat-tree: each switch above its subtrees, which wrap into rows where that makes nodes larger.

import {
  LARGEST_CELL,
  PADDING,
  balanced,
  divisors,
  rounded,
  withLeaves,
} from "schedscope/network/leaves.js";

/**
 * For each level, the width and height of a subtree, and how its parts are spaced.
 * @param {number[]} sides @param {number[]} columns @param {number} unit @param {number} cell
 */
function measure(sides, columns, unit, cell) {
  let [width, height] = [columns[0] * cell, (sides[0] / columns[0]) * cell + 1.3 * unit];
  return sides.map((side, level) => {
    const rows = Math.ceil(side / columns[level]);
    const [gap, trunk, drop] = [0.7 * unit * level, rows > 1 ? unit : 0, 2 * unit];
    const [across, down] = [width + gap, height + drop];
    if (level) [width, height] = [trunk + columns[level] * across - gap, unit + rows * down];
    return { width, height, across, down, trunk, drop };
  });
}

/** @param {number[]} sides @param {number} total @param {number} width @param {number} height */
export function layOutTree(sides, total, width, height) {
  let options = divisors(sides[0]).map((columns) => [columns]);
  for (const side of sides.slice(1)) {
    const widths = new Set(Array.from({ length: side }, (_, at) => Math.ceil(side / (at + 1))));
    options = options.flatMap((lower) => [...widths].map((columns) => [...lower, columns]));
  }
  const { columns, cell, unit } = balanced((unit) => {
    const fits = options.map((columns) => {
      const [bare, one] = [0, 1].map((cell) => measure(sides, columns, unit, cell).slice(-1)[0]);
      const cell = Math.min(
        LARGEST_CELL,
        (width - 2 * PADDING - bare.width) / (one.width - bare.width),
        (height - 2 * PADDING - bare.height) / (one.height - bare.height),
      );
      // A level in one row looks more like a tree.
      const wrapped = columns.filter((each, level) => level && each < sides[level]).length;
      return { columns, cell, merit: cell * 0.85 ** wrapped };
    });
    return fits.reduce((best, each) => (each.merit > best.merit ? each : best));
  });

  const levels = measure(sides, columns, unit, cell);
  /** @type {number[][]} */ const corners = [];
  /** @type {import("schedscope/network/leaves.js").Parts} */
  const parts = { switches: [], wires: [] };
  /** @param {number} level @param {number} first @param {number} span @param {number} x @param {number} y */
  function place(level, first, span, x, y) {
    const { width, across, down, trunk, drop } = levels[level];
    const [middle, part] = [x + width / 2, span / sides[level]];
    const length = level ? Math.min(width, 5 * unit * level) : width;
    const firsts = Array.from({ length: sides[level] }, (_, at) => first + at * part);
    parts.switches.push({
      path: rounded(middle - length / 2, y, length, unit),
      used: (held, size) =>
        held(first, span) > 0 && (!level || firsts.every((each) => held(each, part) < size)),
    });
    if (!level) return void corners.push([Math.round(x), Math.round(y + 1.3 * unit)]);
    firsts.forEach((own, at) => {
      if (own >= total) return;
      const row = Math.floor(at / columns[level]);
      const [left, top] = [
        x + trunk + (at % columns[level]) * across,
        y + unit + drop + row * down,
      ];
      const round = row ? `H${x}V${y + unit + drop / 2}` : "";
      const start = `M${left + levels[level - 1].width / 2} ${top}v${-drop / 2}`;
      parts.wires.push({
        path: `${start}${round}H${middle}V${y + unit}`,
        used: (held, size) => held(own, part) > 0 && held(own, part) < size,
      });
      place(level - 1, own, part, left, top);
    });
  }
  const top = sides.length - 1;
  const [x, y] = [(width - levels[top].width) / 2, (height - levels[top].height) / 2];
  const span = sides.reduce((a, b) => a * b);
  place(top, 0, span, x, y);
  const size = { width, height, total, cell, columns: columns[0], rows: sides[0] / columns[0] };
  return withLeaves(size, corners, parts);
}
