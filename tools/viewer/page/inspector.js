// The panel that says all that is known of the selection, or sums the plan up if there is none.

import { fill, find, make } from "./dom.js";
import {
  formatBytes,
  formatCount,
  formatFlops,
  formatShare,
  formatSteps,
  formatTime,
} from "./format.js";
import { classOf, linkList } from "./links.js";
import { ArenaBuffer, costOf, Step, Sweep } from "./plan.js";

/** @import { Child } from "./dom.js" */
/** @import { Focus } from "./focus.js" */
/** @import { Link } from "./links.js" */
/** @import { Item, Tensor } from "./plan.js" */

/** @param {string} kicker @param {Item} item */
function heading(kicker, item) {
  return [make("p", { className: `kicker ${classOf(item)}` }, kicker), make("h2", {}, item.name)];
}

/** Those without a value are left out. @param {Record<string, Child>} values */
function facts(values) {
  const rows = Object.entries(values).flatMap(([name, value]) =>
    value ? [make("dt", {}, name), make("dd", {}, value)] : [],
  );
  return make("dl", { className: "facts" }, ...rows);
}

/** Nothing, if it has no contents. @param {string} title @param {Child[]} contents */
function section(title, ...contents) {
  return contents.some(Boolean) && make("section", {}, make("h3", {}, title), ...contents);
}

/** @param {{method: string, reason: string}} verdict @param {string} className */
function verdict({ method, reason }, className) {
  return make("p", { className }, make("b", {}, method), reason);
}

/** @param {Item} item @returns {Link} */
function detailed(item) {
  return { item, detail: item.detail };
}

/** @param {ArenaBuffer[]} buffers @returns {Link[]} */
function bySize(buffers) {
  const sorted = buffers.toSorted((a, b) => b.bytes - a.bytes);
  return sorted.map((item) => ({
    item,
    aside: formatBytes(item.bytes),
    share: item.bytes / sorted[0].bytes,
  }));
}

export class Inspector {
  /** @param {Focus} focus */
  constructor(focus) {
    this.focus = focus;
    this.plan = focus.plan;
    this.#show();
    focus.listen((change) => {
      if (change === "select" || change === "arena") this.#show();
    });
  }

  #show() {
    const panel = find("#inspector");
    fill(panel, this.#describe(this.focus.selected));
    panel.scrollTop = 0;
  }

  /** @param {Item | null} item @returns {Child[]} */
  #describe(item) {
    if (item === null) return this.#overview();
    if (item instanceof Step) return this.#step(item);
    if (item instanceof ArenaBuffer) return this.#buffer(item);
    return item instanceof Sweep ? this.#sweep(item) : this.#tensor(item);
  }

  /** @param {string} title @param {Link[]} links */
  #links(title, links) {
    return section(title, links.length > 0 && linkList(this.focus, links));
  }

  /** @param {Step[]} steps */
  #costliest(steps) {
    const { timed, formatCost } = this.plan;
    const sorted = steps.filter((step) => step.cost > 0).sort((a, b) => b.cost - a.cost);
    const links = sorted.map((item) => ({
      item,
      aside: formatCost(item.cost),
      share: item.cost / sorted[0].cost,
    }));
    return this.#links(timed ? "Slowest steps" : "Most arithmetic", links);
  }

  /** @param {Step[]} steps */
  #work(steps) {
    const { timed, totalCost } = this.plan;
    const flops = steps.reduce((sum, step) => sum + step.report.flops, 0);
    const ms = timed ? costOf(steps) : 0;
    return {
      Arithmetic: flops > 0 && formatFlops(flops),
      Time: ms > 0 && `${formatTime(ms)}, ${formatShare(ms / totalCost)} of the run`,
      Speed: ms > 0 && flops > 0 && `${formatFlops((1000 * flops) / ms)}/s`,
    };
  }

  #overview() {
    const { arena } = this.focus;
    const alive = arena?.buffers.filter((buffer) => buffer.isAliveAt(arena.peak_step)) ?? [];
    return [
      make("p", { className: "kicker" }, "Overview"),
      make("h2", {}, arena ? `The ${arena.group} arena` : "No arena"),
      arena &&
        facts({
          Size: formatBytes(arena.bytes),
          "Lower bound": `${formatBytes(arena.lower_bound)}, at ${formatSteps(arena.peak)}`,
          Buffers: formatCount(arena.buffers.length),
        }),
      this.#links("Alive at the peak", bySize(alive)),
      this.#links("Sweeps", this.plan.sweeps.map(detailed)),
      this.#costliest(this.plan.steps),
      section(
        "Getting about",
        facts({
          Click: "select a block or a step",
          Wheel: "zoom; with Shift, the bytes",
          Drag: "move",
          "← →": "the previous or next step",
          "/": "search",
          Esc: "back to this overview",
        }),
      ),
    ];
  }

  /** @param {Step} step */
  #step(step) {
    const { report } = step;
    const { arena } = this.focus;
    return [
      ...heading(`Step ${step.index} · ${report.op}`, step),
      facts({
        Result: report.output,
        "Back end": report.backend,
        ...this.#work([step]),
        "Live bytes": arena && formatBytes(arena.live_bytes[step.index]),
        Fuses: report.nodes.length > 1 && report.nodes.join(", "),
        "In float": report.float_reason,
      }),
      section("Method", verdict(report, "verdict chosen")),
      section("Rejected", ...report.rejected.map((rejected) => verdict(rejected, "verdict"))),
      this.#links("Sweep", step.sweep ? [detailed(step.sweep)] : []),
      this.#links("Reads", step.reads.map(detailed)),
      this.#links("Writes", [detailed(step.writes)]),
      this.#links("Scratch", step.scratch.map(detailed)),
    ];
  }

  /** @param {ArenaBuffer} buffer */
  #buffer(buffer) {
    const { tensors } = buffer;
    const others = this.plan.buffers.filter((other) => buffer.sharesBytesWith(other));
    const gap = (/** @type {ArenaBuffer} */ { first, last }) =>
      Math.max(first - buffer.last, buffer.first - last);
    others.sort((a, b) => gap(a) - gap(b));
    const kickers = { activation: "Activation", rolling: "Rolling buffer", scratch: "Scratch" };
    return [
      ...heading(kickers[buffer.kind], buffer),
      facts({
        [buffer.kind === "rolling" ? "Some rows of" : "Tensor"]: buffer.type,
        Size: formatBytes(buffer.bytes),
        Bytes: `${formatCount(buffer.offset)} to ${formatCount(buffer.end)}`,
        Arena: buffer.group,
        Alive: formatSteps(buffer),
      }),
      section(
        "Shares its bytes with",
        others.length > 0
          ? linkList(
              this.focus,
              others.map((item) => ({ item, aside: formatSteps(item) })),
            )
          : make("p", { className: "note" }, "No other buffer."),
      ),
      tensors.length > 1 && this.#links("Holds", tensors.map(detailed)),
      this.#links("Used by", buffer.steps.map(detailed)),
    ];
  }

  /** @param {Tensor} tensor */
  #tensor(tensor) {
    const kickers = { arena: "Tensor", input: "Input", output: "Output" };
    return [
      ...heading(kickers[tensor.home], tensor),
      facts({ Type: tensor.type, Memory: tensor.home !== "arena" && "the caller's" }),
      this.#links("Lies in", tensor.buffers.map(detailed)),
      this.#links("Written by", tensor.writers.map(detailed)),
      this.#links("Read by", tensor.readers.map(detailed)),
    ];
  }

  /** @param {Sweep} sweep */
  #sweep(sweep) {
    const rolling = sweep.buffers.filter(({ kind }) => kind === "rolling");
    return [
      ...heading(`Sweep · ${formatSteps(sweep)}`, sweep),
      facts({
        Rolling: formatBytes(rolling.reduce((sum, { bytes }) => sum + bytes, 0)),
        ...this.#work(sweep.steps),
        "Done twice": formatShare(sweep.report.recomputed),
      }),
      section("Reason", make("p", { className: "verdict chosen" }, sweep.report.reason)),
      make(
        "p",
        { className: "note" },
        "These steps take turns, a band at a time, so their buffers are all alive together.",
      ),
      this.#links("Rolling buffers", bySize(rolling)),
      this.#costliest(sweep.steps),
    ];
  }
}
