// The plan as objects that point at each other. The report has indices instead.

import { counted, formatBytes, formatFlops, formatSteps, formatTime } from "./format.js";

/**
 * Something that can be selected. Each has a `name`, a line of `detail`, and the `steps` and
 * `buffers` that light up with it.
 * @typedef {Step | Tensor | ArenaBuffer | Sweep} Item
 */

export class Tensor {
  /** @param {TensorReport} report @param {ArenaBuffer[]} buffers */
  constructor(report, buffers) {
    this.name = report.name;
    this.type = report.type;
    this.home = report.home;
    this.buffer = report.buffer === null ? null : buffers[report.buffer];
    /** @type {Step[]} */
    this.writers = [];
    /** @type {Step[]} */
    this.readers = [];
    this.buffer?.tensors.push(this);
  }

  get detail() {
    return this.home === "arena" ? this.type : `${this.home} · ${this.type}`;
  }

  get steps() {
    return [...this.writers, ...this.readers];
  }

  get buffers() {
    return this.buffer ? [this.buffer] : [];
  }
}

export class ArenaBuffer {
  /** @param {BufferReport} report */
  constructor(report) {
    this.name = report.name;
    this.kind = report.kind;
    this.group = report.group;
    this.offset = report.offset;
    this.bytes = report.bytes;
    this.end = report.offset + report.bytes;
    this.first = report.first;
    this.last = report.last;
    /** @type {Tensor[]} */
    this.tensors = [];
    /** Those that write or read it, in order. @type {Step[]} */
    this.steps = [];
    /** @type {Step[]} */
    this.writers = [];
  }

  get detail() {
    return `${this.kind} · ${formatBytes(this.bytes)} · ${formatSteps(this)}`;
  }

  /** That of the tensor that it is named after. Scratch has none. */
  get type() {
    return (this.tensors.find(({ name }) => name === this.name) ?? this.tensors[0])?.type;
  }

  /** @returns {ArenaBuffer[]} */
  get buffers() {
    return [this];
  }

  /** @param {number} step */
  isAliveAt(step) {
    return this.first <= step && step <= this.last;
  }

  /** @param {ArenaBuffer} other */
  sharesBytesWith(other) {
    return (
      other !== this &&
      other.group === this.group &&
      other.offset < this.end &&
      this.offset < other.end
    );
  }
}

export class Step {
  /** @param {StepReport} report @param {number} index @param {Tensor[]} tensors */
  constructor(report, index, tensors) {
    this.report = report;
    this.name = report.name;
    this.index = index;
    this.reads = [...new Set(report.reads)].map((tensor) => tensors[tensor]);
    this.writes = tensors[report.writes];
    /** @type {ArenaBuffer[]} */
    this.scratch = [];
    /** @type {Sweep | null} */
    this.sweep = null;
    /** Milliseconds if the plan was timed, and otherwise arithmetic. */
    this.cost = report.flops;

    for (const tensor of this.reads) tensor.readers.push(this);
    this.writes.writers.push(this);
    this.writes.buffer?.writers.push(this);
  }

  get detail() {
    return `step ${this.index} · ${this.report.op} · ${this.report.method}`;
  }

  /** @returns {Step[]} */
  get steps() {
    return [this];
  }

  /** @returns {ArenaBuffer[]} */
  get buffers() {
    const held = [this.writes, ...this.reads].flatMap((tensor) => tensor.buffers);
    return [...new Set([...held, ...this.scratch])];
  }
}

export class Sweep {
  /** @param {SweepReport} report @param {Step[]} steps Those of the whole plan. */
  constructor(report, steps) {
    this.report = report;
    this.first = report.first;
    this.last = report.last;
    this.name = `bands of ${counted(report.band_rows, "row")}`;
    if (report.strips > 1) this.name += ` in ${report.strips} strips`;
    this.steps = steps.slice(report.first, report.last + 1);
    for (const step of this.steps) step.sweep = this;
  }

  get detail() {
    return `${formatSteps(this)} · ${this.report.reason}`;
  }

  get buffers() {
    return [...new Set(this.steps.flatMap((step) => step.buffers))];
  }
}

export class Plan {
  /** @param {Data} data */
  constructor({ plan, arenas, step_ms }) {
    this.buffers = plan.buffers.map((report) => new ArenaBuffer(report));
    this.tensors = plan.tensors.map((report) => new Tensor(report, this.buffers));
    this.steps = plan.steps.map((report, index) => new Step(report, index, this.tensors));
    this.sweeps = plan.sweeps.map((report) => new Sweep(report, this.steps));
    this.arenas = arenas.map((arena) => ({
      ...arena,
      peak: this.steps[arena.peak_step].sweep ?? { first: arena.peak_step, last: arena.peak_step },
      buffers: arena.buffers.map((index) => this.buffers[index]),
    }));

    for (const buffer of this.buffers.filter(({ kind }) => kind === "scratch")) {
      for (const step of this.steps.slice(buffer.first, buffer.last + 1)) step.scratch.push(buffer);
    }
    for (const step of this.steps) for (const buffer of step.buffers) buffer.steps.push(step);

    this.timed = step_ms.length > 0;
    if (this.timed) for (const step of this.steps) step.cost = step_ms[step.index];
    this.formatCost = this.timed ? formatTime : formatFlops;
    this.totalCost = costOf(this.steps);
    this.highestCost = this.steps.reduce((most, step) => Math.max(most, step.cost), 0);
  }
}

/** @typedef {Plan["arenas"][number]} LinkedArena */

/** @param {Step[]} steps */
export function costOf(steps) {
  return steps.reduce((sum, step) => sum + step.cost, 0);
}
