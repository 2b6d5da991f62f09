// Starts the page, and handles what belongs to no panel: the keys and the theme.

import { find } from "./dom.js";
import { Focus } from "./focus.js";
import { showHeader } from "./header.js";
import { Inspector } from "./inspector.js";
import { MemoryView } from "./memory_view.js";
import { NetworkView } from "./network_view.js";
import { Plan, Step } from "./plan.js";
import { attachSearch } from "./search.js";

/** @import { Surface } from "./surface.js" */

/** @param {Focus} focus */
function attachKeys(focus) {
  /** @param {number} by */
  const move = (by) => {
    const { selected, plan } = focus;
    const next =
      selected instanceof Step ? plan.steps[selected.index + by] : (selected ?? plan).steps[0];
    if (next) focus.select(next);
  };
  /** @type {Record<string, () => void>} */
  const actions = {
    ArrowLeft: () => move(-1),
    ArrowUp: () => move(-1),
    ArrowRight: () => move(1),
    ArrowDown: () => move(1),
    "/": () => find("#search").focus(),
    Escape: () => {
      find("#search").blur();
      focus.match(null);
      focus.select(null);
    },
  };
  document.addEventListener("keydown", (event) => {
    const typing = event.target === find("#search") && event.key !== "Escape";
    if (typing || event.altKey || event.ctrlKey || event.metaKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  });
}

/** The page follows the system until its button is pressed. @param {Surface[]} surfaces */
function attachTheme(surfaces) {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const restyle = () => {
    for (const surface of surfaces) surface.restyle();
  };
  system.addEventListener("change", restyle);
  find("#theme").onclick = () => {
    const dark = style.colorScheme ? style.colorScheme === "dark" : system.matches;
    style.colorScheme = dark ? "light" : "dark";
    restyle();
  };
}

function start() {
  /** @type {Data} */
  const data = JSON.parse(find("#data").textContent);
  const focus = new Focus(new Plan(data));
  showHeader(data, focus.plan);
  new Inspector(focus);
  attachSearch(focus);
  attachKeys(focus);
  attachTheme([new MemoryView(focus).surface, new NetworkView(focus).surface]);
}

start();
