// The workflow as a graph, left to right. A node is a task, or a group with a cell for each task.

import { setType, stroke } from "schedscope/canvas.js";
import { clamp } from "schedscope/dom.js";
import { count } from "schedscope/format.js";
import { LABEL_INK, css, mix } from "schedscope/palette.js";

/** @typedef {import("schedscope/workflow/draft.js").Draft} Draft */
/** @typedef {{x: number, y: number, width: number, height: number}} Box x and y are its centre */

const PAD = 12;
const TITLE = 34; // pixels above a group, for its name and size
const SMALLEST_CELL = 2.5;

export class Graph {
  /** @type {(Box & {cell: number})[]} `cell` is the side of one task in a group */ boxes = [];
  #size = "";
  #pitch = { across: 0, down: 0 };

  /** @param {Draft} draft @param {string} view */
  constructor(draft, view) {
    this.draft = draft;
    this.grouped = view === "groups";
    this.layout = draft.extra.layouts[view];
    /** @type {number[][]} each node's tasks, in the order in which they are placed */
    this.members = this.layout.nodes.label.map(() => []);
    this.layout.nodeOf.forEach((node, task) => this.members[node].push(task));
    for (const tasks of this.members) tasks.sort((a, b) => draft.placedAt[a] - draft.placedAt[b]);
  }

  /** @param {{width: number, height: number}} size */
  #measure({ width, height }) {
    if (this.#size === `${width} ${height}`) return;
    this.#size = `${width} ${height}`;
    const { column, row, rows, tasks } = this.layout.nodes;
    const [columns, tallest, largest] = [
      Math.max(...column) + 1,
      Math.max(...rows),
      Math.max(...tasks),
    ];
    const across = (width - 2 * PAD) / columns;
    const down = Math.min((height - PAD) / tallest, this.grouped ? Infinity : 72);
    this.#pitch = { across, down };
    const wide = Math.min(across * (columns > 1 ? 0.78 : 1), this.grouped ? 420 : 104);
    const tall = this.grouped
      ? Math.max(8, Math.min(down - TITLE - 6, 260))
      : clamp(down * 0.78, 1.5, 28);
    // Groups share a size of cell, so that area shows the number of tasks; small ones get more.
    const shared = Math.min(20, wide, tall, Math.sqrt((wide * tall * 0.8) / largest));
    this.boxes = Array.from(column, (at, node) => {
      const centre = {
        x: PAD + (at + 0.5) * across,
        y: height / 2 + (row[node] - (rows[node] - 1) / 2) * down,
      };
      if (!this.grouped)
        return {
          ...centre,
          width: tall < 12 ? Math.min(wide, 14) : wide,
          height: tall,
          cell: Infinity,
        };
      const cell = Math.max(shared, Math.min(18, wide, tall) / Math.ceil(Math.sqrt(tasks[node])));
      const square = Math.max(
        Math.ceil(Math.sqrt(tasks[node])),
        Math.ceil(tasks[node] / Math.floor(tall / cell)),
      );
      const each = Math.max(1, Math.min(square, Math.floor(wide / cell)));
      return {
        x: centre.x,
        y: centre.y + TITLE / 2 - 4,
        width: each * cell,
        height: Math.ceil(tasks[node] / each) * cell,
        cell,
      };
    });
  }

  /** The place of one of a node's tasks. @param {number} node @param {number} index @returns {Box} */
  #cellOf(node, index) {
    const box = this.boxes[node];
    if (!this.grouped) return box;
    const each = Math.round(box.width / box.cell);
    const x = box.x - box.width / 2 + ((index % each) + 0.5) * box.cell;
    const y = box.y - box.height / 2 + (Math.floor(index / each) + 0.5) * box.cell;
    const side = box.cell - (box.cell > 9 ? 2 : box.cell > 4 ? 1 : 0);
    return { x, y, width: side, height: side };
  }

  /** The task under a point, or -1. @param {number} x @param {number} y */
  taskAt(x, y) {
    const holds = (/** @type {Box} */ box) =>
      Math.abs(box.x - x) <= box.width / 2 + 1 && Math.abs(box.y - y) <= box.height / 2 + 1;
    const node = this.boxes.findIndex(holds);
    return this.members[node]?.find((_, index) => holds(this.#cellOf(node, index))) ?? -1;
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    const { lane } = this.draft;
    this.#measure(lane.size);
    this.#drawLinks(context);
    this.members.forEach((tasks, node) => {
      if (this.grouped) this.#drawTitle(context, node);
      if (this.boxes[node].cell < SMALLEST_CELL) return this.#drawFilled(context, node);
      tasks.forEach((task, index) => this.#drawTask(context, task, this.#cellOf(node, index)));
    });
    const { focus } = this.draft;
    if (focus < 0) return;
    const node = this.layout.nodeOf[focus];
    const tiny = this.boxes[node].cell < SMALLEST_CELL;
    outline(
      context,
      tiny ? this.boxes[node] : this.#cellOf(node, this.members[node].indexOf(focus)),
      3,
    );
    stroke(context, lane.player.theme.accent, 2.5);
  }

  /** @param {CanvasRenderingContext2D} context */
  #drawLinks(context) {
    const { source, target, critical, edges } = this.layout.links;
    const { column } = this.layout.nodes;
    const { theme } = this.draft.lane.player;
    const focus = this.layout.nodeOf[this.draft.focus];
    const [plain, heavy, longest, own] = [new Path2D(), new Path2D(), new Path2D(), new Path2D()];
    source.forEach((from, link) => {
      const [a, b] = [this.boxes[from], this.boxes[target[link]]];
      const [left, right] = [a.x + a.width / 2, b.x - b.width / 2];
      // A link that skips columns bows, or it would hide behind the nodes in them.
      const skips = column[target[link]] - column[from] > 1;
      const bow = skips ? Math.min(this.#pitch.down * 0.66, this.grouped ? 130 : 48) : 0;
      const reach = skips ? this.#pitch.across * 0.25 : (right - left) / 2;
      const onPath = critical[link] && !this.draft.concealed;
      const paths = [onPath ? longest : edges[link] > 1 ? heavy : plain];
      if (!this.grouped && (from === focus || target[link] === focus)) paths.push(own);
      for (const path of paths) {
        path.moveTo(left, a.y);
        path.bezierCurveTo(left + reach, a.y + bow, right - reach, b.y + bow, right, b.y);
      }
    });
    const faint = mix(theme.muted, theme.surface, source.length > 400 ? 0.78 : 0.52);
    stroke(context, faint, 1, { path: plain });
    stroke(context, faint, 2.5, { path: heavy });
    stroke(context, theme.gap, 3.5, { path: longest });
    stroke(context, theme.accent, 1.5, { path: own });
  }

  /** @param {CanvasRenderingContext2D} context @param {number} task @param {Box} box */
  #drawTask(context, task, box) {
    const { lane, blocks, critical } = this.draft;
    const { theme } = lane.player;
    const placed = Boolean(blocks[task]);
    const ready = this.draft.isReady(task);
    const roomy = box.height >= 12;
    context.fillStyle = placed
      ? lane.fill(task)
      : css(roomy ? theme.free : ready ? mix(theme.muted, theme.line, 0.4) : theme.line);
    outline(context, box);
    context.fill();
    if (critical.has(task) || (roomy && !placed)) {
      const colour = critical.has(task) ? theme.gap : ready ? theme.ink : theme.line;
      const width = critical.has(task) ? Math.min(2, box.height / 3) : 1;
      stroke(context, colour, width, { dash: ready && roomy ? [3, 2] : [] });
    }
    if (this.grouped || box.height < 12 || box.width < 24) return;
    const vivid = placed && (lane.selected < 0 || task === lane.selected);
    const colour = vivid ? LABEL_INK : placed || ready ? theme.ink : theme.muted;
    const size = clamp(Math.min(box.height - 4, box.width / 5.6), 9, 13);
    setType(context, theme, { colour, size, weight: 600 });
    context.fillText(
      shortened(context, lane.replay.idOf(task), box.width * 1.08),
      box.x,
      box.y + 0.5,
      box.width - 6,
    );
  }

  /** A group too large for cells fills as its tasks are placed. @param {CanvasRenderingContext2D} context @param {number} node */
  #drawFilled(context, node) {
    const { lane, blocks, critical } = this.draft;
    const [box, tasks] = [this.boxes[node], this.members[node]];
    const share = tasks.reduce((placed, task) => placed + (blocks[task] ? 1 : 0), 0) / tasks.length;
    const [left, top] = [box.x - box.width / 2, box.y - box.height / 2];
    context.fillStyle = css(lane.player.theme.line);
    context.fillRect(left, top, box.width, box.height);
    context.fillStyle = lane.fill(tasks[0]);
    context.fillRect(left, top, box.width, box.height * share);
    Object.assign(context, { strokeStyle: css(lane.player.theme.gap), lineWidth: 2 });
    if (tasks.some((task) => critical.has(task)))
      context.strokeRect(left, top, box.width, box.height);
  }

  /** @param {CanvasRenderingContext2D} context @param {number} node */
  #drawTitle(context, node) {
    const { theme } = this.draft.lane.player;
    const { x, y, height } = this.boxes[node];
    const tasks = this.members[node].length;
    const lines = [this.layout.nodes.label[node], ...(tasks > 1 ? [`× ${count(tasks)}`] : [])];
    Object.assign(context, { strokeStyle: css(theme.surface), lineWidth: 4, lineJoin: "round" });
    lines.forEach((line, index) => {
      setType(context, theme, index ? { size: 11 } : { size: 11, weight: 600, colour: theme.ink });
      const words = shortened(context, line, this.#pitch.across - 2);
      const top = y - height / 2 - 10 - 13 * (lines.length - 1 - index);
      context.strokeText(words, x, top);
      context.fillText(words, x, top);
    });
  }
}

/** Begin a path around a box. @param {CanvasRenderingContext2D} context @param {Box} box */
function outline(context, { x, y, width, height }, margin = 0) {
  context.beginPath();
  context.roundRect(
    x - width / 2 - margin,
    y - height / 2 - margin,
    width + 2 * margin,
    height + 2 * margin,
    Math.min(6, height / 4) + margin,
  );
}

/** Names tend to differ at their ends, so the middle goes. @param {CanvasRenderingContext2D} context @param {string} text @param {number} room */
function shortened(context, text, room) {
  let shown = text.slice(0, 80);
  for (let kept = shown.length - 1; kept > 1 && context.measureText(shown).width > room; kept--) {
    const tail = Math.min(3, kept >> 1);
    shown = `${text.slice(0, kept - tail)}…${text.slice(-tail)}`;
  }
  return shown;
}
