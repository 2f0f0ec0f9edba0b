// Pinned runs. They belong to this tab, and the first is the baseline.

const MOST_PINS = 5; // with the run on screen, a full comparison

/** @param {string} lab @returns {{query: string, figures: object}[]} */
export const pinned = (lab) => JSON.parse(sessionStorage.getItem(`pins:${lab}`) ?? "[]");

/** @param {{lab: string, query: string}} ticket @param {object} figures */
export function togglePin({ lab, query }, figures) {
  const before = pinned(lab);
  const pins = before.filter((pin) => pin.query !== query);
  if (pins.length === before.length) pins.push({ query, figures });
  if (pins.length > MOST_PINS) pins.splice(1, 1);
  sessionStorage.setItem(`pins:${lab}`, JSON.stringify(pins));
}

/** @param {string} lab @param {string[]} queries */
export const compareLink = (lab, queries) =>
  `/compare?${new URLSearchParams([["lab", lab], ...queries.map((query) => ["run", query])])}`;

/** @param {string} lab @param {string[]} queries the pins to keep */
export function keepPins(lab, queries) {
  const kept = pinned(lab).filter((pin) => queries.includes(pin.query));
  sessionStorage.setItem(`pins:${lab}`, JSON.stringify(kept));
}
