// Dash's clientside callbacks. They must exist before Dash starts, so this is a classic script
// that hands over to the modules in player/dash/.
(() => {
  const tab = Math.random().toString(36).slice(2);
  let serial = 0;
  /** @type {Map<string, number>} each task's newest request */
  const latest = new Map();

  /** @param {string} name @param {object} request */
  function renew(name, request) {
    latest.set(name, ++serial);
    return { ...request, tab, serial, poll: 0, action: null };
  }

  /**
   * A callback with no output, served by a module's export of the same name.
   * @param {string} module
   * @param {string} name
   */
  const handOver =
    (module, name) =>
    (/** @type {unknown[]} */ ...values) => {
      import(`schedscope/dash/${module}.js`).then((found) => found[name](...values));
    };

  window.dash_clientside = {
    ...window.dash_clientside,
    schedscope: {
      // The last value is the id of the task's own store. A result may change the task's inputs,
      // and Dash would drop a request that was returned then, as part of a circle.
      request: (/** @type {any[]} */ ...values) => {
        const store = values.pop();
        const data = renew(store.replace(/-request$/, ""), { values });
        window.dash_clientside.set_props(store, { data });
        return window.dash_clientside.no_update;
      },
      renew,
      isLatest: (/** @type {string} */ name, /** @type {number} */ asked) =>
        latest.get(name) === asked,
      follow: handOver("tasks", "follow"),
      showQuery: handOver("studies", "showQuery"),
      openRow: handOver("studies", "openRow"),
      showDraft: handOver("plan", "showDraft"),
      showAnswer: handOver("plan", "showAnswer"),
      showRunning: handOver("plan", "showRunning"),
      editPlan: handOver("observations", "editPlan"),
      showLearn: handOver("learn", "showLearn"),
      showMoments: handOver("moments", "showMoments"),
      showRun: handOver("lab", "showRun"),
      showComparison: handOver("compare", "showComparison"),
    },
  };
  // Work that nobody will come back for should not keep others waiting.
  addEventListener("pagehide", () => {
    if (document.querySelector('.task[data-state="busy"]'))
      navigator.sendBeacon(`/api/leave?tab=${tab}`);
  });
  import("schedscope/dash/page.js");
})();
