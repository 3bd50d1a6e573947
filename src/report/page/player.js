// What the viewer has chosen, and what each key does to that.

/** Pixels for each foot: when following starts, and at the most. */
const [FOLLOWING_SCALE, CLOSEST_SCALE] = [1.8, 16];
const [JUMP_S, ZOOM_STEP, PAN_STEP] = [5, 1.25, 60];
/** A longer pause between frames is not made up for. */
const MAX_FRAME_S = 0.25;
/** The parts that are shown until the viewer hides them. */
const PANELS = ["board", "instruments", "map", "numbers"];
const PARTS = [...PANELS, "names", "trail", "debug"];

class Player {
  /** @param {Race} race */
  constructor(race) {
    this.race = race;
    this.frames = new Frames(race);
    this.scene = new Scene(race, this.frames);
    this.panels = new Panels(race);
    this.incidents = new Incidents(race);
    this.from = race.frames[0] * race.tick;
    this.to = race.frames[1] * race.tick;
    this.time = this.from;
    /** The incident that the last jump went to. @type {Incident | undefined} */
    this.jumpedTo = undefined;
    this.playback = { speed: race.start.speed, isPaused: false, isReversed: false };
    /** Whether each of the `PARTS` is shown, and `list`, `share` and `help`. @type {Record<string, boolean>} */
    this.shows = {};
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
    listenTo(this);
    openLink(this, location.href);
    for (let last = NaN; ; ) {
      const now = await new Promise(requestAnimationFrame);
      const { speed, isPaused, isReversed } = this.playback;
      const seconds = isPaused || this.isScrubbing ? 0 : Math.min((now - last) / 1000, MAX_FRAME_S) || 0;
      const before = this.time;
      last = now;
      this.seek(this.time + seconds * (isReversed ? -speed : speed));
      if (seconds > 0 && !isReversed && this.time === this.to) {
        this.playback.isPaused = true;
        this.changed();
      }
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
    this.showPanels();
    if (this.needsFit) this.fit(this.state);
    this.state.camera = this.camera();
    const showsMap = this.shows.map && this.state.camera.scale > 1.3 * this.whole.scale;
    if (element("map").hidden === showsMap) {
      element("map").hidden = !showsMap;
      this.fit(this.state);
    }
    this.scene.draw(this.state, this.shows, this.panelBoxes);
    this.panels.draw(this.state, this.playback);
    this.incidents.draw(this.state, this.visiting());
    this.isStale = false;
  }

  showPanels() {
    const shows = { ...this.shows, numbers: this.shows.numbers && this.shows.debug && this.race.hasDebug };
    for (const [part, isShown] of Object.entries(shows)) {
      const panel = ["board", "instruments", "numbers", "list", "share", "help"].includes(part) && element(part);
      if (panel && panel.hidden === isShown) [panel.hidden, this.needsFit] = [!isShown, true];
    }
    if (!this.shows.help) return;
    for (const part of PARTS) document.querySelector(`.menu [data-toggle=${part}]`)?.setAttribute("aria-pressed", String(this.shows[part]));
  }

  /** Measures the layout, which depends on the rows of the leaderboard. @param {FrameState} state */
  fit(state) {
    this.panels.drawBoard(state);
    this.scene.fit();
    this.incidents.fit();
    markOverflow();
    const stage = element("stage").getBoundingClientRect();
    this.whole = this.scene.map.whole(stage, 0.045 * Math.min(stage.width, stage.height));
    this.panelBoxes = [...document.querySelectorAll("#board, #instruments, #map, #numbers, #list, footer")].map((panel) => panel.getBoundingClientRect());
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
    if (time < this.from && this.playback.isReversed) {
      Object.assign(this.playback, { isReversed: false, isPaused: true });
      this.isStale = true;
    }
    this.time = clamp(time, this.from, this.to);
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

  /** @param {string} part */
  toggle(part) {
    this.shows[part] = !this.shows[part];
  }

  /** At the end, plays the race again. */
  pauseOrPlay() {
    const isAtEnd = this.time === this.to && !this.playback.isReversed;
    this.playback.isPaused = !this.playback.isPaused && !isAtEnd;
    if (isAtEnd) this.time = this.from;
  }

  /** The incident that was jumped to, while the time is near that incident. */
  visiting() {
    const [from, to] = this.jumpedTo?.visit ?? [0, 0];
    return from <= this.time && this.time < to ? this.jumpedTo : undefined;
  }

  /** @param {Incident} incident */
  involvesChosen({ entries }) {
    return entries.some((entry) => entry === this.chosen);
  }

  /** Goes to the next incident or the one before. @param {boolean} isForward @param {boolean} isOwn */
  jump(isForward, isOwn) {
    const [visiting, wanted] = [this.visiting(), this.race.incidents.filter((it) => !isOwn || this.involvesChosen(it))];
    const incident = isForward
      ? wanted.find((it) => (visiting ? it.index > visiting.index : it.time > this.time))
      : wanted.findLast((it) => (visiting ? it.index < visiting.index : it.time <= this.time));
    if (incident) this.visit(incident);
  }

  /** Goes to just before an incident, and chooses a car that is in it. @param {Incident} incident */
  visit(incident) {
    [this.jumpedTo, this.time] = [incident, incident.visit[0]];
    if (!this.involvesChosen(incident)) this.chosen = incident.entries[0];
  }

  /** Follows the car that the list is filtered by, or else the first, into an incident. @param {number} index */
  watch(index) {
    const incident = /** @type {Incident} */ (this.incidents.byIndex.get(index));
    this.chosen = field("of").value ? Number(field("of").value) : incident.entries[0];
    this.visit(incident);
    if (!this.follows) this.resetCamera(true);
    this.playback.isReversed = false;
    element("tip").hidden = true;
    // On a small screen the list lies over the track.
    if (getComputedStyle(element("list")).position === "absolute") this.shows.list = false;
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
      " ": () => this.pauseOrPlay(),
      ",": () => this.step(-1),
      ".": () => this.step(1),
      arrowleft: () => this.seek(time - JUMP_S),
      arrowright: () => this.seek(time + JUMP_S),
      pageup: () => this.seek(crossings.findLast((end) => end < time - 1) ?? this.from),
      pagedown: () => this.seek(crossings.find((end) => end > time) ?? Infinity),
      home: () => this.seek(this.from),
      end: () => this.seek(Infinity),
      u: () => this.jump(false, false),
      i: () => this.jump(true, false),
      j: () => this.jump(false, true),
      k: () => this.jump(true, true),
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
      n: () => this.toggle("names"),
      t: () => this.toggle("trail"),
      g: () => this.toggle("debug"),
      l: () => Object.assign(shows, Object.fromEntries(PANELS.map((part) => [part, !PANELS.every((panel) => shows[panel])]))),
      e: () => this.toggle("list"),
      c: () => copyLink(this),
      h: () => this.toggle("help"),
      "?": () => this.toggle("help"),
      escape: () => Object.assign(shows, { help: false, share: false, list: false }),
    };
    actions[key]?.();
    return key in actions;
  }

  /** Draws again, and updates the address at a pace that browsers allow. A race that plays has no moment to link to. */
  changed() {
    this.isStale = true;
    clearTimeout(this.linkTimer);
    this.linkTimer = window.setTimeout(() => {
      const link = linkTo(this, this.playback.isPaused);
      if (link !== location.href) history.replaceState(null, "", link);
    }, 350);
  }
}

unpack(0).then(({ head }) => new Player(head).run());
