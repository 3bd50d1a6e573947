// What both pages use. A page's scripts are joined into one, so they share their top-level names.
"use strict";

/** @typedef {[number, number]} Point */
/** @typedef {{target: Point, focus: Point, scale: number}} Camera `target`, in feet, shows at the pixel `focus`; `scale` is pixels a foot. */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/** @typedef {{path: number, colour: string, widths: Point[], dashes: Point[], least_scale: number}} PathLayer */
/** @typedef {{bounds: [Point, Point], grass: [string, string], paths: string[], layers: PathLayer[]}} Drawing */
/** @typedef {{at: Point, outwards: Point}} CornerLabel */

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** The page's packed data, line by line. */
const DATA_LINES = String(element("data").textContent).split("\n");
const STYLE = getComputedStyle(document.body);
const FONT = STYLE.fontFamily;
const [BACKGROUND, TEXT, DIM] = ["--background", "--text", "--dim"].map((name) =>
  STYLE.getPropertyValue(name),
);

/**
 * Unpacks a line of the data into its JSON, and a reader of the zigzag LEB128 numbers that follow.
 * @param {number} line
 * @returns {Promise<{head: any, next: () => number}>}
 */
async function unpack(line) {
  const text = atob(DATA_LINES[line]);
  const packed = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let at = bytes.indexOf(10) + 1 || bytes.length;
  const head = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at)));
  const next = () => {
    let zigzag = 0;
    for (let weight = 1, byte = 128; byte >= 128; weight *= 128) {
      byte = bytes[at++];
      zigzag += (byte & 127) * weight;
    }
    return zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
  };
  return { head, next };
}

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @type {(camera: Camera, place: Point) => Point} */
const toPixel = ({ target, focus, scale }, [x, y]) => [
  focus[0] + (x - target[0]) * scale,
  focus[1] - (y - target[1]) * scale,
];

/** @type {(camera: Camera, pixel: Point) => Point} */
const toWorld = ({ target, focus, scale }, [x, y]) => [
  target[0] + (x - focus[0]) / scale,
  target[1] - (y - focus[1]) / scale,
];

/** A canvas that is measured in CSS pixels, and drawn at the screen's resolution. */
class Surface {
  /** @param {string} id */
  constructor(id) {
    this.canvas = /** @type {HTMLCanvasElement} */ (element(id));
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    /** @type {Box} */
    this.box = { x: 0, y: 0, width: 0, height: 0 };
  }

  /** Sizes the pixel buffer to the canvas's place in the layout. */
  fit() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    this.box = { x: 0, y: 0, width, height };
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
  }

  clear() {
    this.inPixels().clearRect(0, 0, this.box.width + 1, this.box.height + 1);
    this.context.lineJoin = "round";
    this.context.textAlign = "center";
    this.context.textBaseline = "middle";
    return this.context;
  }

  inPixels() {
    this.context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    return this.context;
  }

  /** @param {Camera} camera */
  inFeet(camera) {
    this.inPixels().transform(camera.scale, 0, 0, -camera.scale, ...toPixel(camera, [0, 0]));
    return this.context;
  }

  /** @param {Point} centre @param {number} radius @param {string} colour */
  disc(centre, radius, colour) {
    this.context.beginPath();
    this.context.arc(...centre, radius, 0, 2 * Math.PI);
    this.context.fillStyle = colour;
    this.context.fill();
  }

  /** @param {Point[]} points @param {number} width @param {string} colour */
  line(points, width, colour) {
    this.context.beginPath();
    for (const [x, y] of points) this.context.lineTo(x, y);
    this.context.lineWidth = width;
    this.context.lineCap = "round";
    this.context.strokeStyle = colour;
    this.context.stroke();
  }
}

class TrackMap {
  /** @param {Drawing} drawing */
  constructor(drawing) {
    this.drawing = drawing;
    this.paths = drawing.paths.map((path) => new Path2D(path));
  }

  /** @param {Box} box @param {number} margin @returns {Camera} */
  whole({ x, y, width, height }, margin) {
    const [[left, bottom], [right, top]] = this.drawing.bounds;
    const room = [width, height].map((side) => Math.max(1, side - 2 * margin));
    return {
      target: [(left + right) / 2, (bottom + top) / 2],
      focus: [x + width / 2, y + height / 2],
      scale: Math.min(room[0] / (right - left), room[1] / (top - bottom)),
    };
  }

  /** Mown squares, which show that the camera moves. @param {Surface} surface @param {Camera} camera */
  drawGrass(surface, camera) {
    const [context, { width, height }] = [surface.clear(), surface.box];
    const side = 2 ** Math.ceil(Math.log2(64 / camera.scale)) * camera.scale;
    const [left, top] = toPixel(camera, [0, 0]).map((at) => (at % (2 * side)) - 2 * side);
    context.fillStyle = this.drawing.grass[0];
    context.fillRect(0, 0, width + 1, height + 1);
    context.fillStyle = this.drawing.grass[1];
    for (let row = 0; top + row * side < height; row++) {
      for (let x = left + (row % 2) * side; x < width; x += 2 * side) {
        context.fillRect(Math.round(x), Math.round(top + row * side), Math.round(side), Math.round(side));
      }
    }
  }

  /** @param {Surface} surface @param {Camera} camera */
  draw(surface, camera) {
    const context = surface.inFeet(camera);
    /** @param {Point[]} sums */
    const widest = (sums) => Math.max(...sums.map(([feet, pixels]) => feet + pixels / camera.scale));
    context.lineCap = "butt";
    for (const { path, colour, widths, dashes, least_scale } of this.drawing.layers) {
      if (camera.scale < least_scale) continue;
      context.fillStyle = context.strokeStyle = colour;
      context.setLineDash(dashes.length ? [widest(dashes)] : []);
      if (widths.length) {
        context.lineWidth = widest(widths);
        context.stroke(this.paths[path]);
      } else {
        context.fill(this.paths[path]);
      }
    }
    surface.inPixels();
  }
}

/** Numbers the corners, leaving out a number that would touch the one before. @param {Surface} surface @param {Camera} camera @param {CornerLabel[]} labels */
function drawCornerNumbers({ context }, camera, labels) {
  context.font = `13px ${FONT}`;
  context.fillStyle = TEXT;
  /** @type {Point} */
  let last = [Infinity, 0];
  labels.forEach(({ at, outwards }, index) => {
    const [x, y] = toPixel(camera, at);
    /** @type {Point} */
    const pixel = [x + 15 * outwards[0], y - 15 * outwards[1]];
    if (distance(pixel, last) > 14) context.fillText(String(index + 1), ...(last = pixel));
  });
}
