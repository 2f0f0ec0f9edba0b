// A field for an answer that is a number. It must work with no server, so it reads the usual
// spellings itself. Whatever it reads, engine/core/quantities.py reads alike.

import { element } from "schedscope/dom.js";
import { duration } from "schedscope/format.js";

/** @typedef {{unit: string, tolerance: string}} Asked */

const FIGURE = String.raw`(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?`;
/** @type {[RegExp, number][]} */
const SPANS = [
  [/^(s|secs?|seconds?)$/, 1],
  [/^(m|mins?|minutes?)$/, 60],
  [/^(h|hrs?|hours?)$/, 3600],
  [/^(d|days?)$/, 86400],
];
const BYTES = ["B", "kB", "MB", "GB", "TB", "PB", "EB"];
const TIME = "a time with its unit, such as 45 s or 1 h 20 min";
/** @type {Record<string, string>} */
const WANTED = {
  duration: TIME,
  clock: TIME,
  percent: "a percentage, with its % sign",
  bytes: "an amount with its unit, such as 1.5 TB",
  number: "a number, with a point for decimals",
};

/** @param {string} figure */
const valueOf = (figure) => Number(figure.replaceAll(",", ""));

/** @param {string} text */
function seconds(text) {
  const clock = text.match(/^(?:day (\d+) )?(\d\d?):([0-5]\d):([0-5]\d)$/);
  if (clock) return [86400, 3600, 60, 1].reduce((sum, s, i) => sum + s * +(clock[i + 1] ?? 0), 0);
  const term = new RegExp(`(${FIGURE}) ?([a-z]+) ?`, "g");
  const terms = [...text.matchAll(term)].map(([, figure, word]) => ({
    value: valueOf(figure),
    size: SPANS.find(([spelling]) => spelling.test(word))?.[1] ?? NaN,
  }));
  const distinct = new Set(terms.map(({ size }) => size)).size === terms.length;
  if (!terms.length || !distinct || text.replace(term, "")) return NaN;
  return terms.reduce((sum, { value, size }) => sum + value * size, 0);
}

/** Seconds for a time, a share for a percentage, and NaN if it cannot tell. @param {string} typed @param {string} unit @returns {number} */
export function readNumber(typed, unit) {
  const text = typed.trim().replace(/\s+/g, " ");
  if (/^[-−]\d/.test(text)) return -readNumber(text.slice(1), unit);
  const [, figure, word] = text.match(new RegExp(`^(${FIGURE}) ?(.*)$`)) ?? [];
  const value = figure ? valueOf(figure) : NaN;
  if (WANTED[unit] === TIME) return word === "" ? value : seconds(text.toLowerCase());
  if (unit === "percent" || unit === "number")
    return word === "%" ? value / 100 : word ? NaN : value;
  if (unit === "bytes") {
    const power = word ? BYTES.findIndex((name) => name.toLowerCase() === word.toLowerCase()) : 0;
    return power < 0 ? NaN : value * 1000 ** power;
  }
  const named = !word || word.toLowerCase().replace(/s$/, "") === unit.toLowerCase();
  return named && !figure?.includes(".") && (unit !== "count" || !word) ? value : NaN;
}

/** With every digit, since a rounded figure might not be the one that is marked. @param {number} value @param {string} unit */
function echo(value, unit) {
  const exact = (/** @type {number} */ x) =>
    x.toLocaleString("en-US", { maximumFractionDigits: 9 });
  if (unit === "percent") return `${exact(100 * value)}%`;
  if (WANTED[unit] !== TIME) return exact(value) + (unit === "bytes" ? " B" : "");
  return seconds(duration(value)) === value ? duration(value) : `${exact(value)} s`;
}

/** Its hint says how what is typed was read. @param {Asked} asked @param {string} labelledBy an id */
export function numberField({ unit, tolerance }, labelledBy, value = "") {
  const hint = element("p", { id: `${labelledBy}-hint`, "aria-live": "polite" });
  const field = element("input", {
    class: "typed",
    value,
    maxlength: "80",
    autocomplete: "off",
    autocapitalize: "off",
    "aria-labelledby": labelledBy,
    "aria-describedby": hint.id,
  });
  const explain = () => {
    const [typed, read] = [field.value.trim(), readNumber(field.value, unit)];
    const [wanted, unread] = [`Give ${WANTED[unit] ?? "a whole number"}.`, Number.isNaN(read)];
    const near = tolerance && ` It may be off by ${tolerance}.`;
    hint.className = typed && unread ? "error" : "hint";
    hint.textContent = (unread ? wanted : `Read as ${echo(read, unit)}.`) + near;
  };
  field.addEventListener("input", explain);
  explain();
  return { field, hint };
}
