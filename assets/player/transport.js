// The row of controls under the replay.

import { commonDates } from "schedscope/dates.js";
import { button, element, select, setText } from "schedscope/dom.js";
import { clock, count } from "schedscope/format.js";
import { showKeys } from "schedscope/keys.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];
const ICONS = {
  start: "M3 3h2v10H3zM13 3v10L6 8z",
  back: "M11 3v10L4 8z",
  forward: "M5 3v10l7-5z",
  end: "M11 3h2v10h-2zM3 3v10l7-5z",
  bookmark: "M4 2h8v12l-4-3-4 3z",
};

/** @param {string} id @param {keyof ICONS} icon @param {string} title @param {() => void} action */
export function iconButton(id, icon, title, action) {
  const made = button("", title, action, { id, class: "icon", "aria-label": title });
  made.innerHTML = `<svg viewBox="0 0 16 16" aria-hidden="true"><path d="${ICONS[icon]}"/></svg>`;
  return made;
}

export class Transport {
  /** @param {import("schedscope/player.js").Player} player */
  constructor(player) {
    this.player = player;
    const all = (/** @type {number} */ step) => () =>
      player.goToSteps(player.lanes.map(() => step));
    this.play = button("Play", "Play or pause (Space)", () => player.toggle(), {
      id: "play",
      class: "primary",
    });
    const speed = select(
      "Speed",
      SPEEDS.map((each) => [String(each), `${each}×`]),
      (value) => (player.speed = Number(value)),
      { id: "speed" },
    );
    speed.value = "1";
    this.kinds = select("Where the step buttons stop", {}, (kind) => (player.stepKind = kind), {
      id: "step-kind",
    });
    this.scrub = element("input", {
      id: "scrub",
      type: "range",
      min: "0",
      step: "any",
      "aria-label": "Position in the run",
    });
    this.scrub.addEventListener("input", () => player.seek(Number(this.scrub.value)));
    this.clock = element("output", { id: "clock", "aria-live": "off" });
    this.counter = element("span", { class: "counter" });
    this.root = element(
      "div",
      { class: "transport card" },
      iconButton("to-start", "start", "Go to the start (Home)", all(0)),
      iconButton("step-back", "back", "Step back (←)", () => player.stepBy(-1)),
      this.play,
      iconButton("step-forward", "forward", "Step forward (→)", () => player.stepBy(1)),
      iconButton("to-end", "end", "Go to the end (End)", all(Number.MAX_SAFE_INTEGER)),
      this.kinds,
      speed,
      this.scrub,
      this.clock,
      this.counter,
      button("?", "List the keys", showKeys, { id: "keys", "aria-label": "List the keys" }),
    );
  }

  /** Offer to step from one event of a kind to the next, such as from backfill to backfill. */
  load() {
    const { player, kinds } = this;
    const present = player.lanes[0].replay.kinds();
    if (!present.includes(player.stepKind)) player.stepKind = "";
    kinds.replaceChildren(
      ...["", ...present].map((kind) => new Option(`Each ${kind || "step"}`, kind)),
    );
    kinds.value = player.stepKind;
    kinds.hidden = player.lanes.length > 1 || present.length < 2;
  }

  /** @param {boolean} withWords */
  draw(withWords) {
    const { player } = this;
    const [{ step, replay }] = player.lanes;
    Object.assign(this.clock.dataset, { time: player.time, step });
    if (!withWords) return;
    const steps = `step ${count(step + 1)} of ${count(replay.steps)}`;
    setText(this.play, player.playing ? "Pause" : "Play");
    setText(this.clock, player.timed ? clock(player.time, commonDates(player.lanes)) : steps);
    setText(this.counter, player.timed && player.lanes.length === 1 ? steps : "");
    this.scrub.max = String(player.end);
    this.scrub.value = String(player.destination ?? player.position);
    this.scrub.setAttribute("aria-valuetext", this.clock.value);
  }
}
