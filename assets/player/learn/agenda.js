// The game's jobs: a row each, with its wait and its run against time. A row picks its job.

import { button, element } from "schedscope/dom.js";
import { duration, plural } from "schedscope/format.js";
import { jobTag } from "schedscope/learn/desk.js";
import { css, jobColour } from "schedscope/palette.js";

/** @typedef {import("schedscope/learn/game.js").Position} Position */

/** @param {Position["jobs"][number]} job @param {number} now */
export const waited = ({ submit, start }, now) => Math.max(0, (start ?? now) - submit);

/** @param {Position["jobs"][number]} job @param {number} now */
function status(job, now) {
  if (job.submit > now) return ["coming", `arrives at ${duration(job.submit)}`];
  if (job.end === null && job.submit === now) return ["waiting", "has just arrived"];
  if (job.end === null) return ["waiting", `has waited ${duration(waited(job, now))}`];
  return job.end > now ? ["running", `runs until ${duration(job.end)}`] : ["done", "done"];
}

/** @param {Position} position @param {string} chosen @param {(name: string) => void} choose */
export function agenda({ jobs, now, horizon }, chosen, choose) {
  const begins = jobs.map(({ start, submit }) => start ?? Math.max(submit, now));
  const span = Math.max(horizon, ...jobs.map(({ runtime }, row) => begins[row] + runtime));
  /** @param {string} kind @param {number} from @param {number} length */
  const bar = (kind, from, length) =>
    element("i", {
      class: kind,
      style: `left: ${(100 * from) / span}%; width: ${(100 * length) / span}%`,
    });
  const rows = jobs.map((job, row) => {
    const [state, words] = status(job, now);
    const made = button("", `Pick job ${job.job_id} (${row + 1})`, () => choose(job.job_id), {
      class: state,
      style: `--job: ${css(jobColour(row))}`,
      "data-job": job.job_id,
      "aria-pressed": String(job.job_id === chosen),
    });
    made.append(
      jobTag(job.job_id, row),
      element("strong", {}, `${plural(job.size, "node")}, ${duration(job.runtime)}`),
      element("span", {}, words),
      element(
        "span",
        { class: "track" },
        bar("wait", job.submit, waited(job, now)),
        bar("run", begins[row], job.runtime),
        bar("now", now, 0),
      ),
    );
    return made;
  });
  const every = span > 6000 ? 1200 : 600;
  const ticks = Array.from({ length: Math.floor(span / every) + 1 }, (_, index) => {
    const tick = bar("", index * every, 0);
    tick.append(String((index * every) / 60));
    return tick;
  });
  const axis = [element("span", {}, "Time (min)"), element("span", { class: "track" }, ...ticks)];
  return [...rows, element("div", { class: "ruler", "aria-hidden": "true" }, ...axis)];
}
