// Lists of steps, buffers, tensors and sweeps, each of which selects its item.

import { make } from "./dom.js";
import { formatCount } from "./format.js";
import { ArenaBuffer, Step, Sweep } from "./plan.js";

/** @import { Focus } from "./focus.js" */
/** @import { Item } from "./plan.js" */

/**
 * @typedef {object} Link
 * @property {Item} item
 * @property {string} [aside] Follows the name.
 * @property {string} [detail] Goes under it.
 * @property {number} [share] The length of a bar under it, from 0 to 1.
 */

/** A list starts this long, and grows by more when asked: thousands of links at once are slow. */
const FIRST_LINKS = 6;
const MORE_LINKS = 200;

/** The class in page.css that colours an item. @param {Item} item */
export function classOf(item) {
  if (item instanceof ArenaBuffer) return item.kind;
  if (item instanceof Step) return "step";
  return item instanceof Sweep ? "sweep" : (item.buffer?.kind ?? "tensor");
}

/** @param {Focus} focus @param {Link} link */
function makeLink(focus, { item, aside, detail, share }) {
  const bar = share === undefined ? null : make("span", { className: "share" });
  if (bar) bar.style.width = `${100 * (share ?? 0)}%`;
  return make(
    "button",
    {
      className: `link ${classOf(item)}`,
      title: item.name,
      onclick: () => focus.select(item),
      onpointerenter: () => focus.hover(item),
      onpointerleave: () => focus.hover(null),
    },
    make("i", {}),
    make("span", { className: "name" }, item.name),
    make("small", {}, aside),
    detail && make("small", { className: "name detail" }, detail),
    bar,
  );
}

/** @param {Focus} focus @param {Link[]} links @returns {HTMLElement} */
export function linkList(focus, links, length = FIRST_LINKS) {
  const shown = links.length > length + 1 ? links.slice(0, length) : links;
  const rest = links.slice(shown.length);
  const more = make("button", { className: "more" }, `${formatCount(rest.length)} more`);
  more.onclick = () => more.replaceWith(linkList(focus, rest, MORE_LINKS));
  return make("div", {}, ...shown.map((link) => makeLink(focus, link)), rest.length > 0 && more);
}
