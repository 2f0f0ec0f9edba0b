// Keeping the cursor and the selection in the page's address.

import { queryOf } from "schedscope/server.js";

const AT_MOST_EVERY = 350; // milliseconds; Safari refuses more than 100 changes in 30 seconds

/** A number in the address, if it is one. @param {string} name */
export function numberInAddress(name) {
  const value = parseFloat(new URLSearchParams(location.search).get(name) ?? "");
  return Number.isFinite(value) && value >= 0 ? value : undefined;
}

export class Address {
  #query = "";
  #timer = 0;

  /** @param {() => Record<string, string | number | null>} place what to add after the query */
  constructor(place) {
    this.place = place;
  }

  /** A new query is a step in the browser's history; the first only names the page. @param {string} query */
  open(query) {
    const isNew = this.#query && query !== this.#query;
    this.#query = query;
    history[isNew ? "pushState" : "replaceState"](null, "", this.#text());
    sessionStorage.setItem(`last:${location.pathname}`, location.search);
  }

  update() {
    if (this.#timer || !this.#query || this.#text() === location.search) return;
    history.replaceState(null, "", this.#text());
    sessionStorage.setItem(`last:${location.pathname}`, location.search);
    this.#timer = setTimeout(() => {
      this.#timer = 0;
      this.update();
    }, AT_MOST_EVERY);
  }

  #text() {
    const rest = queryOf(this.place());
    return `?${this.#query}${rest && "&"}${rest}`;
  }
}
