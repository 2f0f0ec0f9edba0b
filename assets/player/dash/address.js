// Keeping a page's query, and where the user is within it, in its address.

import { queryOf } from "schedscope/server.js";

const AT_MOST_EVERY = 350; // milliseconds; Safari refuses more than 100 changes in 30 seconds

/** A query with more parameters. Lists are written with commas. @param {string} query @param {Record<string, any>} place */
export const withPlace = (query, place) =>
  [query, queryOf(place).replaceAll("%2C", ",")].filter(Boolean).join("&");

export class Address {
  #query = "";
  #timer = 0;
  /** A link that could not be opened stays, so that a reload tries it again. */
  #unopened = false;

  /** @param {() => Record<string, any>} place what to add after the query */
  constructor(place) {
    this.place = place;
    // The address trails the cursor, most of all during play.
    const beforeCopying = (/** @type {Event} */ { target }) => {
      if (this.#query && target instanceof Element && target.closest("[data-copy=link]"))
        this.#write("replaceState");
    };
    addEventListener("click", beforeCopying, true);
  }

  /** A new query is a step in the browser's history; the first only names the page. @param {string} query */
  open(query) {
    const isNew = this.#query && query !== this.#query;
    if (!this.#query) this.#unopened = Boolean(document.querySelector("#link-error:not([hidden])"));
    this.#query = query;
    if (isNew || !this.#unopened) this.#write(isNew ? "pushState" : "replaceState");
  }

  update() {
    if (this.#timer || !this.#query || this.#unopened || this.#text() === location.search) return;
    this.#write("replaceState");
    this.#timer = setTimeout(() => {
      this.#timer = 0;
      this.update();
    }, AT_MOST_EVERY);
  }

  /** @param {"pushState" | "replaceState"} how */
  #write(how) {
    this.#unopened = false;
    history[how](null, "", this.#text());
    sessionStorage.setItem(`last:${location.pathname}`, location.search);
  }

  #text() {
    return `?${withPlace(this.#query, this.place())}`;
  }
}
