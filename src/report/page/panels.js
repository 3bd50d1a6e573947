// The leaderboard, the instruments, the debug numbers and the clock.

/** Radians at either end of the steering gauge. */
const FULL_STEERING = 0.25;

/** Sets an element's text, only if it differs, and its colour. @param {Element} node @param {ColouredText | string | number} what */
function setText(node, what) {
  const [text, colour] = Array.isArray(what) ? what : [String(what), ""];
  if (node.textContent !== text) node.textContent = text;
  /** @type {HTMLElement} */ (node).style.color = colour;
}

/** @param {number} seconds @param {number} decimals */
function clock(seconds, decimals) {
  const rounded = Number(seconds.toFixed(decimals));
  const [minutes, rest] = [Math.floor(rounded / 60), (rounded % 60).toFixed(decimals)];
  const padded = rest.padStart(decimals ? decimals + 3 : 2, "0");
  if (minutes < 60) return minutes ? `${minutes}:${padded}` : rest;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${padded}`;
}

/** @param {string} id */
const field = (id) => /** @type {HTMLInputElement} */ (element(id));

/** How far along the timeline a time is. @type {(race: Race, time: number) => number} */
const fractionAt = ({ frames: [first, last], tick }, time) => (time / tick - first) / (last - first || 1);

/** Marks the lists that have more below, as a phone shows no scroll bar. */
function markOverflow() {
  for (const list of document.querySelectorAll(".scrolls")) {
    list.classList.toggle("more", list.scrollTop + list.clientHeight < list.scrollHeight - 4);
  }
}

/** Gives a list `count` rows, with a cell of each class. @param {string} id @param {number} count @param {string[]} cells */
function ensureRows(id, count, cells, tag = "div") {
  const list = element(id);
  while (list.children.length > count) list.lastElementChild?.remove();
  while (list.children.length < count) {
    const row = Object.assign(document.createElement(tag), { className: "row" });
    row.append(...cells.map((className) => Object.assign(document.createElement("span"), { className })));
    list.append(row);
  }
  return /** @type {HTMLElement[]} */ ([...list.children]);
}

class Panels {
  /** @param {Race} race */
  constructor(race) {
    this.race = race;
    /** The car whose row was last scrolled to, and how many debug numbers there were. */
    this.shownEntry = this.debugRows = -1;
    const end = race.frames[1] * race.tick;
    setText(element("duration"), ` / ${clock(end, 0)}`);
    element("clock").style.minWidth = `${clock(end, 2).length}ch`;
  }

  /** @param {FrameState} state @param {{speed: number, isPaused: boolean, isReversed: boolean}} playback */
  draw(state, { speed, isPaused, isReversed }) {
    const { time } = state;
    this.drawBoard(state);
    this.drawInstruments(state);
    this.drawDebug(state.debug);
    element("play").className = isPaused ? "paused" : "";
    const factor = speed < 1 && Number.isInteger(1 / speed) ? `1/${1 / speed}` : Number(speed.toFixed(2));
    setText(element("speed"), `${isReversed ? "−" : ""}${factor}×`);
    setText(element("clock"), clock(time, isPaused ? 2 : 1));
    element("done").style.width = `${(100 * fractionAt(this.race, time)).toFixed(1)}%`;
  }

  /** @param {FrameState} state */
  drawBoard({ order, chosen }) {
    setText(element("progress"), order[0].progress);
    const rows = ensureRows("rows", order.length, ["place", "name", "gap", "fuel", "damage", "stops"]);
    order.forEach((car, index) => {
      const [row, { label, colour }] = [rows[index], this.race.cars[car.entry]];
      if (row.dataset.entry !== String(car.entry)) {
        row.dataset.entry = String(car.entry);
        row.style.setProperty("--car", colour);
      }
      const { hasFinished: finished, isLowOnFuel: dry, isBadlyDamaged: battered } = car;
      const classes = { chosen: car === chosen, out: car.isRetired && !finished, finished, dry, battered };
      for (const [name, isOn] of Object.entries(classes)) row.classList.toggle(name, isOn);
      [index + 1, label, car.gap, car.fuel, car.damage, car.stops].forEach((what, at) => setText(row.children[at], what));
    });
    // A change of place must not move the list under the viewer's finger.
    if (this.shownEntry !== chosen.entry) rows[chosen.row]?.scrollIntoView({ block: "nearest" });
    this.shownEntry = chosen.entry;
  }

  /** @param {FrameState} state */
  drawInstruments({ chosen: car, time }) {
    const [{ label, colour, laps }, [slow, fast]] = [this.race.cars[car.entry], this.race.speedRange];
    element("driver").style.borderColor = colour;
    setText(element("name"), label);
    setText(element("doing"), [`P${car.place} · ${car.doing[0]}`, car.doing[1]]);
    setText(element("times"), laps.findLast(([end]) => end <= time)?.[1] ?? "");
    setText(element("mph"), Math.round(car.mph));
    element("needle").style.left = `${100 * clamp((car.mph - slow) / (fast - slow), 0, 1)}%`;

    const degrees = (car.steering * 180) / Math.PI;
    setText(element("degrees"), `${Math.abs(degrees).toFixed(1)}°`);
    setText(element("turn"), Math.abs(degrees) < 0.05 ? "" : degrees > 0 ? " left" : " right");
    element("steering").style.transform = `scaleX(${-clamp(car.steering / FULL_STEERING, -1, 1)})`;

    const grip = Math.min(1, Math.hypot(car.forward, car.sideways));
    setText(element("grip"), Math.round(100 * grip));
    const { style } = element("force");
    style.width = `${44 * grip}%`;
    style.transform = `rotate(${Math.atan2(-car.forward, -car.sideways)}rad)`;
    style.color = Math.abs(car.forward) < 0.15 ? TEXT : `var(${car.forward < 0 ? "--bad" : "--good"})`;
  }

  /** The numbers, then the key to the shapes. @param {DebugData} debug */
  drawDebug({ values, shapes }) {
    /** @type {Map<string, ColouredText[]>} */
    const keys = new Map();
    for (const { name, isLine } of shapes) keys.set(isLine + name[0], [[name[0], DIM], [isLine ? "—" : "•••", name[1]]]);
    const lines = [...values, ...keys.values()];
    ensureRows("debug", lines.length, ["label", "reading"]).forEach((row, index) =>
      lines[index].forEach((phrase, at) => setText(row.children[at], phrase)),
    );
    if (this.debugRows !== lines.length) markOverflow();
    this.debugRows = lines.length;
  }
}
