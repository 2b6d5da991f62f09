// A window on a range of numbers, laid along a stretch of pixels. It zooms and pans, but never
// leaves the range.

export class Axis {
  low = 0;
  #from = 0;
  #to = 1;

  /**
   * @param {number} extent The range starts at 0, and ends here.
   * @param {number} narrowest The window's least span.
   */
  constructor(extent, narrowest) {
    this.extent = extent;
    this.narrowest = Math.min(narrowest, extent);
    this.span = extent;
  }

  get high() {
    return this.low + this.span;
  }

  /** Pixels for each unit. */
  get scale() {
    return Math.abs(this.#to - this.#from) / this.span;
  }

  /** The pixels of the window's low and high ends. @param {number} from @param {number} to */
  lay(from, to) {
    this.#from = from;
    this.#to = to;
  }

  /** @param {number} value */
  pixel(value) {
    return this.#from + ((value - this.low) / this.span) * (this.#to - this.#from);
  }

  /** @param {number} pixel */
  value(pixel) {
    return this.low + ((pixel - this.#from) / (this.#to - this.#from)) * this.span;
  }

  /** @param {number} low @param {number} high */
  sees(low, high) {
    return low < this.high && high > this.low;
  }

  /** @param {number} low @param {number} span */
  set(low, span) {
    this.span = this.#allowed(span);
    this.low = Math.max(0, Math.min(low, this.extent - this.span));
  }

  fit() {
    this.set(0, this.extent);
  }

  /** @param {number} factor Above 1 to magnify. @param {number} pixel What stays in place. */
  zoom(factor, pixel = (this.#from + this.#to) / 2) {
    const anchor = this.value(pixel);
    const span = this.#allowed(this.span / factor);
    this.set(anchor - ((anchor - this.low) * span) / this.span, span);
  }

  /** @param {number} pixels How far the contents move. */
  pan(pixels) {
    this.set(this.value(this.#from - pixels), this.span);
  }

  /**
   * Moves the window only if these values are out of sight, or smaller than `pixels`.
   * @param {number} low @param {number} high @param {number} pixels
   */
  reveal(low, high, pixels = 0) {
    const size = high - low;
    const span = this.span * (size * this.scale < pixels ? (size * this.scale) / pixels : 1);
    const inSight = size < span ? this.low <= low && high <= this.high : this.sees(low, high);
    if (span < this.span || !inSight) this.set(size < span ? low - (span - size) / 2 : low, span);
  }

  /** @param {number} span */
  #allowed(span) {
    return Math.max(this.narrowest, Math.min(span, this.extent));
  }
}
