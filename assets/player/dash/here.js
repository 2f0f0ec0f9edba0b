// The player of a lab's page or of Compare. Its place goes into the address, bookmarks and reports.

import { Address } from "schedscope/dash/address.js";
import { offerBookmarks } from "schedscope/dash/bookmarks.js";
import { byId } from "schedscope/dom.js";
import { announce } from "schedscope/notices.js";
import { capture, inLink, restore } from "schedscope/place.js";
import { Player } from "schedscope/player.js";
import { serverSource } from "schedscope/sources.js";

/** @typedef {import("schedscope/place.js").Place} Place */
/** @typedef {{lab: string, query: string, attempt?: string, label?: string}} Ticket */
/** @typedef {{place: Place, damaged: string}} Linked what the server read in the page's link */

export class Here {
  player = new Player(byId("stage"));
  /** The page's query, without the place. It is empty until a run is shown. */
  query = "";
  /** @type {Ticket[]} one for each lane */ #tickets = [];
  #asked = 0;
  #address = new Address(() => inLink(this.query, this.place));
  #linked;
  #tab;
  #bookmark;
  /** The time at which this input's first run opens by itself. */
  #opening = 0;

  /** @param {Linked} linked */
  constructor(linked) {
    this.#linked = linked;
    this.#tab = linked.place.tab;
    this.#bookmark = offerBookmarks(this.player, () => ({
      lab: this.#tickets[0].lab,
      runs: this.#tickets.map(({ query }) => query),
      ...this.place,
    }));
    document.getElementById("tabs")?.addEventListener("change", ({ target }) => {
      this.#tab = /** @type {HTMLInputElement} */ (target).value;
      this.#address.update();
    });
    byId("report-form").addEventListener("formdata", ({ formData }) => {
      for (const [name, value] of Object.entries(this.place))
        if (value !== undefined) formData.set(name, String(value));
    });
  }

  /** @returns {Place} */
  get place() {
    return this.player.lanes.length ? { ...capture(this.player), tab: this.#tab } : {};
  }

  /** The place for a comparison, whose runs share a clock but not their steps. @returns {Place} */
  get placeToCompare() {
    if (!this.query) return {};
    const { timed, time, lanes } = this.player;
    const [{ step, replay }] = lanes;
    const moved = timed ? time !== this.#opening : step !== replay.opening;
    const cursor = moved && (timed ? { time } : { step });
    return { ...capture(this.player), step: undefined, time: undefined, ...cursor };
  }

  /**
   * The first runs open at the link's place, and later ones where the clock stands.
   * @param {string} query @param {Ticket[]} tickets
   * @param {boolean} [afresh] for another input, in which the clock and the selection mean nothing
   * @returns {Promise<boolean>} whether these runs are on screen
   */
  async show(query, tickets, afresh = false) {
    const [{ player }, asked] = [this, ++this.#asked];
    const sources = tickets.map((ticket) => serverSource(ticket, ticket.label));
    const before = player.host.dataset.shown;
    // A cursor that still stands at an observing plan's peak follows it.
    const peak = player.lanes.length === 1 && player.lanes[0].replay.extra?.plan?.time;
    const follows = query !== this.query && Math.abs(player.time - (peak || NaN)) < 1e-3;
    player.onRest = null;
    if (!this.query) {
      const unmet = await restore(player, sources, this.#linked.place);
      const text = [this.#linked.damaged, ...unmet].filter(Boolean).join(" ");
      if (text) announce({ text, warning: true });
    } else if (afresh) {
      player.selection = null;
      for (const { timeline } of player.lanes) timeline.zoomed = null;
      await player.show(sources, {});
    } else {
      await player.show(sources, query === this.query ? capture(player) : follows ? {} : undefined);
    }
    if (asked !== this.#asked) return false;
    player.onRest = () => this.#address.update();
    if (player.host.dataset.shown === before) return false;
    const [{ replay }] = player.lanes;
    if (afresh || follows || !this.query) this.#opening = replay.timeOf(replay.opening);
    this.#bookmark.disabled = false;
    [this.query, this.#tickets] = [query, tickets];
    this.#address.open(query);
    return true;
  }
}
