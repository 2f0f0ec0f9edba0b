// Slowing, pausing, failing and reviving a processor at the cursor, and the list of such events.
// An edit only fills in the form's "events" option, so the link and the history follow by themselves.

import { button, element, select, setText } from "schedscope/dom.js";
import { ABSENT, DOWN, UP } from "schedscope/feedback/moment.js";
import { duration } from "schedscope/format.js";

/** @typedef {import("schedscope/feedback/moment.js").Processor} Processor */
/** @typedef {{time: number, action: string, processor: string, text: string, words: string}} Change */

const SLOWER = 4;

/** @type {Record<string, {label: string, title: string, allowed: (processor: Processor) => boolean}>} */
const ACTIONS = {
  slow: {
    label: "Slow",
    title: `From the cursor on, this processor takes ${SLOWER} times as long`,
    allowed: ({ state }) => state === UP,
  },
  pause: {
    label: "Pause",
    title: "From the cursor on, this processor is still and silent, but keeps its tasks",
    allowed: ({ state }) => state === UP,
  },
  fail: {
    label: "Fail",
    title: "At the cursor, this processor goes down and loses its tasks",
    allowed: ({ state }) => state !== DOWN && state !== ABSENT,
  },
  revive: {
    label: "Revive",
    title: "At the cursor, this processor is back at full speed",
    allowed: ({ state, pace, normal }) => state !== ABSENT && (state !== UP || pace !== normal),
  },
  join: {
    label: "Add one",
    title: "At the cursor, another processor like this one joins",
    allowed: () => true,
  },
};

export class Events {
  /** @type {Change[]} with any edits whose run has not arrived yet */ #changes = [];
  /** @type {Processor | null} */ #processor = null;

  /** @param {import("schedscope/lane.js").Lane} lane @param {(index: number) => void} choose */
  constructor(lane, choose) {
    this.lane = lane;
    const id = lane.picture.id;
    this.picker = select("Processor", {}, (value) => choose(Number(value)), {
      id: `${id}-processor`,
    });
    this.status = element("span", { id: `${id}-status` });
    this.buttons = Object.entries(ACTIONS).map(([action, { label, title }]) =>
      this.#editor(label, title, () => this.#with(action), { id: `${id}-${action}`, class: "" }),
    );
    this.actions = element(
      "div",
      { class: "mishaps", role: "group", "aria-label": "At the cursor" },
      ...this.buttons,
    );
    this.list = element("ol", { id: `${id}-events`, "aria-label": "Events" });
    this.hint = element("p", { class: "hint" });
    const chosen = element("p", { class: "chosen" }, this.picker, this.status);
    this.root = element("div", { class: "happenings" }, chosen, this.actions, this.list, this.hint);
  }

  /** A report has no form, and the form of a comparison edits its last run. */
  get #editable() {
    const { lane } = this;
    return Boolean(document.getElementById("control-events")) && lane === lane.player.lanes.at(-1);
  }

  load() {
    const { resources, extra } = this.lane.replay;
    this.#changes = extra.changes;
    this.picker.replaceChildren(
      ...resources.names.map((name, index) => element("option", { value: String(index) }, name)),
    );
    this.#listed = null;
  }

  /** @type {Change[] | null} */ #listed = null;

  /** @param {import("schedscope/feedback/moment.js").Moment} moment @param {Processor} processor */
  update(moment, processor) {
    const { replay, player } = this.lane;
    const finished = moment.over && moment.done === moment.total;
    this.#processor = processor;
    this.picker.value = String(processor.index);
    setText(this.status, `is ${moment.status(processor, (row) => replay.idOf(row))}`);
    this.actions.hidden = !this.#editable;
    Object.values(ACTIONS).forEach(({ allowed }, index) =>
      this.buttons[index].setAttribute("aria-disabled", String(finished || !allowed(processor))),
    );
    /** @type {Change[]} */
    const changes = replay.extra.changes;
    if (this.#listed !== changes) {
      const hadFocus = this.list.contains(document.activeElement);
      this.list.replaceChildren(...(this.#listed = changes).map((change) => this.#row(change)));
      if (hadFocus) this.picker.focus();
    }
    changes.forEach(({ time }, index) =>
      this.list.children[index].classList.toggle("ahead", time > player.time),
    );
    const invitation = finished
      ? "The run is over. Move the cursor back to change it."
      : "These act at the cursor, and leave the past as it is.";
    setText(this.hint, changes.length ? "" : this.#editable ? invitation : "No events.");
  }

  /** @param {Change} change */
  #row(change) {
    const visit = button(duration(change.time), "Go to this event", () =>
      this.lane.player.seek(change.time),
    );
    // What befalls a newcomer goes with it.
    const goes = (/** @type {Change} */ other) =>
      other === change || (change.action === "join" && other.processor === change.processor);
    const remove = this.#editor(
      "Remove",
      "Run again without this event",
      () => this.#changes.filter((other) => !goes(other)),
      {
        "aria-label": `Remove: ${change.words}`,
      },
    );
    return element(
      "li",
      {},
      visit,
      element("span", {}, change.words),
      this.#editable ? remove : "",
    );
  }

  /** The events, and one more at the cursor. @param {string} action */
  #with(action) {
    const { player, replay } = this.lane;
    const { name, pace, normal } = /** @type {Processor} */ (this.#processor);
    // Rounded up, so that nothing that was shown can change.
    const decimals = Math.max(0, 3 - Math.floor(Math.log10(replay.span[1])));
    const time = Number(
      (Math.ceil(player.time * 10 ** decimals - 1e-6) / 10 ** decimals).toFixed(decimals),
    );
    player.seek(time);
    let [processor, value] = [name, ""];
    if (action === "slow") value = `=${Number(((SLOWER * pace) / normal).toPrecision(6))}`;
    if (action === "join") {
      let count = 1;
      while (this.#changes.some((change) => change.processor === `N${count}`)) count++;
      [processor, value] = [`N${count}`, `=${normal}`];
    }
    const text = `${time}:${action}:${processor}${value}`;
    return [...this.#changes, { time, action, processor, text, words: "" }];
  }

  /**
   * A button whose `data-option` and `data-value` the page copies into its form.
   * @param {string} label @param {string} title @param {() => Change[]} edited @param {Record<string, string>} attributes
   */
  #editor(label, title, edited, attributes) {
    const made = button(
      label,
      title,
      () => {
        delete made.dataset.option;
        if (made.getAttribute("aria-disabled") === "true") return;
        this.#changes = edited();
        const value = this.#changes.map(({ text }) => text).join(";");
        Object.assign(made.dataset, { option: "events", value });
      },
      attributes,
    );
    return made;
  }
}
