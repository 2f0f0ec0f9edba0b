// A player that can keep the future to itself while the learner makes a prediction.

import { stillness } from "schedscope/dom.js";
import { Desk } from "schedscope/learn/desk.js";
import { Player } from "schedscope/player.js";

const GLIDE = 1400; // milliseconds from a question's moment to its answer's

/** A desk whose stage has one. Homework has none, and so needs no Plotly. */
export class ReplayDesk extends Desk {
  player = new LessonPlayer(this.stage);

  /** Off the page, the player leaves the keys alone. @param {HTMLElement} [content] */
  showBeside(content) {
    this.player.halt();
    super.showBeside(content);
  }
}

class LessonPlayer extends Player {
  /** @type {number[] | null} the steps beyond which nothing may be seen */ #horizon = null;
  #glide = 0;

  /** @param {number[] | null} steps one for each lane, or null to show everything */
  conceal(steps) {
    this.#horizon = steps;
    this.host.classList.toggle("concealed", steps !== null);
    this.knownUntil = steps && this.timed ? this.#positionOf(steps) : Infinity;
    for (const lane of this.lanes) {
      lane.scene?.conceal?.(steps !== null);
      lane.restyle();
    }
  }

  /** The time, or for a planner the step, at which the lanes stand at some steps. @param {number[]} steps */
  #positionOf(steps) {
    return Math.max(
      ...steps.map((step, i) => (this.timed ? this.lanes[i].replay.timeOf(step) : step)),
    );
  }

  /** @param {number} position */
  seek(position) {
    this.#glide++;
    if (this.#horizon && position >= this.#positionOf(this.#horizon)) this.goToSteps(this.#horizon);
    else super.seek(position);
  }

  /** @param {number[]} steps */
  goToSteps(steps) {
    this.#glide++;
    super.goToSteps(steps.map((step, index) => Math.min(step, this.#horizon?.[index] ?? step)));
  }

  toggle() {
    const { playing, position } = this;
    if (!playing && this.#horizon && position >= this.#positionOf(this.#horizon)) this.seek(0);
    super.toggle();
  }

  /** Stop, and leave the stage to whatever comes next. */
  halt() {
    this.#glide++;
    this.playing = false;
    this.#horizon = null;
  }

  /**
   * Play from a position to some steps, and pause there. Any other move breaks it off.
   * @param {number} from @param {number[]} steps
   */
  async glide(from, steps) {
    const [ticket, began, to] = [++this.#glide, performance.now(), this.#positionOf(steps)];
    const moves = from < to && !stillness.matches;
    for (let share = 0; moves && share < 1; share = (performance.now() - began) / GLIDE) {
      super.seek(from + (to - from) * share);
      await new Promise(requestAnimationFrame);
      if (ticket !== this.#glide) return;
    }
    this.goToSteps(steps);
  }
}
