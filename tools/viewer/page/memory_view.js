// The memory panel: which part of which arena is on show, and what lies under the pointer.

import { Chart } from "./chart.js";
import { drawBlocks } from "./chart_blocks.js";
import { drawLanes } from "./chart_lanes.js";
import { fill, find, make } from "./dom.js";
import { counted, formatBytes, formatSteps } from "./format.js";
import { attachGestures, wheelZoom } from "./gestures.js";
import { ArenaBuffer, Sweep } from "./plan.js";
import { Surface } from "./surface.js";

/** @import { Focus } from "./focus.js" */
/** @import { Point } from "./gestures.js" */
/** @import { Item } from "./plan.js" */

/** A selection is magnified until it is this many pixels wide. */
const NARROWEST_SELECTION = 5;

/** The pointer finds a block from this many pixels away, since some are very thin. */
const REACH = 2;

export class MemoryView {
  /** @param {Focus} focus */
  constructor(focus) {
    const canvas = /** @type {HTMLCanvasElement} */ (find("#memory canvas"));
    this.focus = focus;
    this.surface = new Surface(canvas, () => this.#draw());
    this.chart = new Chart(this.surface, focus);
    attachGestures(find("#memory"), this, focus);
    this.#showGroups();

    focus.listen((change) => {
      if (change === "arena") {
        this.chart.changeArena();
        this.#showGroups();
      }
      if (change === "select" && focus.selected) this.#reveal(focus.selected);
      this.surface.invalidate();
    });
  }

  #showGroups() {
    const { focus } = this;
    const buttons = focus.plan.arenas.map((arena) =>
      make(
        "button",
        { ariaPressed: `${arena === focus.arena}`, onclick: () => focus.show(arena) },
        `${arena.group} · ${formatBytes(arena.bytes)}`,
      ),
    );
    fill(find("#groups"), buttons);
  }

  #draw() {
    const { surface, focus, chart } = this;
    chart.layOut();
    drawLanes(chart);
    if (focus.arena) {
      drawBlocks(chart, focus.arena);
    } else {
      const notice = "This plan needs no arena: every tensor is the caller's.";
      surface.text(notice, surface.width / 2, surface.height / 2, { align: "center", size: 13 });
    }

    const { low, high } = chart.steps;
    const shown = formatSteps({ first: Math.floor(low), last: Math.ceil(high) - 1 });
    const lit = focus.arena?.buffers.filter((buffer) => focus.lit?.has(buffer)) ?? [];
    surface.describe(`Memory at ${shown}, with ${counted(lit.length, "buffer")} highlighted`);
  }

  /** The range of steps that an item spans. @param {Item} item */
  #spanOf(item) {
    if (item instanceof ArenaBuffer || item instanceof Sweep) return [item.first, item.last + 1];
    const { steps } = item;
    return [steps[0]?.index ?? 0, (steps.at(-1)?.index ?? 0) + 1];
  }

  /** @param {Item} item */
  #reveal(item) {
    const [low, high] = this.#spanOf(item);
    this.chart.steps.reveal(low, high, NARROWEST_SELECTION);
    if (item instanceof ArenaBuffer) this.chart.offsets.reveal(item.offset, item.end);
  }

  /** Gives an item the middle third of the view. @param {Item} item */
  magnify(item) {
    const { steps, offsets } = this.chart;
    const [low, high] = this.#spanOf(item);
    steps.set(2 * low - high, 3 * (high - low));
    if (item instanceof ArenaBuffer) offsets.set(item.offset - item.bytes, 3 * item.bytes);
  }

  /** A sweep at its bracket, a buffer in the plot, and a step elsewhere. @param {Point} at */
  itemAt({ x, y }) {
    const { chart, focus } = this;
    const step = focus.plan.steps[Math.floor(chart.steps.value(x))];
    if (x < chart.left || x > chart.right || !step) return null;
    if (y <= chart.sweepsBottom) return step.sweep;
    if (y < chart.plot.top - REACH || y > chart.plot.bottom + REACH) return step;

    // The smallest wins, or a thin block could never be picked from beside a thick one.
    const offset = chart.offsets.value(y);
    const reach = REACH / chart.offsets.scale;
    const near = focus.arena?.buffers.filter(
      (buffer) =>
        buffer.isAliveAt(step.index) &&
        buffer.offset - reach <= offset &&
        offset <= buffer.end + reach,
    );
    return near?.at(-1) ?? null;
  }

  /** @param {Point} by */
  drag(by) {
    this.chart.steps.pan(by.x);
    this.chart.offsets.pan(by.y);
  }

  /** @param {Point} by @param {Point} at @param {WheelEvent} event */
  wheel(by, at, { shiftKey }) {
    const { steps, offsets, left } = this.chart;
    // With Shift held, browsers turn the wheel sideways.
    if (shiftKey || at.x < left) offsets.zoom(wheelZoom(by.x + by.y), at.y);
    else if (Math.abs(by.x) > Math.abs(by.y)) steps.pan(-by.x);
    else steps.zoom(wheelZoom(by.y), at.x);
  }

  /** About the selection, if there is one. @param {number} factor */
  zoom(factor) {
    const { steps } = this.chart;
    const { selected } = this.focus;
    const [low, high] = selected ? this.#spanOf(selected) : [steps.low, steps.high];
    steps.zoom(factor, steps.pixel((low + high) / 2));
  }

  fit() {
    this.chart.steps.fit();
    this.chart.offsets.fit();
  }
}
