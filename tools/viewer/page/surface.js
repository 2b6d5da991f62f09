// A canvas that is sharp on any screen, follows the theme, and is drawn at most once a frame.

/** @typedef {"paper" | "border" | "grid" | "shade" | "idle" | "faint" | "quiet" | "ink"} Neutral */
/** @typedef {`${BufferReport["kind"]}${"" | "-edge" | "-ink"}`} OfKind */
/** @typedef {Neutral | OfKind | "accent" | "wash" | "bound"} Paint A colour in theme.css. */

/** @typedef {[x: number, y: number, width: number, height: number]} Rectangle */

/**
 * @typedef {object} Lettering
 * @property {Paint} [paint]
 * @property {CanvasTextAlign} [align]
 * @property {boolean} [bold]
 * @property {number} [size]
 * @property {number} [room] Longer text is cut short.
 * @property {boolean} [isName] Names often differ only at the end, so they lose their middle.
 */

/** The opacity of what the selection does not touch. */
const DIMMED = 0.4;

/** Fewer characters say nothing. */
const SHORTEST_LABEL = 7;

export class Surface {
  width = 0;
  height = 0;
  /** @type {Map<Paint, string>} */
  #colours = new Map();
  #family;
  /** What the context is set to. Setting either again would parse it again. */
  #current = { paint: "", font: "" };
  #pending = false;
  #draw;

  /** @param {HTMLCanvasElement} canvas @param {() => void} draw */
  constructor(canvas, draw) {
    this.canvas = canvas;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.#draw = draw;
    this.#family = getComputedStyle(canvas).fontFamily;
    new ResizeObserver(() => this.#paint()).observe(canvas);
  }

  /** Call this when the theme changes. */
  restyle() {
    this.#colours.clear();
    this.invalidate();
  }

  /** Only an element can tell which half of a light-dark() applies. @param {Paint} paint */
  #colour(paint) {
    let colour = this.#colours.get(paint);
    if (colour === undefined) {
      this.canvas.style.color = `var(--${paint})`;
      colour = getComputedStyle(this.canvas).color;
      this.#colours.set(paint, colour);
    }
    return colour;
  }

  invalidate() {
    if (this.#pending) return;
    this.#pending = true;
    requestAnimationFrame(() => {
      this.#pending = false;
      this.#paint();
    });
  }

  #paint() {
    const { canvas, context } = this;
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    if (this.width === 0 || this.height === 0) return;
    const width = Math.round(this.width * devicePixelRatio);
    const height = Math.round(this.height * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    context.textBaseline = "middle";
    this.#current = { paint: "", font: "" };
    this.#draw();
  }

  /** The colour of what is filled next. @param {Paint} paint */
  use(paint) {
    if (paint !== this.#current.paint) this.context.fillStyle = this.#colour(paint);
    this.#current.paint = paint;
  }

  /** @param {Paint} paint @param {Rectangle} rectangle */
  box(paint, ...rectangle) {
    this.use(paint);
    this.context.fillRect(...rectangle);
  }

  /** @param {Paint} paint @param {number} thickness @param {Rectangle} rectangle */
  frame(paint, thickness, ...rectangle) {
    this.context.strokeStyle = this.#colour(paint);
    this.context.lineWidth = thickness;
    this.context.strokeRect(...rectangle);
  }

  /** @param {Paint} paint @param {number} x @param {number} y @param {number} radius */
  dot(paint, x, y, radius) {
    this.use(paint);
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.context.fill();
  }

  /** @param {Paint} paint @param {number} width @param {(path: CanvasPath) => void} trace */
  line(paint, width, trace) {
    const { context } = this;
    context.strokeStyle = this.#colour(paint);
    context.lineWidth = width;
    context.beginPath();
    trace(context);
    context.stroke();
  }

  /** @param {Paint} paint @param {number} left @param {number} right @param {number} y */
  dashes(paint, left, right, y) {
    this.context.setLineDash([5, 4]);
    this.line(paint, 1, (path) => {
      path.moveTo(left, Math.round(y) + 0.5);
      path.lineTo(right, Math.round(y) + 0.5);
    });
    this.context.setLineDash([]);
  }

  /**
   * Returns the width of what was drawn, which may be nothing.
   * @param {string} text @param {number} x @param {number} y @param {Lettering} lettering
   */
  text(text, x, y, { paint = "ink", align = "left", room = Infinity, isName, ...face } = {}) {
    let shown = text;
    let width = this.measure(text, face);
    for (let kept = text.length; width > room; width = this.measure(shown, face)) {
      kept = Math.min(kept - 1, Math.floor((kept * room) / width));
      if (kept < SHORTEST_LABEL) return 0;
      const tail = isName ? Math.floor((kept - SHORTEST_LABEL) / 2) : 0;
      shown = `${text.slice(0, kept - tail).trimEnd()}…${text.slice(text.length - tail)}`;
    }
    this.use(paint);
    this.context.textAlign = align;
    this.context.fillText(shown, x, y);
    return width;
  }

  /** @param {string} text @param {Lettering} lettering */
  measure(text, { bold = false, size = 11 } = {}) {
    const font = `${bold ? 600 : 400} ${size}px ${this.#family}`;
    if (font !== this.#current.font) this.context.font = font;
    this.#current.font = font;
    return this.context.measureText(text).width;
  }

  /** @param {Rectangle} rectangle @param {() => void} draw */
  clipped(rectangle, draw) {
    this.context.save();
    this.context.beginPath();
    this.context.rect(...rectangle);
    this.context.clip();
    draw();
    this.context.restore();
    this.#current = { paint: "", font: "" };
  }

  /** Whether what is drawn next is dimmed. @param {boolean} dimmed */
  dim(dimmed) {
    this.context.globalAlpha = dimmed ? DIMMED : 1;
  }

  /** Tells a screen reader what the picture shows. @param {string} description */
  describe(description) {
    if (this.canvas.ariaLabel !== description) this.canvas.ariaLabel = description;
  }
}
