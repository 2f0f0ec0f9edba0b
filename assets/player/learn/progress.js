// What a learner has done so far, which this browser keeps: answers by lesson, and moves by round.

const KEY = "schedscope-learning-1";

/** @typedef {{version: string, answers: string, right: number}} Answered */
/** @typedef {{moves: string, met: boolean}} Played */
/** @typedef {{lessons: Record<string, Answered>, rounds: Record<string, Played>}} Progress */

/** @returns {Progress} */
function kept() {
  try {
    return { lessons: {}, rounds: {}, ...JSON.parse(localStorage.getItem(KEY) ?? "{}") };
  } catch {
    return { lessons: {}, rounds: {} };
  }
}

/** @param {keyof Progress} kind @param {string} name @param {Answered | Played} entry */
function keep(kind, name, entry) {
  const all = kept();
  localStorage.setItem(KEY, JSON.stringify({ ...all, [kind]: { ...all[kind], [name]: entry } }));
}

/** Answers to a lesson that has since been rewritten do not count. @param {{name: string, version: string}} lesson */
export function answered({ name, version }) {
  const found = kept().lessons[name];
  return found?.version === version ? found : { version, answers: "", right: 0 };
}

/** @param {{name: string, version: string}} lesson @param {string} answers @param {number} right */
export const keepAnswers = ({ name, version }, answers, right) =>
  keep("lessons", name, { version, answers, right });

/** @param {string} round @returns {Played} */
export const played = (round) => kept().rounds[round] ?? { moves: "", met: false };

/** A goal that was reached once stays reached. @param {string} round @param {string} moves @param {boolean} met */
export const keepMoves = (round, moves, met) =>
  keep("rounds", round, { moves, met: met || played(round).met });
