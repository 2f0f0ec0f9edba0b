// A flat machine reserves a number of nodes, not particular ones. To draw them, pick some.

/** @typedef {import("schedscope/replay.js").Block} Block */

/**
 * Give rows to the reservations that have none, using first the nodes that come free last.
 * @param {import("schedscope/replay.js").Replay} replay
 * @param {import("schedscope/replay.js").State} state
 * @param {number} time
 * @returns {Block[]} soonest first
 */
export function layOutPlans(replay, { work, setup, plans }, time) {
  plans.sort((a, b) => a.start - b.start);
  if (!plans.length || plans[0].lo >= 0) return plans;

  /** @type {{lo: number, hi: number, until: number}[]} */
  const strips = [];
  let next = 0;
  for (const { job, lo, hi } of [...work, ...setup].sort((a, b) => a.lo - b.lo)) {
    if (lo > next) strips.push({ lo: next, hi: lo, until: -Infinity });
    const start = replay.value("start", job);
    const predicted = start + replay.value("estimate", job);
    const outlived = predicted <= time && predicted < replay.value("end", job);
    strips.push({ lo, hi, until: outlived ? start + replay.value("limit", job) : predicted });
    next = hi;
  }
  if (next < replay.resources.count) {
    strips.push({ lo: next, hi: replay.resources.count, until: -Infinity });
  }

  /** @type {Block[]} */
  const placed = [];
  for (const plan of plans) {
    let needed = plan.hi;
    const free = strips.filter(({ until }) => until <= plan.start);
    for (const strip of free.sort((a, b) => b.until - a.until || a.lo - b.lo)) {
      if (!needed) break;
      const hi = Math.min(strip.hi, strip.lo + needed);
      if (hi < strip.hi) strips.push({ ...strip, lo: hi });
      Object.assign(strip, { hi, until: plan.end });
      needed -= hi - strip.lo;
      const last = placed.at(-1);
      if (last?.job === plan.job && last.hi === strip.lo) last.hi = hi;
      else placed.push({ ...plan, lo: strip.lo, hi });
    }
  }
  return placed;
}
