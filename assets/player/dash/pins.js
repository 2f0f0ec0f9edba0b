// Pinned runs. They belong to this tab, and the first is the baseline.

import { announce } from "schedscope/notices.js";

const MOST_PINS = 5; // with the run on screen, a full comparison

/** @param {string} lab @returns {{query: string, figures: object}[]} */
export const pinned = (lab) => JSON.parse(sessionStorage.getItem(`pins:${lab}`) ?? "[]");

/** @param {{lab: string, query: string}} ticket @param {object} figures @param {() => void} show */
export function togglePin({ lab, query }, figures, show) {
  const before = pinned(lab);
  const pins = before.filter((pin) => pin.query !== query);
  if (pins.length === before.length) pins.push({ query, figures });
  const lost = pins.length > MOST_PINS && pins.splice(1, 1);
  const text = `Only ${MOST_PINS} runs can be pinned. The oldest after the baseline was unpinned.`;
  replacePins(lab, pins, show, lost ? text : "");
}

/** @param {string} lab @param {() => void} show */
export const clearPins = (lab, show) => replacePins(lab, [], show, "The pins were cleared.");

/** @param {string} lab @param {object[]} pins @param {() => void} show @param {string} [text] what was lost */
function replacePins(lab, pins, show, text) {
  const before = pinned(lab);
  sessionStorage.setItem(`pins:${lab}`, JSON.stringify(pins));
  show();
  // An older Undo goes in any case, since it would lose this change.
  announce(text ? { text, undo: () => replacePins(lab, before, show) } : undefined);
}

/** @param {string} lab @param {string[]} queries */
export const compareLink = (lab, queries) =>
  `/compare?${new URLSearchParams([["lab", lab], ...queries.map((query) => ["run", query])])}`;

/** @param {string} lab @param {string[]} queries the pins to keep */
export function keepPins(lab, queries) {
  const kept = pinned(lab).filter((pin) => queries.includes(pin.query));
  sessionStorage.setItem(`pins:${lab}`, JSON.stringify(kept));
}
