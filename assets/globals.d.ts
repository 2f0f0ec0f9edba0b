// What the page provides before the player loads.
declare const Plotly: any;

interface Window {
  dash_ag_grid: any;
  dash_clientside: any;
  dash_component_api: any;
  schedscope?: { player: import("schedscope/player.js").Player };
}
