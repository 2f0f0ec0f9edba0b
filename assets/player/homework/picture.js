// What a question gives: its runs up to the moment asked about, their settings and their input.
// engine/teaching/homework/picture.py says what a picture holds.

import { element } from "schedscope/dom.js";
import { duration, plural } from "schedscope/format.js";
import { table } from "schedscope/learn/desk.js";
import { css, jobColour } from "schedscope/palette.js";

/** @typedef {{job: string, row: number, lo: number, hi: number, start: number, end: number, look: string}} Block */
/**
 * @typedef {object} Picture
 * @property {string} label
 * @property {number | null} now
 * @property {number} span of time, the same in all of a question's pictures
 * @property {Block[]} blocks
 * @property {{columns: number, rows: number[], jobs: string[]} | null} grid
 * @property {number[][] | null} fill
 * @property {number} count
 * @property {string} noun
 * @property {string[]} names
 */
/** @typedef {{pictures: Picture[], runs: {label: string, options: Record<string, string>}[], inputs: Record<string, string | string[][]>}} Givens */

const TICKS = [1, 2, 5, 10, 20, 60, 120, 300, 600, 1200, 3600, 7200, 21600, 43200, 86400];
/** @type {Record<string, string>} */
const KEYS = {
  planned: "Hatched: reserved.",
  closed: "Grey: out of service.",
  setup: "Pale: setting up.",
};

/** @param {number} share */
const percent = (share) => `${100 * share}%`;
/** @param {number} row */
const colour = (row) => `--job: ${row < 0 ? "var(--free)" : css(jobColour(row))}`;

/** @param {string} title @param {...(Node | string)} content */
const card = (title, ...content) =>
  element("section", { class: "card" }, element("h2", {}, title), ...content);

/** A reservation for any nodes goes on top of those that it overlaps. @param {Block[]} blocks */
function placed(blocks) {
  /** @type {Block[]} */
  const loose = [];
  for (const block of blocks.filter(({ lo }) => lo < 0)) {
    const under = loose.filter(({ start, end }) => start < block.end && block.start < end);
    const lo = Math.max(0, ...under.map(({ hi }) => hi));
    loose.push({ ...block, lo, hi: lo + block.hi });
  }
  return [...blocks.filter(({ lo }) => lo >= 0), ...loose];
}

/** @param {Picture} picture */
function chart({ now, span: latest, blocks, fill, count, noun, names }) {
  const span = 1.04 * latest;
  if (!span) return [];
  const all = placed(blocks);
  const rows = Math.max(count, ...all.map(({ hi }) => hi));
  /** @param {string} look @param {number[]} edges @param {string} [style] @param {string} [text] */
  const box = (look, [start, end, top, bottom], style = "", text = "") => {
    const across = `left: ${percent(start / span)}; width: ${percent((end - start) / span)}`;
    const down = `top: ${percent(top)}; height: ${percent(bottom - top)}`;
    return element("i", { class: look, style: `${across}; ${down}; ${style}` }, text);
  };
  const marks = fill
    ? fill.map(([time, level], at) => box("level", [time, fill[at + 1]?.[0] ?? now, 1 - level, 1]))
    : all.map(({ job, row, lo, hi, start, end, look }) =>
        box(
          start < end ? look : `${look} begun`,
          [start, end, lo / rows, hi / rows],
          colour(row),
          job,
        ),
      );
  if (now !== null) marks.push(box("now", [now, now, 0, 1]));
  const every = TICKS.find((tick) => span / tick < 5) ?? 86400 * Math.ceil(span / 86400 / 4);
  const ticks = Array.from({ length: Math.ceil(span / every) }, (_, at) =>
    box("", [at * every, at * every, 0, 1], "", at ? duration(at * every) : "0"),
  );
  const named = names?.length && names.length <= 12 ? `: ${names.join(", ")}` : "";
  const what = fill
    ? "The buffer, from empty to full."
    : `Down the side, ${plural(count, noun)}${named}.`;
  const keys = [...new Set(blocks.map(({ look }) => KEYS[look] ?? ""))];
  const told = blocks.map((b) => `${b.job} ${b.look}, ${duration(b.start)} to ${duration(b.end)}`);
  return [
    element(
      "div",
      { class: "so-far-chart", role: "img", "aria-label": [what, ...told].join("; ") },
      ...marks,
    ),
    element("div", { class: "so-far-axis", "aria-hidden": "true" }, ...ticks),
    element("p", { class: "hint" }, [what, ...keys].join(" ")),
  ];
}

/** @param {NonNullable<Picture["grid"]>} grid */
function machine({ columns, rows, jobs }) {
  const cells = rows.map((row, node) => element("i", { style: colour(row) }, jobs[node]));
  const about = `The machine, row by row: ${jobs.map((job) => job || "free").join(", ")}`;
  const attributes = { style: `--columns: ${columns}`, role: "img", "aria-label": about };
  return element("div", { class: "so-far-machine", ...attributes }, ...cells);
}

/** What all the runs have in common is said once. @param {Givens["runs"]} runs */
function settings(runs) {
  /** @param {[string, string]} option */
  const isShared = ([name, value]) => runs.every(({ options }) => options[name] === value);
  /** @param {string} label @param {[string, string][]} options */
  const line = (label, options) => [
    element("dt", {}, label),
    element("dd", {}, options.map((each) => each.join(": ")).join(" · ") || "Nothing else"),
  ];
  const shared = Object.entries(runs[0].options).filter(isShared);
  const own = runs.flatMap(({ label, options }) =>
    line(
      label,
      Object.entries(options).filter((each) => !isShared(each)),
    ),
  );
  const lines = runs[1] ? [...line("In every run", shared), ...own] : line(runs[0].label, shared);
  return card("Settings", element("dl", {}, ...lines));
}

/** @param {Givens} givens */
export function givens({ pictures, runs, inputs }) {
  const drawn = pictures
    .filter(({ blocks, fill }) => blocks.length || fill?.length)
    .map((picture) => {
      const { label, now, grid } = picture;
      const title = `${label}, ${now === null ? "as planned so far" : `at ${duration(now)}`}`;
      return card(title, grid ? machine(grid) : "", ...chart(picture));
    });
  const files = Object.entries(inputs).map(([name, input]) => {
    const content =
      typeof input === "string" ? element("pre", {}, input) : table(input, input[0][0]);
    return card(name, element("div", { class: "input" }, content));
  });
  return [...drawn, settings(runs), ...files];
}
