// What the page provides before the player loads.
declare const Plotly: any;

interface Window {
  dash_clientside: any;
  schedscope?: { player: import("schedscope/player.js").Player };
}
