// Draws the lanes above and below the memory chart's blocks, which say one thing of each step.

import { INSET, LINE, NARROWEST_LABEL } from "./chart.js";
import { formatBytes, formatSteps } from "./format.js";
import { Step } from "./plan.js";

/** @import { Chart } from "./chart.js" */
/** @import { LinkedArena } from "./plan.js" */

/** From a line to the middle of the text that stands on it, in pixels. */
const RISE = 10;

/** The least of 1, 2, 5, 10, 20... that is at least this. @param {number} least */
function roundStride(least) {
  const decade = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return decade * ([1, 2, 5].find((digit) => digit * decade >= least) ?? 10);
}

/** @param {Chart} chart */
function drawSweeps(chart) {
  const { surface, focus } = chart;
  const y = chart.sweepsBottom - INSET;
  for (const sweep of focus.plan.sweeps) {
    if (!chart.steps.sees(sweep.first, sweep.last + 1)) continue;
    const { x, width } = chart.columns(sweep.first, sweep.last);
    const paint = sweep === focus.selected || sweep === focus.hovered ? "accent" : "rolling-ink";
    surface.line(paint, 1.5, (path) => {
      path.moveTo(x + 1, y + INSET);
      path.lineTo(x + 1, y);
      path.lineTo(x + width - 2, y);
      path.lineTo(x + width - 2, y + INSET);
    });
    const centred = /** @type {const} */ ({ align: "center", room: width - INSET });
    if (surface.measure(sweep.name, { bold: true }) <= centred.room) {
      surface.text(sweep.name, x + width / 2, y - RISE - LINE, { ...centred, paint, bold: true });
      surface.text(sweep.report.reason, x + width / 2, y - RISE, { ...centred, paint: "faint" });
    } else {
      surface.text(`${sweep.report.band_rows}`, x + width / 2, y - RISE, {
        ...centred,
        paint,
        bold: true,
      });
    }
  }
}

/** @param {Chart} chart @param {LinkedArena} arena */
function drawLiveBytes(chart, { live_bytes, lower_bound, peak }) {
  const { surface, steps, left, right } = chart;
  const { top, bottom } = chart.live;

  // Where steps are too narrow to tell apart, the curve follows the highest of each few.
  const stride = Math.ceil(2 / steps.scale);
  surface.line("faint", 1, (path) => {
    path.moveTo(left - INSET, bottom);
    for (let step = Math.floor(steps.low / stride) * stride; step < steps.high; step += stride) {
      const bytes = Math.max(...live_bytes.slice(step, step + stride));
      const y = Math.round(bottom - ((bottom - top) * bytes) / lower_bound) + 0.5;
      const { x, width } = chart.columns(step, step + stride - 1);
      path.lineTo(x - 0.5, y);
      path.lineTo(x + width + (x + width < right ? -0.5 : INSET), y);
    }
    path.lineTo(right + INSET, bottom);
  });
  surface.use("shade");
  surface.context.fill();
  surface.dashes("bound", left, right, top);

  const x = steps.pixel((peak.first + peak.last + 1) / 2);
  const side = x < (left + right) / 2 ? 1 : -1;
  surface.dot("paper", x, top, 5.5);
  surface.dot("bound", x, top, 4);
  surface.text(
    `peak ${formatBytes(lower_bound)} at ${formatSteps(peak)}`,
    x + INSET * side,
    top - RISE,
    {
      paint: "bound",
      bold: true,
      align: side > 0 ? "left" : "right",
    },
  );
}

/** @param {Chart} chart */
function drawCosts(chart) {
  const { surface, focus, steps, visibleSteps } = chart;
  const { top, bottom } = chart.costs;
  const gap = steps.scale > 4 ? Math.ceil(steps.scale / 10) : 0;
  for (const lit of [false, true]) {
    surface.use(lit ? "accent" : "idle");
    let previous = { x: 0, height: 0 };
    for (const step of visibleSteps) {
      if (step.cost === 0 || lit !== Boolean(focus.lit?.has(step))) continue;
      const { x, width } = chart.columns(step.index);
      const height = Math.ceil(((bottom - top) * step.cost) / focus.plan.highestCost);
      if (x === previous.x && height <= previous.height) continue; // It would be hidden.
      previous = { x, height };
      surface.context.fillRect(x + gap, bottom - height, Math.max(width - 2 * gap, 1), height);
    }
  }
  surface.box("border", chart.left, bottom, chart.width, 1);
}

/** @param {Chart} chart @param {number} y */
function drawStepNumbers({ surface, focus, steps, visibleSteps, left, right }, y) {
  const stride = roundStride((surface.measure(`${steps.extent}`) + LINE) / steps.scale);
  for (const { index, report } of visibleSteps) {
    const x = steps.pixel(index + 0.5);
    if (index % stride !== 0 || x < left || x > right) continue;
    const lit = focus.lit?.has(focus.plan.steps[index]);
    surface.text(`${index}`, x, y, { paint: lit ? "accent" : "faint", align: "center" });
    if (steps.scale < NARROWEST_LABEL) continue;
    surface.text(report.op, x, y + LINE, { align: "center", room: steps.scale - 4 });
  }
}

/** @param {Chart} chart */
export function drawLanes(chart) {
  const { surface, focus, live, costs } = chart;
  surface.clipped([chart.left, 0, chart.width, surface.height], () => {
    drawSweeps(chart);
    if (focus.arena) drawLiveBytes(chart, focus.arena);
    drawCosts(chart);
    for (const item of [focus.selected, focus.hovered]) {
      if (!(item instanceof Step)) continue;
      const { x, width } = chart.columns(item.index);
      surface.box("wash", x, live.top, width, costs.bottom - live.top);
    }
  });
  drawStepNumbers(chart, costs.bottom + LINE);
  if (focus.plan.sweeps.length > 0) chart.caption("band rows", chart.sweepsBottom - INSET - RISE);
  if (focus.arena) chart.caption("live bytes", (live.top + live.bottom) / 2);
  chart.caption(focus.plan.timed ? "time" : "arithmetic", (costs.top + costs.bottom) / 2);
  chart.caption("step", costs.bottom + LINE);
}
