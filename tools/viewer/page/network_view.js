// The network panel: the stations and tracks of tracks.js. A track has the colour of its buffer.

import { Axis } from "./axis.js";
import { find } from "./dom.js";
import { counted } from "./format.js";
import { attachGestures, wheelZoom } from "./gestures.js";
import { Step } from "./plan.js";
import { Surface } from "./surface.js";
import { lastRow, layTracks } from "./tracks.js";

/** @import { Focus } from "./focus.js" */
/** @import { Point } from "./gestures.js" */
/** @import { Item, Tensor } from "./plan.js" */
/** @import { Paint } from "./surface.js" */
/** @import { Station } from "./tracks.js" */

// In pixels.
const TALLEST_ROW = 40;
const TWO_LINE_ROW = 32;
const ONE_LINE_ROW = 14;
const FIRST_TRACK = 26;
const TRACK_SPACING = 14;
const SCROLLBAR = 14;
const SHORTEST_THUMB = 24;

/** However many tracks there are, the labels keep the rest of the width. */
const TRACKS_SHARE = 0.35;

/** @param {Tensor} tensor @returns {Paint} */
function trackPaint({ buffer }) {
  return buffer ? `${buffer.kind}-ink` : "faint";
}

export class NetworkView {
  #rowHeight = TALLEST_ROW;

  /** @param {Focus} focus */
  constructor(focus) {
    const { stations, trackCount } = layTracks(focus.plan);
    this.focus = focus;
    this.stations = stations;
    this.trackCount = trackCount;
    this.rowOf = new Map(stations.map(({ item, row }) => [/** @type {Item} */ (item), row]));
    this.rows = new Axis(Math.max(stations.length, 1), 0);
    const canvas = /** @type {HTMLCanvasElement} */ (find("#network canvas"));
    this.surface = new Surface(canvas, () => this.#draw());
    attachGestures(find("#network"), this, focus);

    focus.listen((change) => {
      if (change === "select" && focus.selected) this.#reveal(focus.selected);
      this.surface.invalidate();
    });
  }

  /** Rows keep their height when the panel's changes, and a short network leaves the rest empty. */
  #layRows() {
    const { rows, surface } = this;
    const height = Math.min(surface.height, rows.extent * this.#rowHeight);
    rows.lay(0, height);
    rows.set(rows.low, height / this.#rowHeight);
  }

  /** @param {number} track */
  #x(track) {
    const spacing = Math.min(TRACK_SPACING, (TRACKS_SHARE * this.surface.width) / this.trackCount);
    return FIRST_TRACK + track * spacing;
  }

  /** @param {number} row */
  #y(row) {
    return this.rows.pixel(row + 0.5);
  }

  #draw() {
    this.#layRows();
    const { surface, focus, rows } = this;
    const visible = this.stations.slice(Math.floor(rows.low), Math.ceil(rows.high));
    for (const { item, row } of visible) {
      if (!focus.lit?.has(item) && item !== focus.hovered) continue;
      const height = Math.max(rows.scale, 1);
      surface.box("wash", 0, rows.pixel(row), surface.width, height);
      if (item === focus.selected) surface.box("accent", 0, rows.pixel(row), 3, height);
    }
    this.#drawSweeps();
    this.#drawTracks();
    if (rows.scale >= 3) for (const station of visible) this.#drawStation(station);
    surface.dim(false);
    this.#drawScrollbar();

    const lit = focus.plan.steps.filter((step) => focus.lit?.has(step));
    surface.describe(`Network, with ${counted(lit.length, "step")} highlighted`);
  }

  #drawSweeps() {
    const { surface, rows } = this;
    const inset = Math.min(rows.scale / 5, 6);
    for (const sweep of this.focus.plan.sweeps) {
      const [first, last] = this.#rowsOf(sweep);
      if (!rows.sees(first, last + 1)) continue;
      const [top, bottom] = [rows.pixel(first) + inset, rows.pixel(last + 1) - inset];
      surface.line(sweep === this.focus.selected ? "accent" : "rolling-ink", 1.5, (path) => {
        path.moveTo(14, top);
        path.lineTo(9, top);
        path.lineTo(9, bottom);
        path.lineTo(14, bottom);
      });
    }
  }

  #drawTracks() {
    const { surface, focus, rows } = this;
    // Strokes of one look share a path, which is what keeps thousands of them quick.
    const strokes = Map.groupBy(
      this.stations.filter((station) => rows.sees(station.row, lastRow(station) + 1)),
      ({ tensor }) =>
        focus.selected === tensor.buffer && tensor.buffer ? "accent" : trackPaint(tensor),
    );
    for (const [paint, stations] of strokes) {
      surface.line(paint, rows.scale < ONE_LINE_ROW ? 1 : 2, (path) => {
        for (const station of stations) this.#traceTrack(path, station);
      });
    }
  }

  /**
   * Straight down, with a branch to each reader on another track.
   * @param {CanvasPath} path @param {Station} station
   */
  #traceTrack(path, station) {
    const x = this.#x(station.track);
    const bend = this.rows.scale;
    let end = this.#y(station.row);
    for (const stop of station.stops) {
      const [stopX, stopY] = [this.#x(stop.track), this.#y(stop.row)];
      end = stopX === x ? stopY : stopY - bend;
      if (stopX === x || !this.rows.sees(stop.row - 1, stop.row + 1)) continue;
      path.moveTo(x, end);
      if (bend < 3) path.lineTo(stopX, stopY);
      else path.bezierCurveTo(x, end + 0.7 * bend, stopX, stopY - 0.7 * bend, stopX, stopY);
    }
    path.moveTo(x, Math.max(this.#y(station.row), 0));
    path.lineTo(x, Math.min(end, this.surface.height));
  }

  /** @param {Station} station */
  #drawStation({ item, tensor, row, track }) {
    const { surface, focus } = this;
    const height = this.rows.scale;
    const [x, y] = [this.#x(track), this.#y(row)];
    const radius = Math.min(5, height / 3);
    surface.dim(false);
    if (height >= ONE_LINE_ROW) surface.dot("paper", x, y, radius + 1.5);
    surface.dot(focus.lit?.has(item) ? "accent" : trackPaint(tensor), x, y, radius);
    if (tensor.home !== "arena") surface.dot("paper", x, y, radius - radius / 2.5);
    if (height < ONE_LINE_ROW) return;

    const left = this.#x(this.trackCount - 1) + TRACK_SPACING;
    const right = surface.width - SCROLLBAR - 2;
    const twoLines = height >= TWO_LINE_ROW;
    const top = twoLines ? y - 7 : y;
    const isStep = item instanceof Step;
    surface.dim(focus.matches !== null && focus.dims(item));
    const aside =
      isStep && focus.plan.timed ? focus.plan.formatCost(item.cost) : isStep ? `${item.index}` : "";
    const asideWidth = surface.text(aside, right, top, { paint: "faint", align: "right" });
    const title = isStep ? item.report.op : "input";
    const after =
      left + surface.text(title, left, top, { bold: true, size: 12, room: right - left }) + 6;
    surface.text(item.name, after, top, {
      size: 12,
      isName: true,
      room: right - asideWidth - 8 - after,
    });
    if (!twoLines) return;
    const detail = isStep ? `${item.report.method} · ${tensor.detail}` : tensor.type;
    surface.text(detail, left, y + 8, { paint: "faint", room: right - left });
  }

  #drawScrollbar() {
    const { surface, rows } = this;
    if (rows.span >= rows.extent - 1e-6) return;
    const length = Math.max(SHORTEST_THUMB, (surface.height * rows.span) / rows.extent);
    const top = ((surface.height - length) * rows.low) / (rows.extent - rows.span);
    surface.use("idle");
    surface.context.beginPath();
    surface.context.roundRect(surface.width - 9, top + 3, 5, length - 6, 3);
    surface.context.fill();
  }

  /** The first and last rows that an item touches. @param {Item} item */
  #rowsOf(item) {
    const own = this.rowOf.get(item);
    if (own !== undefined) return [own, own];
    const { steps } = item;
    return [steps[0], steps[steps.length - 1]].map((step) => this.rowOf.get(step) ?? 0);
  }

  /** @param {Item} item */
  #reveal(item) {
    const [first, last] = this.#rowsOf(item);
    this.rows.reveal(first, last + 1);
  }

  /** @param {Item} item */
  magnify(item) {
    this.zoom(Infinity);
    this.#reveal(item);
  }

  /** @param {Point} at */
  itemAt({ x, y }) {
    const item = this.stations[Math.floor(this.rows.value(y))]?.item;
    if (!item || x > this.surface.width - SCROLLBAR) return null;
    return x < FIRST_TRACK / 2 + 2 && item instanceof Step ? (item.sweep ?? item) : item;
  }

  /** @param {Point} by @param {Point} start */
  drag(by, start) {
    const onScrollbar = start.x > this.surface.width - SCROLLBAR;
    this.rows.pan(onScrollbar ? (-by.y * this.rows.extent) / this.rows.span : by.y);
  }

  /** @param {Point} by @param {Point} at @param {WheelEvent} event */
  wheel(by, at, { ctrlKey, metaKey }) {
    if (ctrlKey || metaKey) this.zoom(wheelZoom(by.y), at.y);
    else this.rows.pan(-by.y);
  }

  /** @param {number} factor @param {number} y What stays in place. */
  zoom(factor, y = this.surface.height / 2) {
    const { rows, surface } = this;
    const anchor = rows.value(y);
    this.#rowHeight = Math.min(
      TALLEST_ROW,
      Math.max(this.#rowHeight * factor, surface.height / rows.extent),
    );
    this.#layRows();
    rows.set(anchor - y / this.#rowHeight, rows.span);
  }

  fit() {
    this.zoom(0);
  }
}
