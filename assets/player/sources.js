// Where a run comes from: the server, or the report that carries it.

import { Replay, countUpTo, unpack } from "schedscope/replay.js";

/** @typedef {{step?: number, time?: number}} Place */
/**
 * @typedef {object} Source
 * @property {string} label
 * @property {(place: Place) => Promise<Replay>} replay the window that holds a place
 * @property {(replay: Replay, step: number, job: number) => Promise<import("schedscope/replay.js").Why>} why
 */

/** @param {{lab: string, query: string, attempt?: string}} ticket @returns {Source} */
export function serverSource({ lab, query, attempt }, label = "") {
  /** @param {string} route @param {Record<string, number | undefined>} values */
  async function ask(route, values) {
    const parameters = new URLSearchParams({ scenario: query, ...(attempt && { attempt }) });
    for (const [name, value] of Object.entries(values)) {
      if (value !== undefined) parameters.set(name, String(value));
    }
    const response = await fetch(`/api/${lab}/${route}?${parameters}`);
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }
  return {
    label,
    replay: async (place) => new Replay(await ask("replay", place)),
    why: (_, step, job) => ask("why", { step, job: job < 0 ? undefined : job }),
  };
}

/**
 * `why` is what the lab's view gave: a story for each job, or explained queues by step.
 * @param {{windows: any[], why: any}} carried
 * @returns {Source}
 */
export function offlineSource({ windows, why }, label = "") {
  const { stories, queues, explanations, splits } = unpack(why);
  return {
    label,
    async replay({ step, time }) {
      /** @type {Replay["windows"]} */
      const all = windows[0].windows;
      const index =
        time === undefined || windows[0].clock !== "time"
          ? countUpTo(
              all.map((w) => w.first),
              step ?? windows[0].opening,
            )
          : countUpTo(
              all.map((w) => w.from),
              time,
            );
      const found = windows.find(({ window }) => window === Math.max(0, index - 1));
      if (found) return new Replay(found);
      throw new Error("This report replays only part of the run. Open its scenario for the rest.");
    },
    async why(replay, step, job) {
      if (!queues) return { selected: stories?.[job] };
      /** @type {[number, number][]} */
      const rows = queues[replay.stepAt(replay.timeOf(step)) ?? step] ?? [];
      const queue = rows.map(([row, index]) => ({ job: row, ...explanations[index] }));
      if (job < 0) return { queue };
      const split = Object.fromEntries(Object.keys(splits).map((key) => [key, splits[key][job]]));
      const taken = replay.value("taken_step", job);
      const started = taken <= step && replay.holds(taken);
      const story = started
        ? { cause: "", text: replay.describe(taken), ranges: [], caption: "" }
        : undefined;
      return { queue, split, selected: story ?? queue.find((entry) => entry.job === job) };
    },
  };
}
