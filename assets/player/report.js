// Starts a report: draws its figures and its replay from the data that the file carries.

import { Player } from "schedscope/player.js";
import { Deck } from "schedscope/presenting/deck.js";
import { listenForPresenting } from "schedscope/presenting/mode.js";
import { listenForPrinting } from "schedscope/printing.js";
import { listenForSaves } from "schedscope/saving.js";
import { carriedData, offlineSource } from "schedscope/sources.js";

const { figures, runs, moments } = await carriedData();

const config = { displayModeBar: false, showSendToCloud: false, responsive: true };
document.querySelectorAll(".figure .graph").forEach((host, index) => {
  Plotly.newPlot(host, figures[index].data, figures[index].layout, config);
});
listenForSaves();
listenForPrinting();
const [slide, stage] = ["slide", "stage"].map((id) => document.getElementById(id));
if (slide && stage) {
  listenForPresenting();
  const deck = new Deck(
    slide,
    new Player(stage),
    () => moments,
    async (/** @type {any} */ { lanes, labels, tiles, notices }) => ({
      sources: labels.map((/** @type {string} */ label, /** @type {number} */ index) =>
        offlineSource(runs[lanes[index]], label),
      ),
      tiles,
      notices,
    }),
  );
  document.querySelectorAll("#moment-index a").forEach((link, index) => {
    link.addEventListener("click", () => deck.go(index));
  });
  await deck.go(0);
}
