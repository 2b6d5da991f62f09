// What html.cc puts in the page. `plan` is as `inlay plan --json` prints it: inlay/plan_report.h
// explains its fields, and arenas.h those of an arena.

interface Data {
  title: string;
  machine: string;
  excess: string;
  plan: PlanReport;
  arenas: Arena[];
  step_ms: number[];
}

interface PlanReport {
  steps: StepReport[];
  sweeps: SweepReport[];
  tensors: TensorReport[];
  buffers: BufferReport[];
  memory: {
    weights_bytes: number;
    arena_bytes: number;
    unshared_bytes: number;
    total_bytes: number;
    device_bytes: number;
  };
}

interface StepReport {
  name: string;
  op: string;
  nodes: string[];
  backend: string;
  method: string;
  reason: string;
  rejected: { method: string; reason: string }[];
  output: string;
  flops: number;
  float_reason: string | null;
  reads: number[];
  writes: number;
}

interface SweepReport {
  first: number;
  last: number;
  band_rows: number;
  strips: number;
  recomputed: number;
  reason: string;
}

interface TensorReport {
  name: string;
  type: string;
  home: "arena" | "input" | "output";
  buffer: number | null;
}

interface BufferReport {
  name: string;
  kind: "activation" | "rolling" | "scratch";
  group: string;
  offset: number;
  bytes: number;
  first: number;
  last: number;
}

interface Arena {
  group: string;
  buffers: number[];
  bytes: number;
  live_bytes: number[];
  lower_bound: number;
  peak_step: number;
}
