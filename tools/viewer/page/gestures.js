// Turns the pointer, the wheel and a panel's buttons into a view's moves, tooltips and selections.

import { fill, find, make } from "./dom.js";

/** @import { Focus } from "./focus.js" */
/** @import { Item } from "./plan.js" */
/** @import { Surface } from "./surface.js" */

/** @typedef {{x: number, y: number}} Point In a canvas. */

/**
 * @typedef {object} View
 * @property {Surface} surface
 * @property {(at: Point) => Item | null} itemAt
 * @property {(by: Point, start: Point) => void} drag
 * @property {(by: Point, at: Point, event: WheelEvent) => void} wheel
 * @property {(factor: number) => void} zoom
 * @property {() => void} fit
 * @property {(item: Item) => void} [magnify]
 */

/** A hand that clicks moves by up to this many pixels. */
const CLICK_SLOP = 4;
const BUTTON_ZOOM = 2;
const TOOLTIP_GAP = 14;

/** How much a turn of the wheel magnifies: about a third for each notch. @param {number} pixels */
export function wheelZoom(pixels) {
  return 2 ** (-pixels / 250);
}

/** @param {Item | null} item @param {MouseEvent} event */
function showTooltip(item, { clientX, clientY }) {
  const tooltip = find("#tooltip");
  tooltip.hidden = !item;
  if (!item) return;
  fill(tooltip, [make("b", {}, item.name), make("small", {}, item.detail)]);
  const x = Math.min(clientX + TOOLTIP_GAP, innerWidth - tooltip.offsetWidth - TOOLTIP_GAP);
  const below = clientY + TOOLTIP_GAP + tooltip.offsetHeight < innerHeight;
  const y = below ? clientY + TOOLTIP_GAP : clientY - TOOLTIP_GAP - tooltip.offsetHeight;
  tooltip.style.translate = `${x}px ${y}px`;
}

/** @param {HTMLElement} panel @param {View} view @param {Focus} focus */
export function attachGestures(panel, view, focus) {
  const { canvas } = view.surface;
  /** @type {{start: Point, last: Point, dragging: boolean} | null} */
  let press = null;

  /** @param {MouseEvent} event */
  const pointOf = (event) => ({ x: event.offsetX, y: event.offsetY });

  /** @param {Item | null} item @param {MouseEvent} event */
  const hover = (item, event) => {
    focus.hover(item);
    showTooltip(item, event);
    canvas.style.cursor = press?.dragging ? "grabbing" : item ? "pointer" : "";
  };

  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    press = { start: pointOf(event), last: pointOf(event), dragging: false };
  };
  canvas.onpointermove = (event) => {
    const at = pointOf(event);
    if (!press) return hover(view.itemAt(at), event);
    const by = { x: at.x - press.last.x, y: at.y - press.last.y };
    press.dragging ||= Math.hypot(by.x, by.y) > CLICK_SLOP;
    if (!press.dragging) return;
    press.last = at;
    hover(null, event);
    view.drag(by, press.start);
    view.surface.invalidate();
  };
  canvas.onpointerup = (event) => {
    if (press && !press.dragging) focus.select(view.itemAt(pointOf(event)));
  };
  canvas.onlostpointercapture = () => {
    press = null;
  };
  canvas.onpointerleave = (event) => hover(null, event);
  canvas.ondblclick = () => {
    if (focus.selected) view.magnify?.(focus.selected);
    view.surface.invalidate();
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    hover(null, event);
    view.wheel({ x: event.deltaX, y: event.deltaY }, pointOf(event), event);
    view.surface.invalidate();
  };

  focus.listen((change) => {
    if (change === "select") find("#tooltip").hidden = true;
  });

  for (const button of panel.querySelectorAll("[data-zoom]")) {
    const action = button.getAttribute("data-zoom");
    button.addEventListener("click", () => {
      if (action === "fit") view.fit();
      else view.zoom(action === "in" ? BUTTON_ZOOM : 1 / BUTTON_ZOOM);
      view.surface.invalidate();
    });
  }
}
