// What every view of a site shows: the groups' titles, and each node's frame, name and state.

import { fitted, setType, stroke, write } from "schedscope/canvas.js";
import { count, memory, percent } from "schedscope/format.js";
import { DOWN_FILL, coats } from "schedscope/marks.js";
import { css, hatch, mix, strikes } from "schedscope/palette.js";
import { DOWN } from "schedscope/replay.js";
import { nameRoom } from "schedscope/site/cores.js";
import { STATES } from "schedscope/site/events.js";
import { TITLE } from "schedscope/site/floor.js";

/** @typedef {import("schedscope/site/nodes.js").Nodes} Nodes */
/** @typedef {import("schedscope/lane.js").Lane} Lane */
/** @typedef {import("schedscope/site/cores.js").Cores | import("schedscope/site/heat.js").Heat} Drawing */

/** The frames and names, which never change. @param {CanvasRenderingContext2D} context @param {Lane} lane @param {Nodes} nodes @param {Drawing} drawing */
export function drawFrames(context, { player: { theme } }, { names, added }, { floor: { tiles } }) {
  const room = nameRoom(tiles[0]);
  if (!room) return;
  const [pad, size] = room > 13 ? [5, 12] : [3, 10];
  setType(context, theme, { colour: theme.ink, size, weight: 600, align: "left" });
  context.beginPath();
  tiles.forEach(([left, top, width, height], node) => {
    context.roundRect(left + 0.5, top + 0.5, width - 1, height - 1, pad);
    context.fillText(
      fitted(context, added.has(node) ? `+ ${names[node]}` : names[node], width - 2 * pad, true),
      left + pad,
      top + room / 2 + 1,
    );
  });
  stroke(context, mix(theme.line, theme.muted, 0.25), 1);
}

/**
 * Each group's title, with as much as fits of how full it is.
 * @param {CanvasRenderingContext2D} context @param {Lane} lane @param {Nodes} nodes @param {Drawing} drawing
 * @param {import("schedscope/site/nodes.js").Resource} resource
 */
export function drawTitles(context, { player: { theme } }, nodes, { floor }, resource) {
  nodes.groups.forEach(({ title, nodes: own }, index) => {
    const { left, top, width } = floor.blocks[index];
    setType(context, theme, { colour: theme.ink, size: 13, weight: 700, align: "left" });
    const name = fitted(context, title, width);
    const taken = context.measureText(name).width + 8;
    context.fillText(name, left, top + TITLE / 2);

    const [main, gpus] = [nodes.total(resource, own), nodes.total("gpus", own)];
    if (!main.has) return;
    const part = `${count(main.used)}/${count(main.has)}`;
    const full = {
      cpus: `${part} CPUs`,
      gpus: `${part} GPUs`,
      memory: `${memory(main.used)} of ${memory(main.has)}`,
    }[resource];
    const both =
      resource === "cpus" && gpus.has
        ? [`${full} · ${count(gpus.used)}/${count(gpus.has)} GPUs`]
        : [];
    setType(context, theme, { align: "left" });
    const noun = { cpus: "CPU", gpus: "GPU", memory: "Mem" }[resource];
    const words = [...both, full, `${noun} ${percent(main.used / main.has)}`].find(
      (each) => taken + context.measureText(each).width <= width,
    );
    context.fillText(words ?? "", left + taken, top + TITLE / 2);
  });
}

/** Each state has a pattern, beneath any jobs. The style sheet has them too. @param {CanvasRenderingContext2D} context @param {Lane} lane @param {Nodes} nodes @param {Drawing} drawing */
export function drawStates(context, { player: { theme } }, { out }, drawing) {
  if (!out.size) return;
  const pale = css(mix(DOWN_FILL, theme.surface, 0.7));
  const closed = coats(context, DOWN, theme);
  /** @type {Record<string, (string | CanvasPattern)[]>} */
  const looks = {
    down: closed,
    maintenance: closed,
    drain: [pale, strikes(context, theme.ink)],
    reservation: [pale, hatch(context, theme.muted)],
    absent: [css(theme.surface)],
  };
  for (const [node, { kind }] of out) {
    for (const coat of looks[kind]) {
      context.fillStyle = coat;
      context.fillRect(...drawing.ground(node));
    }
  }
}

/**
 * Over the jobs: each state in a word, and outlines round the nodes that were added, will soon be reserved or are `marked`.
 * @param {CanvasRenderingContext2D} context @param {Lane} lane @param {Nodes} nodes @param {Drawing} drawing @param {number[]} marked
 */
export function drawBadges(context, { player: { theme } }, { out, soon, added }, drawing, marked) {
  const { floor } = drawing;
  const room = nameRoom(floor.tiles[0]);
  const outline = (/** @type {Iterable<number>} */ nodes, /** @type {number} */ inset) => {
    const path = new Path2D();
    for (const node of nodes) {
      const [left, top, width, height] = floor.tiles[node];
      path.roundRect(left + inset, top + inset, width - 2 * inset, height - 2 * inset, room / 4);
    }
    return path;
  };
  stroke(context, theme.accent, room ? 2.5 : 1.5, { path: outline(added, 0.5) });
  const dash = room ? [4, 3] : [2, 2];
  stroke(context, theme.ink, room ? 1.5 : 1, { path: outline(soon.keys(), 0.5), dash });
  stroke(context, theme.better, room ? 2.5 : 1.5, { path: outline(marked, room ? -1 : 0.5) });
  if (!room) return;
  const size = room > 13 ? 11 : 9;
  for (const [node, { kind }] of out) {
    const [left, top, width, height] = drawing.ground(node);
    if (height < 2 * size) continue; // the word would hide the pattern
    setType(context, theme, { size, weight: 700 });
    const word = fitted(context, STATES[kind].replace(/^in | yet/, ""), width - 2);
    const across = Math.min(width + 4, context.measureText(word).width + 10);
    const [x, y] = [left + width / 2, top + height - size];
    context.fillStyle = css(theme.ink);
    context.beginPath();
    context.roundRect(x - across / 2, y - size * 0.75, across, size * 1.5, size);
    context.fill();
    write(context, theme, word, x, y + 0.5, { colour: theme.surface, size, weight: 700 });
  }
}
