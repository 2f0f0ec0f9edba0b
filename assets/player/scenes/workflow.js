// The workflow's graph at one step of its planning.

import { blankCanvas } from "schedscope/canvas.js";
import { count, duration, plural } from "schedscope/format.js";
import { showChoice } from "schedscope/workflow/choice.js";
import { Convergence } from "schedscope/workflow/convergence.js";
import { Draft } from "schedscope/workflow/draft.js";
import { Graph } from "schedscope/workflow/graph.js";
import { paintMarks } from "schedscope/workflow/marks.js";

const VIEWS = { tasks: "Every task", groups: "Grouped" };

export default class WorkflowScene {
  #shape = "";
  #view = "";

  /** @param {import("schedscope/lane.js").Lane} lane */
  constructor(lane) {
    this.lane = lane;
    this.draft = new Draft(lane);
    this.graph = new Graph(this.draft, this.draft.extra.view);
    this.convergence = new Convergence(lane);
    this.canvas = lane.addCanvas(
      (x, y) => lane.select(this.graph.taskAt(x, y)),
      (x, y) => this.#about(this.graph.taskAt(x, y)),
    );
  }

  load() {
    const { lane } = this;
    this.draft = new Draft(lane);
    const { edges, layouts, view } = this.draft.extra;
    const shape = `${plural(lane.replay.rows.length, "task")}, ${plural(edges.parent.length, "edge")}`;
    // The user's choice of view lasts for as long as the workflow does.
    if (shape !== this.#shape) [this.#shape, this.#view] = [shape, view];
    lane.heading.textContent = shape;

    const choose = (/** @type {string} */ name) => {
      this.graph = new Graph(this.draft, (this.#view = name));
      lane.picture.dataset.view = name;
      lane.invalidate();
    };
    const menu = lane.viewMenu(VIEWS, choose, view);
    menu.value = this.#view;
    lane.tools.replaceChildren(layouts.tasks ? menu : "");
    choose(this.#view);
  }

  /** @param {boolean} on */
  conceal(on) {
    this.draft.conceal(on);
  }

  draw() {
    const { lane, draft } = this;
    draft.update();
    this.graph.draw(blankCanvas(this.canvas, lane.size.width, lane.size.height));
    if (!draft.extra.offers) this.convergence.draw();
    lane.timeline.root.classList.toggle("drafting", lane.step < lane.replay.steps - 1);
    const placed = `${count(lane.state.work.length)} placed`;
    this.canvas.setAttribute("aria-label", `The workflow: ${this.#shape}, ${placed}.`);
  }

  /** @param {CanvasRenderingContext2D} context @param {import("schedscope/gantt.js").View} view */
  overlay(context, view) {
    this.draft.update();
    this.#describe(paintMarks(context, this.draft, view));
  }

  /** @param {HTMLElement} host */
  comment(host) {
    if (this.draft.extra.offers) showChoice(host, this.draft);
    else this.convergence.show(host);
  }

  /** @param {boolean} allTransfers */
  #describe(allTransfers) {
    const { lane, draft, graph } = this;
    const listed = (/** @type {string} */ words) => (draft.extra.offers ? words : "");
    const merged =
      graph.grouped && graph.layout.nodes.label.some((name) => name.startsWith("h 1–"));
    lane.legend.show([
      ["critical", draft.concealed ? "" : "Critical path"],
      ["focus", lane.selected >= 0 ? "Selected" : listed("This step")],
      ["ready", listed("Ready")],
      ["offered", listed("Offer not taken")],
      ["transfer", allTransfers ? "Transfer" : "Transfer (zoom for all)"],
      ["note", merged ? "h: heights" : ""],
    ]);
  }

  /** @param {number} task */
  #about(task) {
    if (task < 0) return "";
    const { replay } = this.lane;
    const block = this.draft.blocks[task];
    const place =
      block &&
      `${replay.resources.names[block.lo]}, ${duration(block.start)} to ${duration(block.end)}`;
    return `${replay.idOf(task)}: ${place ?? "not placed yet"}`;
  }
}
