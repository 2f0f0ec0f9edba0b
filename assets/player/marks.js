// Down time, maintenance ahead and lost work: how each is painted, and what is said of it.
// dashboard/figures/gantt.py draws them alike.

import { clock, plural } from "schedscope/format.js";
import { crossHatch, css, faded, mix, strikes } from "schedscope/palette.js";
import { DOWN, LOST, RESERVED, SETUP } from "schedscope/replay.js";
import { describeEvent, eventOf } from "schedscope/site/events.js";

/** @typedef {import("schedscope/lane.js").Lane} Lane */
/** @typedef {import("schedscope/replay.js").Block} Block */
/** @typedef {{start: number, end: number, nodes: number, born: number}} Maintenance */

// The same in both themes, as jobs' colours are. The style sheet has them too.
export const [DOWN_FILL, DOWN_INK, LOST_INK] = [0x667085, 0xdfe2e9, 0xa81800];

/** @type {Record<number, string[]>} the class, words and tooltip of each kind's key */
const KEYS = {
  [DOWN]: ["down", "Down", "Out of service, for maintenance or repair"],
  [RESERVED]: ["ahead", "Maintenance ahead", "Known to the scheduler, and not yet begun"],
  [SETUP]: ["waking", "Powering up", "A job holds these, and waits for some to wake"],
  [LOST]: ["lost", "Lost work", "An attempt that a failure stopped"],
};

/**
 * A lesson that hides the future must not give away an outage, or that a running job will be lost.
 * @param {Lane} lane @param {Block} block
 */
export const isKnown = ({ player }, { kind, start, end }) =>
  (kind === LOST ? end : start) <= player.knownUntil;

/** The keys of the marks that the Gantt shows now. @param {Lane} lane */
export function markKeys(lane) {
  const { replay, state, player } = lane;
  const seen = (/** @type {number} */ kind) =>
    player.knownUntil === Infinity ||
    replay.intervals.kind.some((own, index) => own === kind && isKnown(lane, replay.block(index)));
  return [...replay.marks, ...(replay.extra.wakes ? [SETUP] : [])]
    .filter((kind) => (kind === RESERVED ? state.ahead.length : seen(kind)))
    .map((kind) => {
      const name = replay.extra.site?.marks[kind];
      return name ? [KEYS[kind][0], name] : KEYS[kind];
    });
}

/** Whether a block is a site's reservation in which jobs run. @param {Lane} lane @param {Block} block */
export const isUsed = (lane, block) => Boolean(eventOf(lane, block)?.used);

/**
 * What to fill a mark with, bottom layer first. Lost work lies over its job's colour.
 * @param {CanvasRenderingContext2D} context @param {number} kind
 * @param {import("schedscope/palette.js").Theme} theme
 */
export function coats(context, kind, theme) {
  if (kind === DOWN) return [css(DOWN_FILL), crossHatch(context, DOWN_INK)];
  if (kind === LOST) return [faded(0xffffff, 0.35), strikes(context, LOST_INK)];
  return [css(mix(DOWN_FILL, theme.surface, 0.8)), crossHatch(context, DOWN_FILL)];
}

/** @param {Lane} lane @returns {Maintenance[]} soonest first */
const windows = ({ replay }) => replay.extra.maintenance ?? [];

/** When the next maintenance is due, if any is. @param {Lane} lane */
export function nextMaintenance(lane) {
  const next = windows(lane).find(({ born }) => lane.step < born);
  const { noun } = lane.replay.resources;
  return next
    ? `Maintenance of ${plural(next.nodes, noun)} due at ${clock(next.start, lane.replay.dates)}`
    : "";
}

/** Why a block is down. @param {Lane} lane @param {Block} block */
export const downFor = (lane, { start, end }) =>
  windows(lane).some((each) => each.start === start && each.end === end) ? "maintenance" : "repair";

/** A mark's tooltip, or nothing for ordinary work. @param {Lane} lane @param {Block} block */
export function describeMark(lane, block) {
  const span = `from ${clock(block.start, lane.replay.dates)} until ${clock(block.end, lane.replay.dates)}`;
  const event = eventOf(lane, block);
  if (event) return describeEvent(lane, event);
  if (block.kind === DOWN) return `Down for ${downFor(lane, block)} ${span}`;
  if (block.kind === RESERVED) return `Maintenance ahead, ${span}`;
  if (block.kind === SETUP && lane.replay.extra.wakes)
    return `Job ${lane.replay.idOf(block.job)} waits for its nodes to power up, ${span}`;
  if (block.kind !== LOST || !isKnown(lane, block)) return "";
  const why = lane.replay.extra.site ? "it was preempted or a node went down" : "a node went down";
  return `Lost work: job ${lane.replay.idOf(block.job)} ran ${span}, when ${why}`;
}
