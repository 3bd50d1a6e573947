// The track and the cars on it.

/**
 * All that a frame is drawn from.
 * @typedef {object} FrameState
 * @property {number} time
 * @property {Car[]} order The cars that take part, from the leader back.
 * @property {Car} chosen
 * @property {DebugData} debug
 * @property {Camera} camera
 */

const CAR_LENGTH = 20;
const TRAIL_TICKS = 200;
/** In pixels: a car that would be shorter than `SHORTEST_CAR` is a dot of the radius `DOT`. */
const [SHORTEST_CAR, DOT] = [12, 5];
const TAG_HEIGHT = 17;
const TAG_DIRECTIONS = [[1, -1], [1, 1], [-1, -1], [-1, 1], [0, -1], [0, 1]];

/** @type {(a: Box, b: Box) => boolean} */
const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** @type {(centre: Point, radius: number) => Box} */
const around = ([x, y], radius) => ({ x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius });

class Scene {
  /** @param {Race} race @param {Frames} frames */
  constructor(race, frames) {
    this.race = race;
    this.frames = frames;
    this.map = new TrackMap(race.map);
    this.carPaths = race.carPaths.map((path) => new Path2D(path));
    this.ground = new Surface("ground");
    this.cars = new Surface("scene");
    this.inset = new Surface("inset");
    /** The camera that the ground was last drawn through. */
    this.groundCamera = "";
    /** The name tags that were drawn last. @type {(Box & {car: Car})[]} */
    this.tags = [];
  }

  fit() {
    for (const surface of [this.ground, this.cars, this.inset]) surface.fit();
    this.groundCamera = "";
  }

  /** @param {FrameState} state @param {Record<string, boolean>} shows @param {Box[]} panels */
  draw(state, shows, panels) {
    const { camera, chosen, order } = state;
    if (this.groundCamera !== JSON.stringify(camera)) {
      this.groundCamera = JSON.stringify(camera);
      this.map.drawGrass(this.ground, camera);
      this.map.draw(this.ground, camera);
      drawCornerNumbers(this.ground, camera, this.race.cornerLabels);
    }
    const radius = Math.max((CAR_LENGTH / 2) * camera.scale, DOT + 3);
    const inView = [chosen, ...order.filter((car) => car !== chosen)].filter((car) =>
      overlap(around(toPixel(camera, car.position), 1.5 * radius), this.cars.box),
    );
    this.cars.clear();
    if (shows.trail) this.drawTrail(state);
    this.drawDebug(state);
    for (const car of [...inView].reverse()) this.drawCar(car, state);
    this.tags = shows.names ? this.drawTags(inView, radius, state, panels) : [];
    if (!element("map").hidden) this.drawInset(state);
  }

  /** @param {FrameState} state */
  drawTrail({ time, chosen, camera }) {
    const { tick, speedColours } = this.race;
    const width = clamp(1.8 * camera.scale, 2.5, 6);
    let [run, colour] = [[toPixel(camera, chosen.position)], ""];
    for (let age = 0; age <= TRAIL_TICKS; age += 2) {
      const past = this.frames.motion((Math.floor(time / tick / 2) * 2 - age) * tick, chosen.entry);
      const next = speedColours[clamp(Math.round(past.mph / 3), 0, speedColours.length - 1)];
      run.push(toPixel(camera, past.position));
      if (next !== (colour || next) || age === TRAIL_TICKS) {
        this.cars.line(run, width, colour);
        run = run.slice(-1);
      }
      colour = next;
    }
  }

  /** @param {FrameState} state */
  drawDebug({ debug, camera }) {
    for (const { name, isLine, points } of debug.shapes) {
      const pixels = points.map((point) => toPixel(camera, point));
      if (isLine && pixels.length > 1) this.cars.line(pixels, 2, name[1]);
      else for (const pixel of pixels) this.cars.disc(pixel, clamp(1.5 * camera.scale, 1.5, 3), name[1]);
    }
  }

  /** @param {Car} car @param {FrameState} state */
  drawCar(car, { camera, chosen }) {
    const paints = this.race.cars[car.entry].paints[Number(car.isRetired)];
    if (CAR_LENGTH * camera.scale < SHORTEST_CAR) {
      const centre = toPixel(camera, car.position);
      this.cars.disc(centre, DOT + 1.4, car === chosen ? TEXT : paints[0]);
      this.cars.disc(centre, DOT, paints[1]);
      return;
    }
    const context = this.cars.inFeet(camera);
    context.translate(...car.position);
    context.rotate(car.heading);
    this.carPaths.forEach((path, part) => {
      context.fillStyle = paints[part];
      context.fill(path);
    });
    this.cars.disc([0.2, 0], 0.8, TEXT);
    this.cars.inPixels();
  }

  /**
   * Gives each car a tag where one fits, clear of the panels, the cars and the other tags.
   * @param {Car[]} cars @param {number} radius @param {FrameState} state @param {Box[]} panels
   */
  drawTags(cars, radius, { camera, chosen }, panels) {
    const { context, box: screen } = this.cars;
    const taken = [...panels, ...cars.map((car) => around(toPixel(camera, car.position), 0.7 * radius))];
    context.font = `12px ${FONT}`;
    const tags = cars.flatMap((car) => {
      const [centre, { label, colour }] = [toPixel(camera, car.position), this.race.cars[car.entry]];
      if (panels.some((panel) => overlap(panel, around(centre, 1)))) return [];
      const letters = [...label];
      const name = letters.length > 22 ? `${letters.slice(0, 21).join("")}…` : label;
      const badge = car.place < 10 ? 16 : 23;
      const width = badge + Math.ceil(context.measureText(name).width) + 10;
      const spots = [0, 1, 2].flatMap((ring) =>
        TAG_DIRECTIONS.map(([across, down]) => ({
          x: Math.round(centre[0] + (across * (radius + 3 + width) - width) / 2),
          y: Math.round(centre[1] + down * (radius + 3 + ring * 20 + TAG_HEIGHT / 2) - TAG_HEIGHT / 2),
          width,
          height: TAG_HEIGHT,
        })),
      );
      const box = spots.find(
        (spot) =>
          Math.min(spot.x, spot.y, screen.width - spot.x - width, screen.height - spot.y - TAG_HEIGHT) >= 0 &&
          !taken.some((other) => overlap(other, spot)),
      );
      if (!box) return [];
      taken.push({ x: box.x - 1, y: box.y - 1, width: width + 2, height: TAG_HEIGHT + 2 });
      /** @type {Point} */
      const end = [clamp(centre[0], box.x + 3, box.x + width - 3), clamp(centre[1], box.y + 3, box.y + 14)];
      const share = (0.7 * radius) / distance(centre, end);
      this.cars.line([[centre[0] + (end[0] - centre[0]) * share, centre[1] + (end[1] - centre[1]) * share], end], 1, colour);
      return [{ car, name, badge, ...box }];
    });
    for (const { car, name, badge, x, y, width } of tags) {
      const { colour, ink } = this.race.cars[car.entry];
      context.fillStyle = TEXT;
      if (car === chosen) context.fillRect(x - 1, y - 1, width + 2, TAG_HEIGHT + 2);
      context.fillStyle = BACKGROUND;
      context.fillRect(x, y, width, TAG_HEIGHT);
      context.fillStyle = colour;
      context.fillRect(x, y, badge, TAG_HEIGHT);
      context.fillStyle = ink;
      context.fillText(String(car.place), x + badge / 2, y + 9.5);
      context.fillStyle = car.isRetired ? DIM : TEXT;
      context.fillText(name, x + (badge + width) / 2, y + 9.5);
    }
    return tags;
  }

  /** Where the cars are, while the camera sees only a part of the track. @param {FrameState} state */
  drawInset({ order, chosen }) {
    const camera = this.map.whole(this.inset.box, 0.1 * this.inset.box.height);
    this.inset.clear();
    const context = this.inset.inFeet(camera);
    context.lineWidth = 3 / camera.scale;
    context.strokeStyle = `${DIM}70`;
    context.stroke(this.map.paths[0]);
    this.inset.inPixels();
    /** @type {(car: Car, radius: number, colour?: string) => void} */
    const dot = (car, radius, colour = this.race.cars[car.entry].colour) =>
      this.inset.disc(toPixel(camera, car.position), radius, colour);
    for (const car of [...order].reverse()) dot(car, 3);
    dot(chosen, 5.5, TEXT);
    dot(chosen, 4);
  }
}
