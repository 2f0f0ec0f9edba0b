// The game on the Learn page, which ends with the engine's verdict and a replay beside its rivals.

import { button, element } from "schedscope/dom.js";
import { paragraphs, table } from "schedscope/learn/desk.js";
import { Game } from "schedscope/learn/game.js";
import { offlineSource } from "schedscope/sources.js";

/** @extends {Game<import("schedscope/learn/player.js").ReplayDesk>} */
export class ScoredGame extends Game {
  /**
   * A good schedule is only shown beside the learner's, whose moves and verdict stay.
   * @param {import("schedscope/learn/game.js").Position} position @param {boolean} moved @param {boolean} [comparing]
   */
  async conclude(position, moved, comparing = false) {
    const { goal, jobs, result } = position;
    if (!result) return;
    const { met, verdict, violations, better } = result;
    const good = comparing ? better : null;
    const { scores, runs } = good ?? result;
    const { desk, controls, referee } = this;
    const { player } = desk;
    const heading = element("h2", {
      id: "verdict",
      tabindex: "-1",
      class: met ? "right" : "wrong",
    });
    heading.append(verdict);
    const other = button(
      good ? "See FCFS and EASY" : "See a good schedule",
      "",
      () => this.conclude(position, true, !good),
      { id: "game-solution", class: "" },
    );
    const outcome = met ? `Goal reached. ${result.moral}` : `The goal is to ${goal} on mean wait.`;
    this.say("");
    desk.words.replaceChildren(
      heading,
      ...paragraphs([good?.about ?? outcome]),
      table(scores, "Score"),
      element("p", { id: "game-audit" }, violations[0] ?? "✓ The audit passed this schedule."),
      better ? other : "",
      this.message,
    );
    desk.foot.replaceChildren(controls.u, controls.r, ...(referee?.ending() ?? []));
    if (moved) heading.focus();
    delete desk.root.dataset.showing;
    desk.stage.classList.add("scored");
    player.selection = null;
    player.conceal(null);
    await player.show(
      runs.map((run) => offlineSource(run, run.label)),
      { time: 0 },
    );
    if (referee !== this.referee || !player.lanes.length) return;
    if (player.lanes[0].timeline.zoomed) player.lanes[0].timeline.showRange(null);
    player.seek(Math.max(...jobs.map((job) => job.submit)));
    desk.root.dataset.showing = good ? "good schedule" : "result";
  }
}
