// Keys, buttons, the mouse and fingers.

/** How many pixels from a car, and from its name tag, a tap may be. */
const [CAR_REACH, TAG_REACH] = [20, 8];

/** Whether a key belongs to the browser or to a menu. @param {KeyboardEvent} event */
function isReserved({ key, metaKey, ctrlKey, altKey, target }) {
  // Some keyboards type symbols such as [ and ] with Option, or with AltGr, which arrives as Ctrl and Alt.
  const isShortcut = metaKey || (altKey ? !/^[^\w\s]$/.test(key) : ctrlKey);
  return isShortcut || (target instanceof HTMLSelectElement && key !== "Escape");
}

/** The car whose tag or body is at a pixel. @param {Player} player @param {Point} pixel */
function carAt({ state, scene }, pixel) {
  if (!state) return undefined;
  /** @param {number} reach */
  const tagged = (reach) => scene.tags.find((tag) => overlap(tag, around(pixel, reach)))?.car;
  /** @param {Car} car */
  const away = (car) => distance(toPixel(state.camera, car.position), pixel);
  const [nearest] = state.order.toSorted((a, b) => away(a) - away(b));
  return tagged(1) ?? (away(nearest) < Math.max(CAR_REACH, 10 * state.camera.scale) ? nearest : tagged(TAG_REACH));
}

/** @param {Player} player */
function listenTo(player) {
  /** @type {<Kind extends keyof WindowEventMap>(target: EventTarget, kind: Kind, handle: (event: WindowEventMap[Kind]) => unknown) => void} */
  const listen = (target, kind, handle) =>
    target.addEventListener(kind, (event) => [handle(/** @type {never} */ (event)), player.changed()], { passive: false });
  /** @type {(event: Event, selector: string) => DOMStringMap | undefined} */
  const dataOf = ({ target }, selector) => /** @type {HTMLElement | null} */ (/** @type {Element} */ (target).closest(selector))?.dataset;
  const resized = new ResizeObserver(() => (player.isStale = player.needsFit = true));
  for (const id of ["player", "stage", "timeline"]) resized.observe(element(id));
  addEventListener("scroll", markOverflow, { capture: true });
  listen(window, "hashchange", ({ newURL }) => openLink(player, newURL));
  listen(element("filters"), "change", () => (player.isStale = true));
  listen(window, "keydown", (event) => !isReserved(event) && player.press(event.key.toLowerCase()) && event.preventDefault());
  listen(field("link"), "click", () => field("link").select());
  listen(element("player"), "click", (event) => {
    const { key, toggle, entry, incident } = dataOf(event, "[data-key], [data-toggle], [data-entry], [data-incident]") ?? {};
    if (toggle) return player.toggle(toggle);
    if (!dataOf(event, "#share")) player.shows.share = false;
    if (key ? key !== "h" : !dataOf(event, "#help")) player.shows.help = false;
    if (key) player.press(key);
    if (entry) player.chosen = Number(entry);
    if (incident) player.watch(Number(incident));
  });

  const timeline = element("timeline");
  /** @param {PointerEvent} event */
  const scrub = ({ clientX }) => {
    const [{ x, width }, { from, to }] = [timeline.getBoundingClientRect(), player];
    player.incidents.explainMarks(clientX - x);
    if (player.isScrubbing) player.seek(from + (to - from) * clamp((clientX - x) / width, 0, 1));
  };
  listen(timeline, "pointerdown", (event) => {
    player.isScrubbing = true;
    timeline.setPointerCapture(event.pointerId);
    scrub(event);
  });
  listen(timeline, "pointermove", scrub);
  // The tip stays until a pointer is elsewhere, as a finger covers the mark until it lifts.
  for (const kind of ["pointerdown", "pointermove"]) {
    addEventListener(kind, (event) => (element("tip").hidden ||= !dataOf(event, "#timeline, #tip")));
  }
  listen(timeline, "lostpointercapture", () => (player.isScrubbing = false));

  const track = element("scene");
  /** Where each finger or mouse button is down. @type {Map<number, Point>} */
  const held = new Map();
  let isTap = false;
  listen(track, "wheel", (event) => {
    event.preventDefault();
    player.zoomBy(ZOOM_STEP ** -clamp(event.deltaY / (event.deltaMode ? 3 : 50), -1, 1), [event.clientX, event.clientY]);
  });
  listen(track, "pointerdown", ({ pointerId, clientX, clientY }) => {
    track.setPointerCapture(pointerId);
    isTap = held.set(pointerId, [clientX, clientY]).size === 1;
  });
  listen(track, "pointermove", ({ pointerId, clientX, clientY }) => {
    const [from, to] = [held.get(pointerId), /** @type {Point} */ ([clientX, clientY])];
    if (!from || (isTap && distance(from, to) < 6)) return;
    const other = [...held].find(([id]) => id !== pointerId)?.[1];
    if (other) player.zoomBy((distance(other, to) + 1) / (distance(other, from) + 1), other);
    else if (!player.follows || isTap) player.pan(to[0] - from[0], to[1] - from[1]);
    held.set(pointerId, to);
    isTap = false;
  });
  listen(track, "lostpointercapture", ({ pointerId }) => {
    const at = held.get(pointerId);
    held.delete(pointerId);
    if (isTap && at) player.chosen = carAt(player, at)?.entry ?? player.chosen;
  });
}
