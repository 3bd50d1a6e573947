// What the viewer has chosen, and how keys, pointers and links change that.

/** Pixels for each foot: when following starts, and at the most. */
const [FOLLOWING_SCALE, CLOSEST_SCALE] = [1.8, 16];
const [JUMP_S, ZOOM_STEP, PAN_STEP, CLICK_REACH] = [5, 1.25, 60, 20];
/** A longer pause between frames is not made up for. */
const MAX_FRAME_S = 0.25;

class Player {
  /** @param {Race} race */
  constructor(race) {
    this.race = race;
    this.frames = new Frames(race);
    this.scene = new Scene(race, this.frames);
    this.panels = new Panels(race);
    this.time = this.panels.from;
    this.playback = { speed: race.start.speed, isPaused: false, isReversed: false };
    /** @type {Record<string, boolean>} */
    this.shows = { names: true, trail: true, debug: true };
    this.chosen = race.start.chosen;
    this.follows = race.start.follows;
    this.zoom = race.start.zoom;
    /** Feet from the middle of the track to where a fixed camera looks. @type {Point} */
    this.offset = [0, 0];
    /** What was drawn last. @type {FrameState | undefined} */
    this.state = undefined;
    this.whole = this.scene.map.whole(this.scene.cars.box, 0);
    /** The panels that hide the track. @type {Box[]} */
    this.panelBoxes = [];
    this.isStale = this.needsFit = true;
    this.isScrubbing = false;
    this.linkTimer = 0;
  }

  async run() {
    this.listen();
    this.openLink(location.href);
    for (let last = NaN; ; ) {
      const now = await new Promise(requestAnimationFrame);
      const { speed, isPaused, isReversed } = this.playback;
      const seconds = isPaused || this.isScrubbing ? 0 : Math.min((now - last) / 1000, MAX_FRAME_S) || 0;
      const before = this.time;
      last = now;
      this.seek(this.time + seconds * (isReversed ? -speed : speed));
      if (this.time === before && !this.isStale) continue;
      for (let missing; (missing = this.frames.missing(this.time)).length; ) await this.frames.load(missing[0]);
      this.draw();
    }
  }

  draw() {
    if (!this.state) performance.mark("first frame");
    const cars = this.race.cars.map((_, entry) => this.frames.car(this.time, entry));
    const order = cars.filter((car) => car.row >= 0).sort((a, b) => a.row - b.row);
    if (!order.length) order.push(cars[0]);
    const chosen = order.find((car) => car.entry === this.chosen) ?? order[0];
    const debug = this.frames.debug(this.time, this.shows.debug ? chosen.entry : -1);
    this.chosen = chosen.entry;
    this.state = { time: this.time, order, chosen, debug, camera: this.whole };
    if (this.needsFit) this.fit(this.state);
    this.state.camera = this.camera();
    const inset = this.scene.inset;
    if (inset.canvas.hidden === this.state.camera.scale > 1.3 * this.whole.scale) {
      inset.canvas.hidden = !inset.canvas.hidden;
      inset.fit();
    }
    this.scene.draw(this.state, this.shows, this.panelBoxes);
    this.panels.draw(this.state, this.playback);
    this.isStale = false;
  }

  /** Measures the layout, which depends on the rows of the leaderboard. @param {FrameState} state */
  fit(state) {
    this.panels.drawBoard(state);
    this.scene.fit();
    this.panels.fit();
    const stage = element("stage").getBoundingClientRect();
    this.whole = this.scene.map.whole(stage, 0.045 * Math.min(stage.width, stage.height));
    this.panelBoxes = [...document.querySelectorAll("#board, #instruments, footer")].map((panel) => panel.getBoundingClientRect());
    this.needsFit = false;
  }

  /** @returns {Camera} */
  camera() {
    const { target, focus, scale } = this.whole;
    const car = this.follows && this.state?.chosen.position;
    return {
      target: car || [target[0] + this.offset[0], target[1] + this.offset[1]],
      focus,
      scale: clamp(this.zoom * (car ? FOLLOWING_SCALE : scale), scale / 2, Math.max(CLOSEST_SCALE, scale)),
    };
  }

  /** Running back into the start pauses the race, facing forward. @param {number} time */
  seek(time) {
    if (time < this.panels.from && this.playback.isReversed) {
      Object.assign(this.playback, { isReversed: false, isPaused: true });
      this.isStale = true;
    }
    this.time = clamp(time, this.panels.from, this.panels.to);
  }

  /** @param {boolean} follows */
  resetCamera(follows) {
    [this.follows, this.zoom, this.offset] = [follows, 1, [0, 0]];
  }

  /** Unless a car is followed, what is at the pixel stays there. @param {number} factor @param {Point} pixel */
  zoomBy(factor, pixel = this.whole.focus) {
    const [before, usual] = [this.camera(), this.follows ? FOLLOWING_SCALE : this.whole.scale];
    this.zoom = (before.scale * factor) / usual;
    const now = toPixel(this.camera(), toWorld(before, pixel));
    if (!this.follows) this.pan(pixel[0] - now[0], pixel[1] - now[1]);
  }

  /** Slides the picture by some pixels, and stops following the car. @param {number} across @param {number} down */
  pan(across, down) {
    const [{ target, scale }, middle] = [this.camera(), this.whole.target];
    this.offset = [target[0] - across / scale - middle[0], target[1] + down / scale - middle[1]];
    [this.follows, this.zoom] = [false, scale / this.whole.scale];
  }

  /** @param {number} ticks */
  step(ticks) {
    this.playback.isPaused = true;
    this.seek((Math.round(this.time / this.race.tick) + ticks) * this.race.tick);
  }

  /** Goes to the next incident or the one before. @param {number} direction @param {boolean} isOwn */
  jump(direction, isOwn) {
    /** @param {Incident} incident */
    const involvesChosen = ({ entries }) => entries.some((entry) => entry === this.chosen);
    const incidents = this.race.incidents.filter((incident) => !isOwn || involvesChosen(incident));
    const margin = this.playback.isPaused ? 0 : 1;
    const incident = direction > 0 ? incidents.find(({ cue }) => cue > this.time) : incidents.findLast(({ cue }) => cue < this.time - margin);
    if (!incident) return;
    this.seek(incident.cue);
    if (!involvesChosen(incident)) this.chosen = incident.entries[0];
  }

  /** Does what a key does in the window. Returns whether it does anything. @param {string} key */
  press(key) {
    const { playback, shows, race, time } = this;
    const order = this.state?.order.map((car) => car.entry) ?? [0];
    const crossings = race.cars[this.chosen ?? 0].laps.map(([end]) => end);
    /** @param {number} places */
    const choose = (places) => (this.chosen = order.at((order.indexOf(this.chosen ?? 0) + places) % order.length) ?? null);
    /** @type {Record<string, () => unknown>} */
    const actions = {
      " ": () => (playback.isPaused = !playback.isPaused),
      ",": () => this.step(-1),
      ".": () => this.step(1),
      arrowleft: () => this.seek(time - JUMP_S),
      arrowright: () => this.seek(time + JUMP_S),
      pageup: () => this.seek(crossings.findLast((end) => end < time - 1) ?? this.panels.from),
      pagedown: () => this.seek(crossings.find((end) => end > time) ?? Infinity),
      home: () => this.seek(this.panels.from),
      end: () => this.seek(Infinity),
      u: () => this.jump(-1, false),
      i: () => this.jump(1, false),
      j: () => this.jump(-1, true),
      k: () => this.jump(1, true),
      "[": () => (playback.speed = clamp(playback.speed / 2, ...race.speeds)),
      "]": () => (playback.speed = clamp(playback.speed * 2, ...race.speeds)),
      r: () => Object.assign(playback, { isReversed: !playback.isReversed, isPaused: false }),
      arrowup: () => choose(-1),
      arrowdown: () => choose(1),
      f: () => this.resetCamera(!this.follows),
      0: () => this.resetCamera(false),
      "+": () => this.zoomBy(ZOOM_STEP),
      "=": () => this.zoomBy(ZOOM_STEP),
      "-": () => this.zoomBy(1 / ZOOM_STEP),
      w: () => this.pan(0, PAN_STEP),
      a: () => this.pan(PAN_STEP, 0),
      s: () => this.pan(0, -PAN_STEP),
      d: () => this.pan(-PAN_STEP, 0),
      n: () => (shows.names = !shows.names),
      t: () => (shows.trail = !shows.trail),
      g: () => (shows.debug = !shows.debug),
      l: () => [element("player").classList.toggle("bare"), (this.needsFit = true)],
      h: () => element("help").toggleAttribute("hidden"),
      "?": () => element("help").toggleAttribute("hidden"),
      escape: () => (element("help").hidden = true),
    };
    actions[key]?.();
    return key in actions;
  }

  /** Reads `#t=1:35.5&car=3`. A car is an entry or a name. @param {string} address */
  openLink(address) {
    const link = new URLSearchParams(new URL(address).hash.slice(1));
    const time = link.get("t")?.split(":").reduce((total, part) => 60 * total + Number(part), 0) ?? NaN;
    if (!Number.isNaN(time)) {
      this.seek(time);
      this.playback.isPaused = true;
    }
    const wanted = link.get("car")?.toLowerCase();
    const named = this.race.cars.findIndex(({ name, label }) => [name, label].some((text) => text.toLowerCase() === wanted));
    const entry = wanted && /^\d+$/.test(wanted) ? Number(wanted) : named;
    if (this.race.cars[entry]) {
      this.chosen = entry;
      this.resetCamera(link.get("camera") !== "track");
    }
  }

  /** Draws again, and makes the address of a paused race a link to this moment, at a pace that browsers allow. */
  changed() {
    this.isStale = true;
    clearTimeout(this.linkTimer);
    this.linkTimer = window.setTimeout(() => {
      const link = `#t=${Number((this.time + 5e-4).toFixed(3))}&car=${this.chosen}${this.follows ? "" : "&camera=track"}`;
      if (this.playback.isPaused) history.replaceState(null, "", link);
    }, 350);
  }

  listen() {
    /** @type {<Kind extends keyof WindowEventMap>(target: EventTarget, kind: Kind, handle: (event: WindowEventMap[Kind]) => unknown) => void} */
    const listen = (target, kind, handle) =>
      target.addEventListener(kind, (event) => [handle(/** @type {never} */ (event)), this.changed()], { passive: false });
    /** @type {(event: Event, selector: string) => DOMStringMap | undefined} */
    const dataOf = ({ target }, selector) => /** @type {HTMLElement | null} */ (/** @type {Element} */ (target).closest(selector))?.dataset;
    listen(window, "resize", () => (this.needsFit = true));
    listen(window, "hashchange", ({ newURL }) => this.openLink(newURL));
    listen(window, "keydown", (event) => {
      // AltGr, which some keyboards need for [ and ], arrives as Ctrl and Alt together.
      if (!event.metaKey && event.ctrlKey === event.altKey && this.press(event.key.toLowerCase())) event.preventDefault();
    });
    listen(window, "click", (event) => {
      const { key, entry } = dataOf(event, "[data-key], [data-entry]") ?? {};
      if (key) this.press(key);
      else element("help").hidden = true;
      if (entry) this.chosen = Number(entry);
    });

    const timeline = element("timeline");
    /** @param {PointerEvent} event */
    const scrub = ({ clientX }) => {
      const [{ x, width }, { from, to }] = [timeline.getBoundingClientRect(), this.panels];
      if (this.isScrubbing) this.seek(from + (to - from) * clamp((clientX - x) / width, 0, 1));
    };
    listen(timeline, "pointerdown", (event) => {
      this.isScrubbing = true;
      timeline.setPointerCapture(event.pointerId);
      scrub(event);
    });
    listen(timeline, "pointermove", scrub);
    listen(timeline, "lostpointercapture", () => (this.isScrubbing = false));

    const track = element("scene");
    /** Where each finger or mouse button is down. @type {Map<number, Point>} */
    const held = new Map();
    let isTap = false;
    listen(track, "wheel", (event) => {
      event.preventDefault();
      this.zoomBy(ZOOM_STEP ** -clamp(event.deltaY / (event.deltaMode ? 3 : 50), -1, 1), [event.clientX, event.clientY]);
    });
    listen(track, "pointerdown", ({ pointerId, clientX, clientY }) => {
      track.setPointerCapture(pointerId);
      isTap = held.set(pointerId, [clientX, clientY]).size === 1;
    });
    listen(track, "pointermove", ({ pointerId, clientX, clientY }) => {
      const [from, to] = [held.get(pointerId), /** @type {Point} */ ([clientX, clientY])];
      if (!from || (isTap && distance(from, to) < 6)) return;
      const other = [...held].find(([id]) => id !== pointerId)?.[1];
      if (other) this.zoomBy((distance(other, to) + 1) / (distance(other, from) + 1), other);
      else if (!this.follows || isTap) this.pan(to[0] - from[0], to[1] - from[1]);
      held.set(pointerId, to);
      isTap = false;
    });
    listen(track, "lostpointercapture", ({ pointerId }) => {
      const [at, state] = [held.get(pointerId), this.state];
      held.delete(pointerId);
      if (!isTap || !at || !state) return;
      /** @param {Car} car */
      const away = (car) => distance(toPixel(state.camera, car.position), at);
      const [nearest] = [...state.order].sort((a, b) => away(a) - away(b));
      if (away(nearest) < Math.max(CLICK_REACH, 10 * state.camera.scale)) this.chosen = nearest.entry;
    });
  }
}

unpack(0).then(({ head }) => new Player(head).run());
