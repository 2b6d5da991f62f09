// Numbers as people read them.

/** @param {number} amount @param {number} base @param {string[]} units @param {number} decimals */
function scaled(amount, base, units, decimals) {
  let unit = 0;
  while (amount >= base ** (unit + 1) && unit + 1 < units.length) unit++;
  return `${(amount / base ** unit).toFixed(unit === 0 ? 0 : decimals)} ${units[unit]}`;
}

/** "512 B", "1.50 MiB" @param {number} bytes */
export function formatBytes(bytes, decimals = 2) {
  return scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"], decimals);
}

/**
 * A multiple of `stride`, in the largest unit that keeps it exact and short: "2 MiB", "2,050 KiB".
 * @param {number} bytes @param {number} stride A power of two.
 */
export function formatOffset(bytes, stride) {
  if (bytes === 0) return "0";
  const unit = Math.min(3, Math.floor(Math.log2(stride * 4) / 10));
  return `${formatCount(bytes / 1024 ** unit)} ${["B", "KiB", "MiB", "GiB"][unit]}`;
}

/** @param {number} flops */
export function formatFlops(flops) {
  return scaled(flops, 1000, ["FLOP", "kFLOP", "MFLOP", "GFLOP", "TFLOP"], 1);
}

/** @param {number} ms */
export function formatTime(ms) {
  if (ms < 1) return `${Number((1000 * ms).toPrecision(3))} µs`;
  return ms < 1000 ? `${Number(ms.toPrecision(3))} ms` : `${(ms / 1000).toFixed(2)} s`;
}

/** @param {number} share From 0 to 1. */
export function formatShare(share) {
  return `${(100 * share).toFixed(1)}%`;
}

/** @param {number} count */
export function formatCount(count) {
  return count.toLocaleString("en");
}

/** "1 step", "5,000 steps" @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** "step 3", "steps 3–7" @param {{first: number, last: number}} span */
export function formatSteps({ first, last }) {
  return first === last ? `step ${first}` : `steps ${first}–${last}`;
}
