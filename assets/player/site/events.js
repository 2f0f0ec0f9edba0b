// A site's reservations, drains and outages: the rows of its `downtime` table.

import { clock } from "schedscope/format.js";

/** @typedef {import("schedscope/lane.js").Lane} Lane */
/**
 * `ranges` are of nodes. A reservation is `used` if jobs run in it, and `planned` events are known ahead.
 * @typedef {{kind: string, start: number, end: number, nodes: number, born: number, died: number, planned: boolean, used: boolean, ranges: number[][]}} SiteEvent
 */

/**
 * What is said of a node in each kind. Of two kinds at once, the later here is shown.
 * @type {Record<string, string>}
 */
export const STATES = {
  reservation: "reserved",
  maintenance: "in maintenance",
  drain: "drained",
  down: "down",
  absent: "not yet added",
};

/** @param {Lane} lane @returns {SiteEvent[]} */
export const eventsOf = ({ replay }) => replay.extra.site?.events ?? [];

/** That which a block of the Gantt shows, if any. @param {Lane} lane @param {import("schedscope/replay.js").Block} block */
export function eventOf(lane, { job, start, end, lo }) {
  if (job >= 0) return undefined;
  const alike = eventsOf(lane).filter((each) => each.start === start && each.end === end);
  if (alike.length < 2) return alike.at(0);
  /** @type {Int32Array} */
  const cpus = lane.replay.extra.site.nodes.cpus;
  const firstCpu = (/** @type {number} */ node) =>
    cpus.subarray(0, node).reduce((a, b) => a + b, 0);
  return alike.find(({ ranges }) => ranges.some(([node]) => firstCpu(node) === lo));
}

/** @param {Lane} lane @param {SiteEvent} event */
export function describeEvent({ replay }, { kind, start, end }) {
  const state = STATES[kind][0].toUpperCase() + STATES[kind].slice(1);
  const from = kind === "absent" ? "" : `from ${clock(start, replay.dates)} `;
  return `${state} ${from}until ${clock(end, replay.dates)}`;
}
