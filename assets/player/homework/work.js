// A student's answers: kept by the browser, saved to a file, and opened from one.
// engine/teaching/homework/answers.py reads that file.

import { element } from "schedscope/dom.js";

const [FORMAT, VERSION] = ["schedscope-answers", 1];

/** @typedef {{assignment: string, paper: string, student: string, file: string}} Owner */

/** @param {unknown} answers @returns {Record<string, string>} */
const texts = (answers) =>
  Object.fromEntries(Object.entries(answers ?? {}).filter(([, text]) => typeof text === "string"));

export class Work {
  /** @type {Record<string, string>} by part */ answers = {};
  /** Whether an answer has changed since the last file was saved or opened. */
  unsaved = false;
  /** Whether the browser will have the answers after a reload. */
  kept = true;

  /** @param {Owner} owner @param {() => void} onChange */
  constructor(owner, onChange) {
    this.owner = owner;
    this.onChange = onChange;
    this.key = `schedscope-homework-1-${owner.paper}`;
    this.#recall();
    addEventListener("beforeunload", (event) => {
      if (this.unsaved && !this.kept) event.preventDefault();
    });
  }

  #recall() {
    try {
      const { answers, unsaved } = JSON.parse(localStorage.getItem(this.key) ?? "{}");
      Object.assign(this, { answers: texts(answers), unsaved: Boolean(unsaved) });
    } catch {
      this.kept = false;
    }
  }

  /** @param {Record<string, string>} answers @param {boolean} unsaved */
  #keep(answers, unsaved) {
    Object.assign(this, { answers, unsaved });
    try {
      localStorage.setItem(this.key, JSON.stringify({ answers, unsaved }));
      this.kept = true;
    } catch {
      this.kept = false;
    }
    this.onChange();
  }

  /** @param {string} part @param {string} answer */
  set(part, answer) {
    if (this.kept) this.#recall(); // another tab may have answered another question
    this.#keep({ ...this.answers, [part]: answer }, true);
  }

  save() {
    if (this.kept) this.#recall();
    const [{ file, ...owner }, { answers }] = [this.owner, this];
    const saved = new Date().toISOString();
    const text = JSON.stringify(
      { format: FORMAT, version: VERSION, ...owner, saved, answers },
      null,
      2,
    );
    const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    element("a", { href, download: file }).click();
    this.#keep(answers, false);
  }

  /** Throws an error that says why, unless it is this paper's. @param {File} file */
  async open(file) {
    const found = await new Response(file).json().catch(() => null);
    if (found?.format !== FORMAT || found.version !== VERSION)
      throw new Error(
        `'${file.name}' is damaged, or no answer file. Open one that was saved here.`,
      );
    if (found.paper !== this.owner.paper)
      throw new Error(`'${file.name}' is for another student or other homework. Open your own.`);
    if (this.unsaved && !confirm(`Replace the answers on this page with those in '${file.name}'?`))
      return;
    this.#keep(texts(found.answers), false);
  }
}
