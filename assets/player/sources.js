// Where a run comes from: the server, or the report that carries it.

import { Replay, decode, unpack, windowAt } from "schedscope/replay.js";
import { queryOf, request } from "schedscope/server.js";

/** @typedef {{step?: number, time?: number}} Cursor */
/**
 * @typedef {object} Source
 * @property {string} label
 * @property {(cursor: Cursor) => Promise<Replay>} replay the window that holds a cursor
 * @property {(id: string) => Promise<Replay | null>} holding a window that has a job, if any has
 * @property {(replay: Replay, step: number, job: number) => Promise<import("schedscope/replay.js").Why>} why
 */

const WINDOWS_KEPT = 16;

/** What dashboard/report/standalone.py packed into this file. @param {string} id */
export function unpacked(id) {
  const content = decode(document.getElementById(id)?.textContent ?? "");
  return new Response(new Blob([content]).stream().pipeThrough(new DecompressionStream("gzip")));
}

export const carriedData = () => unpacked("data").json();

/**
 * Keep the windows last used, so that going back over a long run asks for nothing again.
 * @param {(cursor: Cursor, withOverview: boolean) => Promise<any>} load gives a packed window
 * @returns {Source["replay"]}
 */
function remembering(load) {
  /** @type {Map<number, Promise<Replay>>} the least recently used first */
  const kept = new Map();
  /** @type {Replay | null} */
  let first = null;
  return async (cursor) => {
    if (!first) {
      first = new Replay(await load(cursor, true));
      kept.set(first.index, Promise.resolve(first));
      return first;
    }
    const { overview, windows } = first;
    const index = windowAt(first, cursor);
    const found =
      kept.get(index) ??
      load({ step: windows[index].first }, false).then((packed) =>
        Object.assign(new Replay(packed), { overview }),
      );
    kept.delete(index);
    kept.set(index, found);
    if (kept.size > WINDOWS_KEPT) kept.delete([...kept.keys()][0]);
    found.catch(() => kept.delete(index));
    return found;
  };
}

/** @param {{lab: string, query: string, attempt?: string}} ticket @returns {Source} */
export function serverSource({ lab, query, attempt }, label = "") {
  /** @param {string} route @param {Record<string, string | number | undefined>} values */
  async function ask(route, values) {
    const parameters = queryOf({ scenario: query, attempt, ...values });
    return (await request(`/api/${lab}/${route}?${parameters}`)).json();
  }
  const replay = remembering((cursor, withOverview) =>
    ask("replay", { ...cursor, overview: withOverview ? undefined : 0 }),
  );
  return {
    label,
    replay,
    async holding(job) {
      const { step } = await ask("last-step", { job });
      return step === null ? null : replay({ step });
    },
    why: (_, step, job) => ask("why", { step, job: job < 0 ? undefined : job }),
  };
}

/**
 * `why` is what the lab's view gave: a story for each job, or explained queues by step.
 * @param {{windows: any[], why: any}} carried
 * @returns {Source}
 */
export function offlineSource({ windows, why }, label = "") {
  const { stories, queues, explanations, splits, notice, held, priorities } = unpack(why);
  const replay = remembering(async (cursor, withOverview) => {
    const [{ overview, clock, ...run }] = windows;
    const index = windowAt({ ...run, timed: clock === "time" }, cursor);
    const found = windows.find(({ window }) => window === index);
    if (found) return { ...found, overview: withOverview ? overview : null };
    throw new Error("This report replays only part of the run. Open its scenario for the rest.");
  });
  return {
    label,
    replay,
    async holding(id) {
      const found = windows.findLast(({ jobs }) => jobs.job_id.includes(id));
      return found ? replay({ step: found.windows[found.window].first }) : null;
    },
    async why(replay, step, job) {
      if (!queues) return { selected: stories?.[job] };
      /** @type {number[][]} each a job, its explanation and on a site its priority */
      const rows = queues[step] ?? [];
      const queue = rows.map(([row, index]) => ({ job: row, ...explanations[index] }));
      const missing = step in queues ? undefined : notice;
      if (job < 0) return { queue, missing, held: held[step] };
      const split = Object.fromEntries(Object.keys(splits).map((key) => [key, splits[key][job]]));
      const selected = storyOf(replay, step, job) ?? queue.find((entry) => entry.job === job);
      const factors = priorities[rows.find(([row]) => row === job)?.[2] ?? -1];
      return { queue, missing, held: held[step], split, selected, factors };
    },
  };
}

/**
 * What became of a job that has left the queue, as `Moment.explain` in the batch engine says it.
 * @param {Replay} replay @param {number} step @param {number} job
 * @returns {import("schedscope/replay.js").Explanation | undefined}
 */
function storyOf(replay, step, job) {
  const [taken, began, ended] = ["taken_step", "start_step", "end_step"].map((column) =>
    replay.valueAt(column, job, step),
  );
  const tell = (/** @type {string} */ cause, /** @type {number} */ at) => ({
    cause,
    text: replay.holds(at) ? replay.describe(at) : "",
    ranges: [],
    caption: "",
  });
  if (0 <= ended && ended <= step) {
    if (taken < 0) return tell("rejected", ended);
    if (!replay.holds(ended)) return undefined;
    const { kind } = replay.event(ended);
    if (kind === "interrupt") return tell("held", ended);
    return kind === "kill" ? tell("killed", ended) : tell("finished", taken);
  }
  if (taken < 0 || step < taken) return undefined;
  if (step >= began) return tell("running", taken);
  const wakes = replay.holds(taken + 1) && replay.event(taken + 1).kind === "waking";
  return wakes ? tell("waking", taken + 1) : tell("reconfiguration", taken);
}
