// The cards in which a plan is written. Typing changes the draft and redraws nothing, so no answer
// from the server can take away what is being typed.

import { button, element } from "schedscope/dom.js";
import { errorAt, field } from "schedscope/plan/fields.js";

/** @typedef {import("schedscope/plan/fields.js").Field} Field */
/** @typedef {import("schedscope/plan/fields.js").Texts} Texts */
/** @typedef {{own: Texts, costs: Texts, node: Texts[], option: Texts[]}} Draft as in plans/draft.py */
/** @typedef {Record<keyof Draft, Record<string, Field>> & {most: Record<string, number>, pseudonyms: boolean}} Fields */

const VERBS = { buy: "Buy", retire: "Retire" };
const GOAL = ["goal_metric", "goal_relation", "goal", "growth"];

/** @param {string} className @param {...(Node | string)} children */
const div = (className, ...children) => element("div", { class: className }, ...children);

export class Editor {
  host = div("editor");
  /** @type {Draft} */ draft = { own: {}, costs: {}, node: [], option: [] };
  /** @type {Fields} */ fields = /** @type {any} */ (null);
  /** @type {string[][]} for each option, the changes that it could add */ changes = [];
  /** @type {string[]} what each option is called */ names = [];
  /** @type {Map<string, boolean>} the folds that the user has opened or closed */ #folds =
    new Map();

  /**
   * @param {(before?: Draft, said?: string) => void} changed with the draft that Undo restores
   * @param {() => void} propose
   */
  constructor(changed, propose) {
    this.changed = changed;
    this.propose = propose;
    this.host.addEventListener("input", () => changed());
    this.host.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && event.target instanceof HTMLTextAreaElement)
        event.preventDefault();
    });
  }

  /** @param {string} [focus] the path of a field, or else the focus stays where it is */
  draw(focus) {
    const active = /** @type {HTMLInputElement} */ (document.activeElement);
    const { id, selectionStart, selectionEnd } = active;
    const wasHere = this.host.contains(active);
    const { own, costs, node } = this.draft;
    const rest = ["measure", "choose", "workloads", "baseline"];
    this.host.replaceChildren(
      div("question", ...this.#own(["question"])),
      div("options", ...this.draft.option.map((each, at) => this.#option(each, at)), this.#adder()),
      errorAt("option"),
      this.#fold("Nodes and budget", Boolean(node.length || own.budget), ...this.#nodes()),
      this.#fold(
        "Goal and growth",
        Boolean(own.goal || own.growth),
        div("fields", ...this.#own(GOAL)),
      ),
      this.#fold(
        "Costs, energy and carbon",
        Object.values(costs).some(Boolean),
        div("fields", ...this.#fields(costs, this.fields.costs, "costs.")),
        element("p", { class: "hint" }, "The brief lists what you leave empty as an assumption."),
      ),
      this.#fold(
        "How options are compared",
        rest.some((key) => own[key]),
        div("fields", ...this.#own(rest)),
      ),
    );
    this.update();
    const target = document.getElementById(focus ? `plan.${focus}` : wasHere ? id : "");
    target?.focus();
    if (!focus && (target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement))
      target.setSelectionRange(selectionStart, selectionEnd);
  }

  /** What depends on other fields: names, and the menus of changes. */
  update() {
    this.draft.option.forEach((option, at) => {
      const part = (/** @type {string} */ key) =>
        document.getElementById(`plan.option.${at}.${key}`);
      part("name")?.setAttribute("placeholder", this.names[at] ?? "");
      /** @type {Record<string, HTMLElement>} */
      const groups = {};
      for (const [key, { label, group = "", help = "" }] of Object.entries(this.#changes())) {
        const shown = part(key)?.previousElementSibling;
        if (shown) shown.textContent = label;
        if (shown || !(key.includes(":") || this.changes[at]?.includes(key))) continue;
        groups[group] ??= element("optgroup", { label: group });
        groups[group].append(element("option", { value: key, title: help }, label));
      }
      const menu = element("select", {}, element("option", { value: "" }, "Add a change…"));
      menu.append(...Object.values(groups));
      // Writing to an open menu would close it.
      const adder = /** @type {HTMLSelectElement} */ (part("add"));
      if (adder.innerHTML === menu.innerHTML) return;
      adder.replaceChildren(...menu.children);
      adder.selectedIndex = 0;
    });
  }

  /** @returns {Record<string, Field>} */
  #changes() {
    const nodes = Object.entries(VERBS).flatMap(([verb, word]) =>
      this.draft.node.map(({ id, name }, at) => [
        `${verb}:${id}`,
        { label: `${word}: ${name || `Type ${at + 1}`}`, placeholder: "how many", group: "Nodes" },
      ]),
    );
    const first = { "buy:new": { label: "Buy nodes of a new type", group: "Nodes" } };
    const room = this.draft.node.length < this.fields.most.node;
    return { ...Object.fromEntries(nodes), ...(room && first), ...this.fields.option };
  }

  /** @param {() => string | void} change it gives the field to go to @param {string} [said] beside Undo */
  #apply(change, said) {
    const before = structuredClone(this.draft);
    this.draw(change() ?? undefined);
    this.changed(said ? before : undefined, said);
  }

  /** @param {Texts} texts @param {Record<string, Field>} fields */
  #fields(texts, fields, stem = "") {
    return Object.entries(fields)
      .filter(([key, { unused }]) => !unused || texts[key])
      .map(([key, about]) => field(texts, key, about, stem + key));
  }

  /** @param {string[]} keys */
  #own(keys) {
    return keys.map((key) => field(this.draft.own, key, this.fields.own[key], key));
  }

  /** @param {string} title @param {boolean} inUse @param {...Node} content */
  #fold(title, inUse, ...content) {
    const summary = element("summary", {}, title);
    const made = element("details", { class: "card fold" }, summary, ...content);
    made.open = this.#folds.get(title) ?? inUse;
    summary.addEventListener("click", () => this.#folds.set(title, !made.open));
    return made;
  }

  #adder() {
    const options = this.draft.option;
    const add = () => this.#apply(() => `option.${options.push({}) - 1}.add`);
    const made = button("Add an option", "", add, { class: "adder", id: "plan.add" });
    made.hidden = options.length >= this.fields.most.option;
    return made;
  }

  /** @param {Texts} option @param {number} at */
  #option(option, at) {
    const [options, stem, changes] = [this.draft.option, `option.${at}.`, this.#changes()];
    const copy = () => {
      options.splice(at + 1, 0, { ...option, name: option.name ? `${option.name} (copy)` : "" });
      this.changes.splice(at, 0, this.changes[at]);
      this.names.splice(at, 0, this.names[at]);
      return `option.${at + 1}.name`;
    };
    const remove = () => {
      for (const list of [options, this.changes, this.names]) list.splice(at, 1);
      return "add";
    };
    const copier = button("Copy", "Copy this option", () => this.#apply(copy));
    copier.disabled = options.length >= this.fields.most.option;
    const remover = button("Remove", "Remove this option", () =>
      this.#apply(remove, `Removed “${this.names[at] ?? ""}”.`),
    );
    const rows = Object.keys(option).flatMap((key) => {
      if (key === "name") return [];
      const about = changes[key] ?? { label: key };
      const drop = () => (delete option[key], `${stem}add`);
      const title = `Remove: ${about.label}`;
      const made = field(option, key, about, stem + key);
      made.append(
        button("×", title, () => this.#apply(drop, `Removed “${about.label}”.`), {
          "aria-label": title,
        }),
        element("p", { class: "hint" }, about.help ?? ""),
      );
      return [made];
    });
    const menu = element("select", { id: `plan.${stem}add`, "aria-label": "Add a change" });
    menu.addEventListener("change", () =>
      this.#apply(() => {
        const key = menu.value === "buy:new" ? `buy:${this.#addType()}` : menu.value;
        option[key] = key.includes(":") ? "1" : (Object.keys(changes[key].choices ?? {})[0] ?? "");
        return stem + key;
      }),
    );
    const name = field(option, "name", { label: `Option ${at + 1}`, wraps: true }, `${stem}name`);
    const head = element("header", {}, name, copier, remover);
    return div("card option", head, ...rows, errorAt(`option.${at}`), menu);
  }

  /** @returns {string} its id */
  #addType() {
    const id = String(Math.max(-1, ...this.draft.node.map((each) => Number(each.id))) + 1);
    const [partition = ""] = Object.keys(this.fields.node.partition.choices ?? {});
    this.draft.node.push({ id, partition });
    this.#folds.delete("Nodes and budget");
    return id;
  }

  #nodes() {
    const { node, option } = this.draft;
    const rare = Object.keys(this.fields.node).filter((key) => this.fields.node[key].rare);
    const detailed = this.#folds.get("rare") || node.some((each) => rare.some((key) => each[key]));
    const shown = Object.entries(this.fields.node).filter(([, each]) => detailed || !each.rare);
    const rows = node.map((type, at) => {
      const remove = () => {
        node.splice(at, 1);
        for (const each of option) for (const verb in VERBS) delete each[`${verb}:${type.id}`];
        return "budget";
      };
      const said = () => `Removed “${type.name || `Type ${at + 1}`}”, from the options too.`;
      return div(
        "fields type",
        ...this.#fields(type, Object.fromEntries(shown), `node.${at}.`),
        button("Remove", "Remove this node type", () => this.#apply(remove, said())),
        errorAt(`node.${at}`),
      );
    });
    const plain = { class: "" };
    const add = () => (this.#addType(), `node.${node.length - 1}.name`);
    const adder = button("Add a node type", "", () => this.#apply(add), plain);
    adder.disabled = node.length >= this.fields.most.node;
    const unfold = () => (this.#folds.set("rare", true), this.draw("node.0.idle_watts"));
    const more = button("Hardware and watts", "Describe the nodes further", unfold, plain);
    more.hidden = detailed || !node.length;
    const title = "Ways to spend the budget. They replace purchases that you have not named.";
    const mixes = button("Propose mixes", title, this.propose, plain);
    return [...rows, div("fields", ...this.#own(["budget"]), mixes, adder, more), errorAt("node")];
  }
}
