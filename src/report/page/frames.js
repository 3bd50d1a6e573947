// The race's data, as `race.rs` and `frames.rs` write it.

/** @typedef {[text: string, colour: string]} ColouredText */
/** @typedef {{name: string, steps: number, is_smooth: boolean, is_thinned: boolean}} PageColumn */
/**
 * @typedef {object} Incident
 * @property {number} index Its place among all the race's incidents, which is the order of jumps.
 * @property {number} time
 * @property {[number, number]} visit A jump lands at the first time. Until the second, the next jump goes on from this incident.
 * @property {string} kind
 * @property {number} gravity A graver kind's mark is drawn on top.
 * @property {number} damage
 * @property {number} size Of its mark, from 0 to 1.
 * @property {number[]} entries
 * @property {string} where
 * @property {ColouredText} phrase
 */
/** @typedef {[index: number, from: number, to: number]} CaptionSpan */
/** @typedef {{name: string, label: string, colour: string, ink: string, paints: string[][], laps: [number, string][], captions: CaptionSpan[]}} CarInfo */
/**
 * @typedef {object} Race
 * @property {number} tick
 * @property {[number, number]} frames The first frame and the last.
 * @property {number} blockTicks
 * @property {PageColumn[]} columns
 * @property {number} shapeSteps
 * @property {Drawing} map
 * @property {CornerLabel[]} cornerLabels
 * @property {boolean} hasDebug
 * @property {CarInfo[]} cars
 * @property {string[]} carPaths One for each of a car's paints.
 * @property {Incident[]} incidents
 * @property {string[]} speedColours One for each 3 mph.
 * @property {[number, number]} speedRange
 * @property {[number, number]} speeds
 * @property {{chosen: number | null, follows: boolean, zoom: number, speed: number}} start
 */
/** @typedef {{phrases: ColouredText[], columns: Record<string, Float64Array[]>}} Block By car, then frame. */
/** @typedef {{values: ColouredText[][], shapes: {name: ColouredText, isLine: boolean, points: Point[]}[]}} DebugData */
/** @typedef {ReturnType<Frames["car"]>} Car */

const BLOCKS_KEPT = 8;

/** Unpacks the blocks around the current time. */
class Frames {
  /** @param {Race} race */
  constructor(race) {
    this.race = race;
    this.count = (DATA_LINES.length - 2) / 2;
    /** @type {Map<number, {cars: Block, debug: DebugData[][]}>} */
    this.blocks = new Map();
  }

  /** A time's block, its frame in the block, and its fraction of the way to the next frame. @param {number} time */
  locate(time) {
    const { tick, frames, blockTicks } = this.race;
    const at = clamp(time / tick + 1e-6, ...frames) - frames[0];
    const index = Math.min(Math.floor(at / blockTicks), this.count - 1);
    return { index, frame: Math.floor(at) - index * blockTicks, fraction: at % 1 };
  }

  /** The blocks that a time and the car's trail need, and that are not loaded. @param {number} time */
  missing(time) {
    const { index } = this.locate(time);
    return [index - 1, index].filter((at) => at >= 0 && !this.blocks.has(at));
  }

  /** @param {number} index */
  async load(index) {
    const [cars, debug] = await Promise.all([this.readCars(index), this.readDebug(index)]);
    this.blocks.set(index, { cars, debug });
    const furthest = [...this.blocks.keys()].sort((a, b) => Math.abs(a - index) - Math.abs(b - index));
    for (const old of furthest.slice(BLOCKS_KEPT)) this.blocks.delete(old);
  }

  /** @param {number} index @returns {Promise<Block>} */
  async readCars(index) {
    const { head, next } = await unpack(1 + 2 * index);
    /** @param {PageColumn} column */
    const read = ({ steps, is_smooth, is_thinned }) => {
      const [values, stride] = [new Float64Array(head.frames), is_thinned ? head.stride : 1];
      for (let frame = 0, value = 0, change = 0; frame < head.frames - 1 + stride; frame += stride) {
        change = (is_smooth ? change : 0) + next();
        value += change;
        const [from, to] = [frame - stride, Math.min(frame, head.frames - 1)];
        values[to] = value / steps;
        for (let at = Math.max(from + 1, 1); at < to; at++) {
          values[at] = values[from] + ((values[to] - values[from]) * (at - from)) / (to - from);
        }
      }
      return values;
    };
    const columns = this.race.columns.map((column) => [column.name, this.race.cars.map(() => read(column))]);
    return { phrases: head.phrases, columns: Object.fromEntries(columns) };
  }

  /** A block's debug data, by car, then frame. @param {number} index @returns {Promise<DebugData[][]>} */
  async readDebug(index) {
    if (!DATA_LINES[2 + 2 * index]) return [];
    const { head, next } = await unpack(2 + 2 * index);
    /** @type {<T>(read: () => T) => T[]} */
    const list = (read) => Array.from({ length: next() }, read);
    const phrase = () => head.phrases[next()];
    const shape = () => {
      let [x, y] = [0, 0];
      /** @type {() => Point} */
      const point = () => [(x += next()) / this.race.shapeSteps, (y += next()) / this.race.shapeSteps];
      return { name: phrase(), isLine: next() === 1, points: list(point) };
    };
    const frame = () => ({ values: list(() => [phrase(), phrase()]), shapes: list(shape) });
    return this.race.cars.map(() => list(frame));
  }

  /** The place and speed of a car. @param {number} time @param {number} entry */
  motion(time, entry) {
    const { index, frame, fraction } = this.locate(time);
    const block = /** @type {Block} */ (this.blocks.get(index)?.cars);
    /** @param {string} name */
    const blended = (name) => {
      const values = block.columns[name][entry];
      return values[frame] + ((values[frame + 1] ?? values[frame]) - values[frame]) * fraction;
    };
    /** @type {Point} */
    const position = [blended("x"), blended("y")];
    return { position, mph: blended("mph"), blended, block, frame };
  }

  /** Every value of a car at a time. @param {number} time @param {number} entry */
  car(time, entry) {
    const { position, mph, blended, block, frame } = this.motion(time, entry);
    /** @param {string} name */
    const stored = (name) => block.columns[name][entry][frame];
    const [gap, flags] = [stored("gap"), stored("flags")];
    return {
      entry,
      position,
      mph,
      heading: blended("heading"),
      steering: blended("steering"),
      forward: blended("forward"),
      sideways: blended("sideways"),
      row: stored("row"),
      place: stored("place"),
      fuel: stored("fuel"),
      damage: stored("damage"),
      stops: stored("stops"),
      /** @type {ColouredText} */
      gap: gap < 0 ? block.phrases[-1 - gap] : [`+${(gap / 100).toFixed(2)}`, TEXT],
      doing: block.phrases[stored("doing")],
      progress: block.phrases[stored("progress")],
      isRetired: Boolean(flags & 1),
      hasFinished: Boolean(flags & 2),
      isLowOnFuel: Boolean(flags & 4),
      isBadlyDamaged: Boolean(flags & 8),
    };
  }

  /** @param {number} time @param {number} entry @returns {DebugData} */
  debug(time, entry) {
    const { index, frame } = this.locate(time);
    return this.blocks.get(index)?.debug[entry]?.[frame] ?? { values: [], shapes: [] };
  }
}
