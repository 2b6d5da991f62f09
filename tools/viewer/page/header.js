// The title and the plan's headline figures.

import { fill, find, make } from "./dom.js";
import { counted, formatBytes, formatTime } from "./format.js";

/** @import { Plan } from "./plan.js" */

/** @param {string} name @param {string} value @param {string} [note] */
function figure(name, value, note) {
  return make(
    "div",
    {},
    make("dt", {}, name),
    make("dd", {}, value, note && make("small", {}, note)),
  );
}

/** @param {Data} data @param {Plan} plan */
export function showHeader({ title, machine, excess, plan: { memory } }, plan) {
  if (title) document.title = `${title} · ${document.title}`;
  find("#title").textContent = title || document.title;
  find("#subtitle").textContent = `${counted(plan.steps.length, "step")} · ${machine}`;
  fill(find("#figures"), [
    figure("Total", formatBytes(memory.total_bytes)),
    figure("Weights", formatBytes(memory.weights_bytes)),
    figure("Arena", formatBytes(memory.arena_bytes), excess),
    memory.unshared_bytes > memory.arena_bytes &&
      figure("Arena without reuse", formatBytes(memory.unshared_bytes)),
    memory.device_bytes > 0 && figure("On the device", formatBytes(memory.device_bytes)),
    plan.timed && figure("Time in steps", formatTime(plan.totalCost)),
  ]);
}
