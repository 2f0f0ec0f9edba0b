// A sequence of captioned moments, shown one at a time in one player.

import { button, element, setText, tile } from "schedscope/dom.js";
import { noticeSlot, tell } from "schedscope/notices.js";
import { restore } from "schedscope/place.js";
import { turnWithArrows } from "schedscope/presenting/mode.js";
import { inWords } from "schedscope/server.js";

/** @typedef {{caption: string, lab: string, runs: string[]} & import("schedscope/place.js").Place} Moment `runs` are the queries of one or two scenarios */
/** @typedef {{sources: import("schedscope/sources.js").Source[], tiles: [string, string][], notices: import("schedscope/notices.js").Notice[]}} Content */
/** @typedef {import("schedscope/player.js").Player} Player */

export class Deck {
  index = 0;
  /** @type {(() => void) | null} called when another moment is asked for */ onTurn = null;
  #ticket = 0;

  /**
   * @param {HTMLElement} host holds the caption, the figures and the buttons
   * @param {Player} player
   * @param {() => Moment[]} moments
   * @param {(moment: Moment) => Promise<Content>} open
   */
  constructor(host, player, moments, open) {
    Object.assign(host.dataset, { moment: "" });
    this.host = host;
    this.player = player;
    this.moments = moments;
    this.open = open;
    this.caption = element("h2", { id: "moment-caption", "aria-live": "polite" });
    this.tiles = element("div", { class: "headline" });
    this.notices = noticeSlot();
    this.problem = element("p", { class: "warning", role: "alert", hidden: "" });
    this.counter = element("span");
    /** @param {string} sign @param {string} name @param {1 | -1} by */
    const turner = (sign, name, by) =>
      button(sign, name, () => this.turn(by), { class: "", "aria-label": name });
    this.back = turner("←", "Previous moment", -1);
    this.forward = turner("→", "Next moment", 1);
    const turning = element("div", { class: "turning" }, this.back, this.counter, this.forward);
    host.replaceChildren(this.caption, turning, this.tiles, this.notices, this.problem);
    turnWithArrows({ turn: (by) => this.turn(by), applies: () => moments().length > 1 });
  }

  /** @param {1 | -1} by */
  turn(by) {
    if (this.moments()[this.index + by]) this.go(this.index + by);
  }

  /** Bring the words up to date with the list. */
  relabel() {
    const moments = this.moments();
    setText(this.caption, moments[this.index]?.caption || `Moment ${this.index + 1}`);
    setText(this.counter, `${this.index + 1} of ${moments.length}`);
    this.back.disabled = !this.index;
    this.forward.disabled = this.index >= moments.length - 1;
  }

  /** @param {number} index */
  async go(index) {
    const { player, host } = this;
    const [moment, ticket] = [this.moments()[index], ++this.#ticket];
    this.index = index;
    this.relabel();
    this.onTurn?.();
    host.dataset.moment = "";
    player.playing = false;
    try {
      const { sources, tiles, notices } = await this.open(moment);
      if (ticket !== this.#ticket) return;
      player.host.hidden = false;
      const unmet = await restore(player, sources, moment);
      if (ticket !== this.#ticket) return;
      this.tiles.replaceChildren(...tiles.map(tile));
      tell(this.notices, ...unmet.map((text) => ({ text, warning: true })), ...notices);
      this.problem.hidden = true;
    } catch (error) {
      if (ticket !== this.#ticket) return;
      // The last picture must not stand under this moment's caption.
      player.host.hidden = true;
      this.tiles.replaceChildren();
      tell(this.notices);
      this.problem.textContent = inWords(error);
      this.problem.hidden = false;
    }
    host.dataset.moment = String(index + 1);
  }
}
