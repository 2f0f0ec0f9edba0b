// A round of the game in a student's file. It ends with the student's own schedule, and no verdict
// but the arithmetic: the engine gives the mark.

import { element, tile } from "schedscope/dom.js";
import { duration } from "schedscope/format.js";
import { agenda, waited } from "schedscope/learn/agenda.js";
import { paragraphs } from "schedscope/learn/desk.js";
import { Game } from "schedscope/learn/game.js";

/** @extends {Game<import("schedscope/learn/desk.js").Desk>} */
export class HomeworkGame extends Game {
  /** @param {import("schedscope/learn/desk.js").Desk} desk */
  constructor(desk) {
    super(desk);
    Object.assign(this.controls.h, { hidden: true, disabled: true });
    this.how[1] = this.how[1].replace(", U undoes and H hints", " and U undoes");
  }

  /** @param {import("schedscope/learn/game.js").Position} position @param {boolean} moved */
  async conclude(position, moved) {
    const { desk, controls } = this;
    const { jobs, now, brief, goal, target } = position;
    const mean = jobs.reduce((sum, job) => sum + waited(job, now), 0) / jobs.length;
    const heading = element("h2", { id: "verdict", tabindex: "-1" }, "Every job has started");
    this.tally.replaceChildren(
      tile(["Your mean wait", duration(mean)]),
      tile([`To ${goal}`, duration(target)]),
    );
    const again = "These moves are your answer. You may take them back and try again.";
    desk.words.replaceChildren(heading, ...paragraphs([brief]), this.tally, ...paragraphs([again]));
    desk.foot.replaceChildren(controls.u, controls.r);
    const rows = agenda(position, "", () => {});
    desk.stage.replaceChildren(element("div", { class: "card agenda", inert: "" }, ...rows));
    if (moved) heading.focus();
    desk.root.dataset.showing = "result";
  }
}
