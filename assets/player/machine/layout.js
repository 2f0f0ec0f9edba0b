// Where each node goes when a machine is laid out flat. Its two longest axes make a panel, and
// the others count panels. A line, or a flat machine, is folded into rows.

const MOST_CELLS = 16384;
const PADDING = 10;
const [TITLE_HEIGHT, PANEL_GAP, LARGEST_CELL] = [15, 14, 76];

/** @typedef {{left: number, top: number, first: number, title: string}} Panel */

/** @param {number[]} sides */
export const stridesOf = (sides) =>
  sides.map((_, axis) => sides.slice(0, axis).reduce((a, b) => a * b, 1));

/**
 * @param {number[]} sides @param {number} width @param {number} height
 * @param {number[]} like the machine that these sides are a box of, so that both lie the same way
 */
export function layOut(sides, width, height, like = sides) {
  const total = sides.reduce((a, b) => a * b);
  const strides = stridesOf(sides);
  const long = [...sides.keys()]
    .filter((axis) => sides[axis] > 1)
    .sort((a, b) => sides[b] - sides[a] || like[b] - like[a]);
  if ((like[long[1]] - like[long[0]] || long[0] - long[1]) > 0)
    [long[0], long[1]] = [long[1], long[0]];
  const [room, tall] = [width - 2 * PADDING, height - 2 * PADDING];
  const folded = long.length < 2;

  let columns, rows, across, down;
  if (folded) {
    across = Math.ceil(total / MOST_CELLS); // on a huge machine a cell stands for several nodes
    const cells = Math.ceil(total / across);
    rows = Math.max(1, Math.round(Math.sqrt((cells * tall) / room)));
    columns = Math.ceil(cells / rows);
    rows = Math.ceil(cells / columns);
    down = columns * across;
  } else {
    [columns, rows, across, down] = [
      sides[long[0]],
      sides[long[1]],
      strides[long[0]],
      strides[long[1]],
    ];
  }

  const others = long.slice(2).sort((a, b) => a - b);
  const number = others.reduce((product, axis) => product * sides[axis], 1);
  const titled = number > 1 && number <= 64 && like === sides;
  const [gap, title] = [number > 64 ? 3 : PANEL_GAP, titled ? TITLE_HEIGHT : 0];
  const gapBelow = titled ? 5 : gap;
  let [cell, perRow] = [0, 1];
  for (let tried = 1; tried <= number; tried++) {
    const lines = Math.ceil(number / tried);
    const fits = Math.min(
      (room - (tried - 1) * gap) / (tried * columns),
      (tall - lines * title - (lines - 1) * gapBelow) / (lines * rows),
    );
    if (fits > cell) [cell, perRow] = [fits, tried];
  }
  cell = cell >= 4 ? Math.min(LARGEST_CELL, Math.floor(cell)) : Math.max(cell, 0.1);

  const [pitchAcross, pitchDown] = [columns * cell + gap, rows * cell + title + gapBelow];
  const left = Math.round((width - perRow * pitchAcross + gap) / 2);
  const top = Math.round((height - Math.ceil(number / perRow) * pitchDown + gapBelow) / 2) + title;
  const panelOf = (/** @type {number} */ node) =>
    others.reduceRight(
      (index, axis) => index * sides[axis] + (Math.floor(node / strides[axis]) % sides[axis]),
      0,
    );

  /** @type {Panel[]} */
  const panels = Array.from({ length: number }, (_, index) => {
    /** @type {string[]} */
    const place = sides.map((side) => (side > 1 ? "∗" : "0"));
    let [first, rest] = [0, index];
    for (const axis of others) {
      first += (rest % sides[axis]) * strides[axis];
      place[axis] = String(rest % sides[axis]);
      rest = Math.floor(rest / sides[axis]);
    }
    return {
      left: left + (index % perRow) * pitchAcross,
      top: top + Math.floor(index / perRow) * pitchDown,
      first,
      title: titled ? `(${place.join(", ")})` : "",
    };
  });

  return {
    width,
    height,
    total,
    columns,
    rows,
    across,
    down,
    cell,
    panels,
    folded,
    /** @param {number} node @returns {[number, number]} */
    centre(node) {
      const panel = panels[panelOf(node)];
      const [column, row] = [Math.floor(node / across) % columns, Math.floor(node / down) % rows];
      return [panel.left + (column + 0.5) * cell, panel.top + (row + 0.5) * cell];
    },
  };
}

/**
 * The node at a point of some panels, or -1.
 * @param {{panels: Panel[]} & Record<"cell" | "columns" | "rows" | "across" | "down" | "total", number>} layout
 * @param {number} x @param {number} y
 */
export function nodeIn({ panels, cell, columns, rows, across, down, total }, x, y) {
  for (const { left, top, first } of panels) {
    const [column, row] = [Math.floor((x - left) / cell), Math.floor((y - top) / cell)];
    const node = first + column * across + row * down;
    if (column >= 0 && column < columns && row >= 0 && row < rows && node < total) return node;
  }
  return -1;
}

/** @typedef {ReturnType<typeof layOut>} Layout */
