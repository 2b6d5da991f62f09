// The search box. An item matches if it has every word of the query, in either case.

import { fill, find, make } from "./dom.js";
import { counted } from "./format.js";
import { linkList } from "./links.js";

/** @import { Focus } from "./focus.js" */
/** @import { Item, Plan } from "./plan.js" */

const FIRST_RESULTS = 8;

/** A tensor in an arena is found as its buffer. @param {Plan} plan */
function searchIndex({ steps, buffers, tensors }) {
  /** @param {Item} item @param {string[]} words */
  const entry = (item, words) => ({ item, text: [item.name, ...words].join("\n").toLowerCase() });
  return [
    ...steps.map((step) => {
      const { op, method, output, nodes } = step.report;
      return entry(step, [op, method, output, ...nodes]);
    }),
    ...buffers.map((buffer) =>
      entry(buffer, [buffer.kind, ...buffer.tensors.flatMap(({ name, type }) => [name, type])]),
    ),
    ...tensors.filter(({ buffer }) => !buffer).map((tensor) => entry(tensor, [tensor.detail])),
  ];
}

/** @param {Focus} focus */
export function attachSearch(focus) {
  const input = /** @type {HTMLInputElement} */ (find("#search"));
  const results = find("#results");
  const index = searchIndex(focus.plan);

  input.oninput = () => {
    const query = input.value.trim().toLowerCase();
    results.hidden = query === "";
    if (query === "") return focus.match(null);
    const words = query.split(/\s+/);
    const isExact = (/** @type {Item} */ item) => Number(item.name.toLowerCase() === query);
    const matches = index
      .filter(({ text }) => words.every((word) => text.includes(word)))
      .map(({ item }) => item)
      .sort((a, b) => isExact(b) - isExact(a));
    focus.match(matches);
    fill(results, [
      make("small", {}, counted(matches.length, "result")),
      linkList(
        focus,
        matches.map((item) => ({ item, detail: item.detail })),
        FIRST_RESULTS,
      ),
    ]);
  };

  // Enter goes through the matches.
  input.onkeydown = ({ key }) => {
    const { matches, selected } = focus;
    if (key !== "Enter" || !matches?.length) return;
    focus.select(matches[((selected ? matches.indexOf(selected) : -1) + 1) % matches.length]);
  };

  input.onfocus = () => {
    results.hidden = focus.matches === null;
  };
  document.addEventListener("pointerdown", ({ target }) => {
    if (!find("search").contains(/** @type {Node} */ (target))) results.hidden = true;
  });
  focus.listen((change) => {
    if (change === "select" && focus.selected) results.hidden = true;
    if (change === "match" && focus.matches === null) {
      input.value = "";
      results.hidden = true;
    }
  });
}
