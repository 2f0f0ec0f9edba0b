// The bars on a selected job's card.

import { element } from "schedscope/dom.js";
import { count, duration } from "schedscope/format.js";

/** @param {[string, number][]} factors */
export const priorityOf = (factors) =>
  Math.max(
    1,
    factors.reduce((sum, [, points]) => sum + points, 0),
  );

/** A waiting job's priority, by factor. @param {[string, number][]} factors */
export function priorityBar(factors) {
  if (!factors.length) return [];
  const total = priorityOf(factors);
  const most = Math.max(1, ...factors.map(([, points]) => points));
  const rows = factors.flatMap(([name, points]) => [
    element("span", {}, name),
    element("i", { style: `width: ${(100 * Math.max(0, points)) / most}%` }),
    element("span", { class: "points" }, count(points)),
  ]);
  const sum = [element("b", {}, "Priority"), element("b", { class: "total" }, count(total))];
  return [element("div", { class: "factors" }, ...sum, ...rows)];
}

/** A job's wait until it first starts, by cause. @param {Record<string, number>} split @param {string} name */
export function splitBar(split, name) {
  const parts = Object.entries(split)
    .filter(([, seconds]) => seconds > 0)
    .sort((a, b) => b[1] - a[1]);
  if (!parts.length) return [];
  const bars = parts.map(([cause, seconds]) =>
    element("i", { "data-kind": cause, style: `flex: ${seconds}` }),
  );
  const words = parts.map(([cause, seconds]) => `${duration(seconds)} ${cause}`).join(", ");
  return [
    element("div", { class: "split" }, ...bars),
    element("p", { class: "hint" }, `${name}: ${words}`),
  ];
}
