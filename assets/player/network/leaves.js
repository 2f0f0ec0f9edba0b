// What the pictures of networks share: blocks of nodes, one for each leaf, amid switches and wires.

export const [PADDING, LARGEST_CELL] = [10, 44];

/** How many of the selected job's nodes lie in a range. @typedef {(first: number, span: number) => number} Held */
/**
 * A wire, a switch or a frame, and whether the selected job uses it.
 * @typedef {{path: string, used: (held: Held, size: number) => boolean}} Part
 */
/**
 * `beams` are wires that show only when they are used.
 * @typedef {{switches: Part[], wires: Part[], frames?: Part[], beams?: Part[]}} Parts
 */
/** @typedef {import("schedscope/machine/layout.js").Layout & Parts} Layout */

/** A rectangle, as a path. @param {number} x @param {number} y @param {number} width @param {number} height */
export function rounded(x, y, width, height, radius = 4) {
  const r = Math.min(radius, width / 2, height / 2);
  const [across, down, arc] = [width - 2 * r, height - 2 * r, `a${r} ${r} 0 0 1`];
  return (
    `M${x + r} ${y}h${across}${arc} ${r} ${r}v${down}${arc} ${-r} ${r}` +
    `h${-across}${arc} ${-r} ${-r}v${-down}${arc} ${r} ${-r}z`
  );
}

/** The widths at which a leaf's nodes make a full rectangle. @param {number} nodes */
export const divisors = (nodes) =>
  Array.from({ length: nodes }, (_, at) => at + 1).filter((columns) => nodes % columns === 0);

/**
 * The arrangement with the thickest switches that still leaves the nodes at least as large.
 * @template {{cell: number}} T @param {(unit: number) => T} best given a switch's thickness
 */
export function balanced(best) {
  let [found, unit] = [best(1), 1];
  for (const thicker of [2, 3, 5, 7, 10]) {
    const tried = best(thicker);
    if (tried.cell >= 1.3 * thicker) [found, unit] = [tried, thicker];
  }
  const cell = found.cell >= 4 ? Math.floor(found.cell) : Math.max(found.cell, 0.1);
  return { ...found, cell, unit };
}

/**
 * @param {{width: number, height: number, total: number, columns: number, rows: number, cell: number}} size
 * @param {number[][]} corners of each leaf's nodes @param {Parts} parts @returns {Layout}
 */
export function withLeaves(size, corners, parts) {
  const { columns, rows, cell } = size;
  const span = columns * rows;
  const panels = corners.map(([left, top], leaf) => ({ left, top, first: leaf * span, title: "" }));
  return {
    ...size,
    ...parts,
    panels,
    across: 1,
    down: columns,
    folded: true,
    centre(node) {
      const { left, top, first } = panels[Math.floor(node / span)];
      const [column, row] = [(node - first) % columns, Math.floor((node - first) / columns)];
      return [left + (column + 0.5) * cell, top + (row + 0.5) * cell];
    },
  };
}
