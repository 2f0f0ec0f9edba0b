// Starts a report: draws its figures and its replay from the data that the file carries.

import { Player } from "schedscope/player.js";
import { listenForSaves } from "schedscope/saving.js";
import { offlineSource } from "schedscope/sources.js";

const packed = document.getElementById("data")?.textContent ?? "";
const content = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
const stream = new Blob([content]).stream().pipeThrough(new DecompressionStream("gzip"));
const { figures, runs, place, selection } = await new Response(stream).json();

const config = { displayModeBar: false, showSendToCloud: false, responsive: true };
document.querySelectorAll(".figure .graph").forEach((host, index) => {
  Plotly.newPlot(host, figures[index].data, figures[index].layout, config);
});
listenForSaves();
const stage = document.getElementById("stage");
if (stage) {
  const player = Object.assign(new Player(stage), { selection });
  await player.show(runs.map(offlineSource), place ?? undefined);
  if (!player.lanes.length) await player.show(runs.map(offlineSource), { step: 0 }); // not carried
}
