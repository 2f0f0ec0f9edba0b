// The phases of the method, as buttons that jump to them, and what the picture's marks mean in each.

import { button, element } from "schedscope/dom.js";

/** @typedef {import("./method.js").Method} Method */

/** @type {Record<string, [label: string, about: string]>} */
const PHASES = {
  windows: ["Windows", "The intervals that each job may hold"],
  load: ["LP load", "The linear program spreads each job over its windows"],
  rounding: ["Rounding", "Each split job takes one window"],
  ledges: ["Ledges", "Gergov's ledges give each job a level, within the greatest load"],
  colours: ["Colours", "Three colours separate the jobs that overlap"],
  stacking: ["Stacking", "The colours run one after another"],
  compaction: ["Compaction", "Each job moves to its earliest free time"],
  greedy: ["Greedy", "Longest job first, where it starts earliest"],
  heuristics: ["First schedules", "The two quick algorithms give the search a start"],
  search: ["Search", "Integer programs raise the bound and shorten the schedule"],
  result: ["Result", "The finished schedule"],
};

export class PhaseStrip {
  /** @param {import("schedscope/lane.js").Lane} lane */
  constructor(lane) {
    this.lane = lane;
    const id = `${lane.picture.id}-phases`;
    this.root = element("div", { id, class: "phases", role: "group", "aria-label": "Phases" });
  }

  /** A button goes to its phase's first step, and from there to its last. @param {Method} method */
  load({ phases }) {
    const { lane } = this;
    const buttons = [...phases].map(([name, { first, last }]) => {
      const [label, about] = PHASES[name];
      const jump = () => {
        lane.player.playing = false;
        lane.player.seek(first <= lane.step && lane.step < last ? last : first);
      };
      return button(label, `${about}. Press again for its end.`, jump, {
        "data-phase": name,
        "data-repeats": "",
      });
    });
    this.root.replaceChildren(...buttons);
  }

  show() {
    const { kind } = this.lane.replay.event(this.lane.step);
    for (const phase of this.root.querySelectorAll("button"))
      phase.ariaCurrent = phase.dataset.phase === kind ? "step" : null;
  }
}

/** @param {Method} method @returns {string[][]} each key's class and words */
export function keysOf({ phase, extra }) {
  const cut = extra.ring && { cut: "Cut" };
  const layers = { "layer-1": "Colour 1", "layer-2": "Colour 2", "layer-3": "Colour 3" };
  const shares = { whole: "Whole job", "split-job": "Share of a split job" };
  /** @type {Record<string, object>} */
  const keys = {
    windows: { whole: "Needed", reserved: "Held only to be convex" },
    load: shares,
    rounding: shares,
    ledges: { ledge: "Ledge", "ledge lowest": "Lowest ledge, now removed", ...cut },
    colours: { ...layers, "layer-0": "No colour yet", ...cut },
    stacking: { ...layers, ...(cut && { "layer-4": "Crosses the cut" }), ...cut },
    compaction: { elsewhere: "Where it was" },
    greedy: { elsewhere: "Its other windows, at their earliest" },
  };
  const pins = !["windows", "load", "rounding"].includes(phase) && { pin: "Pin" };
  return Object.entries({ "io-cell": "I/O node", ...pins, ...keys[phase] });
}
