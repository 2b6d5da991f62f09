// The memory chart's geometry. From the top it has the sweeps' brackets, the live bytes, the
// buffers, each step's cost and the steps' numbers. All share the axis of steps.

import { Axis } from "./axis.js";

/** @import { Focus } from "./focus.js" */
/** @import { ArenaBuffer } from "./plan.js" */
/** @import { Surface } from "./surface.js" */

// In pixels.
export const INSET = 6;
export const LINE = 14;
export const NARROWEST_LABEL = 44;
const CAPTIONS = 80;
const GAP = 16;
const SWEEP_LANE = 48;
const PEAK_LABEL = 22;
const STEP_LANE = 42;

/** Of the panel's height. */
const LIVE_SHARE = 0.11;
const COST_SHARE = 0.07;

// Zooming stops at these.
const FEWEST_STEPS = 3;
const FEWEST_BYTES = 256;

/** A buffer is drawn at least this high, or most scratch would never be seen. */
const THINNEST = 2;

export class Chart {
  left = CAPTIONS;
  right = 0;
  sweepsBottom = 0;
  live = { top: 0, bottom: 0 };
  plot = { top: 0, bottom: 0 };
  costs = { top: 0, bottom: 0 };

  /** @param {Surface} surface @param {Focus} focus */
  constructor(surface, focus) {
    this.surface = surface;
    this.focus = focus;
    this.steps = new Axis(Math.max(focus.plan.steps.length, 1), FEWEST_STEPS);
    this.offsets = this.#offsetAxis();
  }

  #offsetAxis() {
    return new Axis(this.focus.arena?.bytes ?? 1, FEWEST_BYTES);
  }

  changeArena() {
    this.offsets = this.#offsetAxis();
    this.layOut();
  }

  layOut() {
    const { width, height } = this.surface;
    const { live, plot, costs } = this;
    this.right = width - GAP;
    this.sweepsBottom = this.focus.plan.sweeps.length > 0 ? SWEEP_LANE : INSET;
    live.top = this.sweepsBottom + PEAK_LABEL;
    live.bottom = live.top + Math.round(LIVE_SHARE * height);
    costs.bottom = height - STEP_LANE;
    costs.top = costs.bottom - Math.round(COST_SHARE * height);
    plot.top = live.bottom + GAP + INSET;
    plot.bottom = costs.top - GAP;
    this.steps.lay(this.left, this.right);
    this.offsets.lay(plot.bottom, plot.top);
  }

  get width() {
    return this.right - this.left;
  }

  get visibleSteps() {
    return this.focus.plan.steps.slice(Math.floor(this.steps.low), Math.ceil(this.steps.high));
  }

  /**
   * Where some steps lie: on whole pixels, and no further than just out of sight.
   * @param {number} first @param {number} last
   */
  columns(first, last = first) {
    const x = Math.round(Math.max(this.steps.pixel(first), this.left - INSET));
    const right = Math.round(Math.min(this.steps.pixel(last + 1), this.right + INSET));
    return { x, width: Math.max(right - x, 1) };
  }

  /** Likewise for a buffer, or null if it is out of sight. @param {ArenaBuffer} buffer */
  block({ group, first, last, offset, end }) {
    const seen = this.steps.sees(first, last + 1) && this.offsets.sees(offset, end);
    if (!seen || group !== this.focus.arena?.group) return null;
    const { x, width } = this.columns(first, last);
    const top = Math.round(Math.max(this.offsets.pixel(end), this.plot.top - INSET));
    const bottom = Math.round(Math.min(this.offsets.pixel(offset), this.plot.bottom + INSET));
    const height = Math.max(bottom - top, THINNEST);
    return { x, y: bottom - height, width, height };
  }

  /** Names a lane or an offset, in the left margin. @param {string} text @param {number} y */
  caption(text, y) {
    this.surface.text(text, this.left - 8, y, { paint: "faint", align: "right" });
  }
}

/** @typedef {NonNullable<ReturnType<Chart["block"]>>} Block */
