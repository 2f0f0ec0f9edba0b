// Pinned runs. They belong to this tab, and the first is the baseline.

const MOST_PINS = 5; // with the run on screen, a full comparison

/** @param {string} lab @returns {{query: string, metrics: object}[]} */
export const pinned = (lab) => JSON.parse(sessionStorage.getItem(`pins:${lab}`) ?? "[]");

/** @param {{lab: string, query: string}} ticket @param {object} metrics */
export function togglePin({ lab, query }, metrics) {
  const before = pinned(lab);
  const pins = before.filter((pin) => pin.query !== query);
  if (pins.length === before.length) pins.push({ query, metrics });
  if (pins.length > MOST_PINS) pins.splice(1, 1);
  sessionStorage.setItem(`pins:${lab}`, JSON.stringify(pins));
}

/** @param {string} lab @param {string[]} queries */
export const compareLink = (lab, queries) =>
  `/compare?${new URLSearchParams([["lab", lab], ...queries.map((query) => ["run", query])])}`;
