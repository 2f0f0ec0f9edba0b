// Numbers as people read them. engine/core/units.py spells them the same way.

import { date } from "schedscope/dates.js";

/** @typedef {import("schedscope/dates.js").Dates} Dates */

/** @type {[number, string][]} */
const SPANS = [
  [86400, "d"],
  [3600, "h"],
  [60, "min"],
  [1, "s"],
];
const LAST_DATE = 1e11;
const LADDERS = [
  { base: 1000, names: ["B", "kB", "MB", "GB", "TB", "PB", "EB"] },
  { base: 1024, names: ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"] },
];
const GROUPED = new Intl.NumberFormat("en-US");

/** @param {number} value */
const rounded = (value, decimals = 0) => Math.floor(value * 10 ** decimals + 0.5) / 10 ** decimals;

/** @param {number} value */
export const count = (value) => GROUPED.format(rounded(value) + 0);

/** Three significant digits, or all of the whole part. @param {number} value */
export function number(value) {
  const size = Math.abs(value);
  if (size >= 100 || size === 0) return count(value);
  const decimals = Math.min(9, 2 - Math.floor(Math.log10(size)));
  return rounded(value, decimals)
    .toFixed(decimals)
    .replace(/\.?0*$/, "");
}

/** The two largest units, as in "3 h 20 min". @param {number} seconds @returns {string} */
export function duration(seconds) {
  if (seconds < 0) return `−${duration(-seconds)}`;
  if (seconds < 59.95) return `${number(seconds)} s`;
  for (let index = 0; index < SPANS.length - 1; index++) {
    const [[large, largeName], [small, smallName]] = [SPANS[index], SPANS[index + 1]];
    if (seconds + small / 2 >= large && (large === 60 || seconds >= large - 30)) {
      const [total, each] = [rounded(seconds / small), large / small];
      const rest = total % each;
      return `${count((total - rest) / each)} ${largeName}${rest ? ` ${rest} ${smallName}` : ""}`;
    }
  }
  return "1 min";
}

/** A moment in a run: a date, or else as in "day 3 14:20:00". @param {number} seconds @param {Dates | null} dates */
export function clock(seconds, dates = null) {
  if (dates && dates.origin + seconds >= 0 && dates.origin + seconds < LAST_DATE)
    return date(seconds, dates);
  const days = Math.floor(seconds / 86400);
  const text = new Date(Math.floor(seconds % 86400) * 1000).toISOString().slice(11, 19);
  return days ? `day ${days} ${text}` : text;
}

/** @param {number} share */
export const percent = (share) => `${rounded(share * 100, 1)}%`;

/** @param {number} value */
export function bytes(value) {
  const power = Math.min(6, Math.floor(Math.log10(Math.max(Math.abs(value), 1)) / 3));
  return `${number(value / 1000 ** power)} ${LADDERS[0].names[power]}`;
}

/**
 * An amount keeps its unit unless that would take too many digits.
 * @param {number} value @param {string} unit
 * @returns {[number, string]} the size, in `unit`, of the unit to show it in, and its name
 */
export function handiest(value, unit) {
  const ladder = LADDERS.find(({ names }) => names.includes(unit));
  const size = Math.abs(value);
  if (!ladder || !size || (size >= 0.01 && size < 10_000)) return [1, unit];
  const steps = ladder.names.map((_, at) => ladder.base ** (at - ladder.names.indexOf(unit)));
  const best = Math.max(0, steps.filter((step) => size >= step).length - 1);
  return [steps[best], ladder.names[best]];
}

/** @param {number} value @param {string} unit */
function amount(value, unit) {
  const [step, name] = handiest(value, unit);
  return `${number(value / step)} ${name}`;
}

/** In Slurm's units, which are powers of 1,024. @param {number} megabytes */
export function memory(megabytes) {
  if (megabytes >= 1024 ** 2) return `${number(megabytes / 1024 ** 2)} TB`;
  return megabytes >= 1024 ? `${number(megabytes / 1024)} GB` : `${count(megabytes)} MB`;
}

/** @param {number} value @param {string} noun */
export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @type {Record<string, (value: number) => string>} */
const UNITS = { count, number, duration, clock, percent, bytes };

/** A unit that is not one of UNITS is a noun to count. @param {number} value @param {string} unit @param {Dates | null} dates */
export function show(value, unit, dates = null) {
  if (!Number.isFinite(value)) return "–";
  if (unit === "clock") return clock(value, dates);
  if (unit === "units" || LADDERS.some(({ names }) => names.includes(unit)))
    return amount(value, unit);
  return UNITS[unit]?.(value) ?? plural(value, unit.replaceAll("_", " "));
}

/** Keep a number on one line with its unit. @param {string} text */
export const unbroken = (text) => text.replace(/(?<=\d) (?=(s|min|h|d|[kMGTP]B)\b)/g, "\u00a0");
