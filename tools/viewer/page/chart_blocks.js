// Draws the middle of the memory chart: a block for each buffer, at its steps and its offsets.

import { INSET, LINE, NARROWEST_LABEL } from "./chart.js";
import { formatBytes, formatOffset } from "./format.js";
import { ArenaBuffer, Sweep } from "./plan.js";

/** @import { Block, Chart } from "./chart.js" */
/** @import { Item, LinkedArena } from "./plan.js" */
/** @import { Paint } from "./surface.js" */

// In pixels.
const TICK_SPACING = 40;
const SMALLEST_EDGED = 5;
const WRITE_MARK = 3;

/** @param {Chart} chart */
function drawOffsets(chart) {
  const { surface, offsets } = chart;
  const stride = 2 ** Math.max(0, Math.ceil(Math.log2(TICK_SPACING / offsets.scale)));
  for (let at = Math.ceil(offsets.low / stride) * stride; at <= offsets.high; at += stride) {
    const y = Math.round(offsets.pixel(at));
    surface.box("grid", chart.left - 4, y, chart.width + 4, 1);
    chart.caption(formatOffset(at, stride), y);
  }
}

/** @param {Chart} chart @param {ArenaBuffer} buffer @param {Block} block */
function drawLabel({ surface, left, right }, buffer, { x, y, width, height }) {
  const start = Math.max(x, left) + INSET;
  const room = Math.min(x + width, right) - INSET - start;
  const middle = y + Math.min(height / 2, LINE);
  const taken = surface.text(buffer.name, start, middle, { room, isName: true });
  const size = formatBytes(buffer.bytes);
  const sizeWidth = surface.measure(size);
  if (height < 3 * LINE) {
    const fits = taken + INSET + sizeWidth <= room;
    if (fits) surface.text(size, start + room, middle, { paint: "quiet", align: "right" });
  } else if (sizeWidth <= room) {
    const typed = buffer.type ? `${size} · ${buffer.type}` : size;
    const text = surface.measure(typed) <= room ? typed : size;
    surface.text(text, start, taken > 0 ? middle + LINE : middle, { paint: "quiet" });
  }
}

/** @param {Chart} chart @param {ArenaBuffer} buffer @param {Block} block */
function drawBlock(chart, buffer, block) {
  const { surface, steps } = chart;
  const { x, y, width, height } = block;
  // One pixel is left as a seam between neighbours, where it can be spared.
  if (Math.min(width, height) < SMALLEST_EDGED) {
    const [across, down] = [width, height].map((size) => (size > 2 ? size - 1 : size));
    surface.box(`${buffer.kind}-edge`, x, y + height - down, across, down);
    return;
  }
  surface.box(buffer.kind, x, y + 1, width - 1, height - 1);
  surface.frame(`${buffer.kind}-edge`, 1, x + 0.5, y + 1.5, width - 2, height - 2);
  const marked = steps.scale >= SMALLEST_EDGED && height >= LINE + 2 * WRITE_MARK;
  for (const { index } of marked ? buffer.writers : []) {
    if (!steps.sees(index, index + 1)) continue;
    const mark = chart.columns(index);
    surface.box(`${buffer.kind}-ink`, mark.x, y + height - WRITE_MARK, mark.width - 1, WRITE_MARK);
  }
  if (width >= NARROWEST_LABEL && height >= LINE) drawLabel(chart, buffer, block);
}

/** @param {Block} a @param {Block} b */
function samePixels(a, b) {
  return a.x === b.x && a.y === b.y && a.width === b.width && a.height === b.height;
}

/** @param {Chart} chart @param {ArenaBuffer[]} buffers */
function drawBuffers(chart, buffers) {
  // In a long plan, many blocks in a row come to the same pixels. One of them is enough.
  let previous = null;
  for (const buffer of buffers) {
    const block = chart.block(buffer);
    if (!block || (previous && samePixels(block, previous))) continue;
    drawBlock(chart, buffer, block);
    previous = block;
  }
}

/** Frames an item's buffers. @param {Chart} chart @param {Item | null} item @param {Paint} paint */
function drawFrames(chart, item, paint) {
  if (item instanceof Sweep) return; // It has too many.
  for (const buffer of item?.buffers ?? []) {
    const block = chart.block(buffer);
    if (block)
      chart.surface.frame(paint, 2, block.x, block.y + 1, block.width - 1, block.height - 1);
  }
}

/** @param {Chart} chart @param {LinkedArena} arena */
export function drawBlocks(chart, arena) {
  const { surface, focus, left, width, plot } = chart;
  drawOffsets(chart);
  surface.clipped([left - 1, plot.top - 2, width + 2, plot.bottom - plot.top + 3], () => {
    // The selection's bytes are tinted at all steps, to show who else has them.
    const chosen = focus.selected instanceof ArenaBuffer && chart.block(focus.selected);
    if (chosen) surface.box("wash", left, chosen.y, width, chosen.height);

    for (const dimmed of [true, false]) {
      surface.dim(dimmed);
      drawBuffers(
        chart,
        arena.buffers.filter((buffer) => focus.dims(buffer) === dimmed),
      );
    }
    surface.dashes("bound", left, chart.right, chart.offsets.pixel(arena.lower_bound) - 2);
    drawFrames(chart, focus.hovered, "faint");
    drawFrames(chart, focus.selected, "accent");
  });
}
