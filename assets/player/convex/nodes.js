// The machine's nodes as a control, laid over those in the picture. The I/O nodes are its selected
// options.

import { button, clamp, element, select } from "schedscope/dom.js";

const TOOLS = {
  switch: "Click a node: switch compute and I/O",
  add: "Click a node: add one after it",
  drop: "Click a node: remove it",
};
/** @type {Record<string, string>} */
const KEYS = { "+": "add", Insert: "add", "-": "drop", Delete: "drop", Backspace: "drop" };

export class NodeEditor {
  #nodes = "";
  #active = 0;

  /** @param {string} id @param {(edit: string) => void} edit */
  constructor(id, edit) {
    this.edit = edit;
    this.tool = select("What a click on a node does", TOOLS, () => {}, { id: `${id}-tool` });
    this.list = element("div", {
      id: `${id}-nodes`,
      role: "listbox",
      tabindex: "0",
      "aria-multiselectable": "true",
      "aria-orientation": "horizontal",
      "aria-label": "Nodes. Space switches compute and I/O, plus adds a node, Delete removes it.",
    });
    const append = () => edit(`@${this.#nodes.length}:add`);
    const more = button("+ Node", "Add a compute node at the end", append, { id: `${id}-append` });
    this.root = element("div", { class: "node-editor" }, this.list, more);

    // A click must not take the arrow keys from the player.
    this.list.addEventListener("mousedown", (event) => event.preventDefault());
    this.list.addEventListener("click", ({ target }) => {
      const node = [...this.list.children].indexOf(/** @type {Element} */ (target));
      if (node >= 0) this.#use(this.tool.value, node);
    });
    this.list.addEventListener("keydown", (event) => this.#press(event));
  }

  /** @param {string} nodes */
  show(nodes) {
    this.#nodes = nodes;
    const options = [...nodes].map((kind, node) => {
      const name = `Node ${node}, ${kind === "I" ? "I/O" : "compute"}`;
      return element("div", {
        id: `${this.list.id}-${node}`,
        role: "option",
        title: name,
        "aria-label": name,
        "aria-selected": String(kind === "I"),
      });
    });
    this.list.replaceChildren(...options);
    this.#moveTo(this.#active);
  }

  /** @param {number} node */
  #moveTo(node) {
    this.list.querySelector(".active")?.classList.remove("active");
    this.#active = clamp(node, 0, this.#nodes.length - 1);
    const option = this.list.children[this.#active];
    option.classList.add("active");
    this.list.setAttribute("aria-activedescendant", option.id);
  }

  /** @param {string} tool @param {number} node */
  #use(tool, node) {
    const other = this.#nodes[node] === "I" ? "compute" : "io";
    this.edit(tool === "add" ? `@${node + 1}:add` : `@${node}:${tool === "drop" ? tool : other}`);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { key } = event;
    const active = this.#active;
    const place = { ArrowLeft: active - 1, ArrowRight: active + 1, Home: 0, End: Infinity }[key];
    const tool = key === " " || key === "Enter" ? "switch" : KEYS[key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (place !== undefined) this.#moveTo(place);
    else if (tool) this.#use(tool, active);
    else return;
    event.preventDefault();
  }
}
