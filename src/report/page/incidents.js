// The incidents: their captions, their marks on the timeline, and their list.

/** How many pixels from a mark the pointer may be. */
const MARK_REACH = 6;

class Incidents {
  /** @param {Race} race */
  constructor(race) {
    this.race = race;
    this.byIndex = new Map(race.incidents.map((incident) => [incident.index, incident]));
    this.marks = new Surface("marks");
    /** What the marks and the list were last drawn for. */
    this.markedEntry = -1;
    this.listedFilters = "";
    /** @type {Incident | undefined} */
    this.highlighted = undefined;
  }

  fit() {
    this.marks.fit();
    this.markedEntry = -1;
  }

  /** @param {FrameState} state @param {Incident | undefined} visiting */
  draw({ time, chosen }, visiting) {
    /** @type {ColouredText[]} */
    const captions = [];
    for (const [index, from, to] of this.race.cars[chosen.entry].captions) {
      if (index === visiting?.index && time < from) captions.unshift([`Next: ${visiting.phrase[0]}`, visiting.phrase[1]]);
      if (from <= time && time < to) captions.push(/** @type {Incident} */ (this.byIndex.get(index)).phrase);
    }
    ensureRows("caption", captions.length, []).forEach((row, at) => setText(row, captions[at]));
    if (this.markedEntry !== chosen.entry) this.drawMarks(chosen.entry);
    if (!element("list").hidden) this.drawList(visiting);
  }

  /** A time's place on the timeline, in pixels. @param {number} time */
  across(time) {
    return this.marks.box.width * fractionAt(this.race, time);
  }

  /** A car's laps and incidents, and below the bar the other incidents. @param {number} entry */
  drawMarks(entry) {
    const [context, { width, height }] = [this.marks.clear(), this.marks.box];
    const laps = this.race.cars[entry].laps.filter(([end]) => this.across(end) >= 0);
    context.fillStyle = BACKGROUND;
    if (laps.length < width / 6) for (const [end] of laps) context.fillRect(Math.round(this.across(end)) - 1, height / 2 - 2.5, 2, 5);
    for (const { time, entries, phrase, size } of this.race.incidents.toSorted((a, b) => a.gravity - b.gravity)) {
      const [thickness, length] = [2 + Math.round(2 * size), 3 + 9 * size];
      const top = height / 2 + (entries.includes(entry) ? -4.5 - length : 4.5);
      context.fillStyle = phrase[1];
      context.fillRect(Math.round(this.across(time) - thickness / 2), top, thickness, length);
    }
    this.markedEntry = entry;
  }

  /** Names the largest marks that are near a pixel of the timeline. @param {number} x */
  explainMarks(x) {
    const near = this.race.incidents.filter(({ time }) => Math.abs(this.across(time) - x) <= MARK_REACH);
    const largest = near.sort((a, b) => b.size - a.size).slice(0, 3);
    ensureRows("tip", largest.length, ["where", "what"]).forEach((row, at) => describe(row, largest[at]));
    const tip = element("tip");
    tip.hidden = !largest.length;
    tip.style.left = `${clamp(element("timeline").offsetLeft + x - tip.offsetWidth / 2, 4, innerWidth - tip.offsetWidth - 4)}px`;
  }

  /** @param {Incident | undefined} visiting */
  drawList(visiting) {
    const [kind, entry, sort] = FILTERS.map((id) => field(id).value);
    const [list, filters] = [element("incidents"), [kind, entry, sort].join()];
    if (this.listedFilters !== filters) {
      const all = this.race.incidents;
      const listed = all.filter((it) => (!kind || it.kind === kind) && (!entry || it.entries.includes(Number(entry))));
      if (sort === "damage") listed.sort((a, b) => b.damage - a.damage);
      setText(element("count"), `Incidents: ${listed.length < all.length ? `${listed.length} of ` : ""}${all.length}`);
      ensureRows("incidents", listed.length, ["where", "what"], "button").forEach((row, at) => describe(row, listed[at]));
      list.scrollTop = 0;
      markOverflow();
    } else if (this.highlighted === visiting) {
      return;
    }
    list.querySelector(".chosen")?.classList.remove("chosen");
    list.querySelector(`[data-incident="${visiting?.index}"]`)?.classList.add("chosen");
    [this.listedFilters, this.highlighted] = [filters, visiting];
  }
}

/** Fills a row of the list or of the timeline's tip. @param {HTMLElement} row @param {Incident} incident */
function describe(row, { index, where, phrase }) {
  row.dataset.incident = String(index);
  row.style.borderColor = phrase[1];
  setText(row.children[0], where);
  setText(row.children[1], phrase[0]);
}
