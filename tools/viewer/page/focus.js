// What the reader is looking at. The panels know nothing of each other, and meet here.

/** @import { Item, LinkedArena, Plan } from "./plan.js" */

/** @typedef {"select" | "hover" | "match" | "arena"} Change */

export class Focus {
  /** @type {Item | null} */
  selected = null;
  /** @type {Item | null} */
  hovered = null;
  /** The search's results, if there is a query. @type {Item[] | null} */
  matches = null;
  /** What the selection touches, or else the matches. @type {Set<Item> | null} */
  lit = null;
  /** @type {((change: Change) => void)[]} */
  #listeners = [];

  /** @param {Plan} plan */
  constructor(plan) {
    this.plan = plan;
    /** The one on show. A plan may have none. @type {LinkedArena | undefined} */
    this.arena = plan.arenas[0];
  }

  /** @param {(change: Change) => void} listener */
  listen(listener) {
    this.#listeners.push(listener);
  }

  /** @param {Item | null} item */
  select(item) {
    this.selected = item;
    this.hovered = null;
    const groups = item?.buffers.map((buffer) => buffer.group) ?? [];
    if (this.arena && groups.length > 0 && !groups.includes(this.arena.group)) {
      this.show(this.plan.arenas.find((arena) => arena.group === groups[0]));
    }
    this.#relight();
    this.#announce("select");
  }

  /** @param {Item | null} item */
  hover(item) {
    if (item === this.hovered) return;
    this.hovered = item;
    this.#announce("hover");
  }

  /** @param {Item[] | null} matches */
  match(matches) {
    this.matches = matches;
    if (matches) this.select(null);
    this.#relight();
    this.#announce("match");
  }

  /** @param {LinkedArena | undefined} arena */
  show(arena) {
    this.arena = arena;
    this.#announce("arena");
  }

  /** @param {Item} item */
  dims(item) {
    return this.lit !== null && !this.lit.has(item);
  }

  #relight() {
    const { selected, matches } = this;
    const lit = selected ? [selected, ...selected.steps, ...selected.buffers] : matches;
    this.lit = lit && new Set(lit);
  }

  /** @param {Change} change */
  #announce(change) {
    for (const listener of this.#listeners) listener(change);
  }
}
