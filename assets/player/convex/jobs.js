// The jobs beside the picture. On the lab's own page, their cells can be typed in.

import { button, element } from "schedscope/dom.js";
import { count, number } from "schedscope/format.js";
import { css } from "schedscope/palette.js";

/** @typedef {import("./method.js").Method} Method */

const PAGE = 40;
const FIELDS = { time: "Time (s)", compute: "Compute", io: "I/O" };
const IO_HELP = "I/O: @6 is node 6, @2@6 is both, and 1 is any one.";

/** @param {string} text */
const quoted = (text) => encodeURIComponent(text.trim()).replaceAll("%40", "@");

export class JobList {
  /** @type {Map<string, HTMLElement>} by id, so that a rerun disturbs nobody's typing */
  #rows = new Map();
  /** @type {Method | null} */ #method = null;
  #page = 0;
  #focus = -1;

  /** @param {((edit: string) => Promise<boolean>) | null} edit */
  constructor(edit) {
    this.edit = edit;
    this.body = element("tbody");
    const heads = ["Job", ...Object.values(FIELDS), "Windows", ...(edit ? ["Remove"] : [])].map(
      (words) => element("span", words === "Remove" ? { class: "unseen" } : {}, words),
    );
    const head = element("tr", {}, ...heads.map((words) => element("th", { scope: "col" }, words)));
    this.foot = element("div", { class: "row" });
    this.root = element(
      "div",
      { class: "job-list" },
      element("table", { "aria-label": "Jobs" }, element("thead", {}, head), this.body),
      this.foot,
      element("p", { class: "hint" }, IO_HELP),
    );
    this.add = button("+ Job", "Add a job", () => this.#addJob(), { id: "add-job" });
    this.pages = element("span", { class: "hint" });
    this.turners = [
      button("Previous", "Earlier jobs", () => this.#turnTo(this.#page - 1), {
        "data-repeats": "",
      }),
      button("Next", "Later jobs", () => this.#turnTo(this.#page + 1), { "data-repeats": "" }),
    ];
    this.foot.append(edit ? this.add : "", this.pages, ...this.turners);
  }

  /** @param {Method} method */
  show(method) {
    this.#method = method;
    const turned = method.focus !== this.#focus && method.focus >= 0;
    this.#focus = method.focus;
    this.#turnTo(turned ? Math.floor(method.focus / PAGE) : this.#page);
  }

  /** @param {number} page */
  #turnTo(page) {
    const method = /** @type {Method} */ (this.#method);
    const { jobs, lane, focus } = method;
    const total = jobs.job_id.length;
    const pages = Math.ceil(total / PAGE);
    const first = PAGE * (this.#page = (Math.min(page, pages) + pages) % pages);
    /** @type {string[]} */
    const ids = jobs.job_id.slice(first, first + PAGE);
    for (const [id, row] of this.#rows) {
      if (ids.includes(id)) continue;
      if (row.contains(document.activeElement)) this.add.focus();
      row.remove();
      this.#rows.delete(id);
    }
    ids.forEach((id, index) => {
      const [job, row] = [first + index, this.#rows.get(id) ?? this.#newRow(id)];
      const [tag, ...cells] = /** @type {HTMLElement[]} */ ([...row.querySelectorAll("td > *")]);
      Object.assign(tag.dataset, { row: job });
      tag.style.background = css(lane.colours[job]);
      tag.setAttribute("aria-pressed", String(job === lane.selected));
      Object.keys(FIELDS).forEach((field, at) => showValue(cells[at], field, jobs[field][job]));
      cells[3].textContent = count(jobs.windows[job]);
      row.classList.toggle("current", job === focus);
      if (this.body.children[index] !== row) this.body.insertBefore(row, this.body.children[index]);
    });
    this.pages.textContent = `${count(first + 1)} to ${count(first + ids.length)} of ${count(total)}`;
    for (const part of [this.pages, ...this.turners]) part.hidden = pages === 1;
  }

  /** @param {string} id */
  #newRow(id) {
    const { edit } = this;
    const target = encodeURIComponent(id);
    const cells = Object.entries(FIELDS).map(([field, label]) => {
      if (!edit) return element("span");
      const input = element("input", { name: field, "aria-label": `${label} of job ${id}` });
      input.autocomplete = "off";
      input.addEventListener("change", async () => {
        if (!(await edit(`${target}:${field}=${quoted(input.value)}`)))
          input.value = input.defaultValue;
      });
      return input;
    });
    const parts = [
      element("button", { type: "button", class: "tag", title: `Select job ${id}` }, id),
      ...cells,
      element("span"),
    ];
    const about = `Remove job ${id}`;
    if (edit) parts.push(button("×", about, () => edit(`${target}:drop`), { "aria-label": about }));
    const row = element("tr", {}, ...parts.map((part) => element("td", {}, part)));
    this.#rows.set(id, row);
    return row;
  }

  /** A copy of the last job, under the next free name. */
  #addJob() {
    const { jobs } = /** @type {Method} */ (this.#method);
    const taken = new Set([...jobs.job_id, ...this.#named]);
    const letters = jobs.job_id.at(-1).length === 1 ? [..."abcdefghijklmnopqrstuvwxyz"] : [];
    let id = letters.find((letter) => !taken.has(letter));
    for (let number = jobs.job_id.length + 1; !id || taken.has(id); number++) id = `j${number}`;
    this.#named.push(id);
    const fields = Object.keys(FIELDS).map((f) => `${f}=${quoted(String(jobs[f].at(-1)))}`);
    this.edit?.(`${id}:${fields}`);
    this.#page = Math.floor(jobs.job_id.length / PAGE);
  }

  /** @type {string[]} the names given out, which a run may not have caught up with */
  #named = [];
}

/** @param {HTMLElement} cell @param {string} field @param {number | string} value */
function showValue(cell, field, value) {
  if (!(cell instanceof HTMLInputElement)) {
    cell.textContent = typeof value === "number" ? number(value) : value;
  } else if (cell.defaultValue !== String(value)) {
    const typing = cell === document.activeElement && cell.value !== cell.defaultValue;
    cell.defaultValue = String(value);
    if (!typing) cell.value = String(value);
  }
}
