// Links to what is on the screen, such as `#t=1:35.5&car=3&zoom=2`. `docs/start/replays.md` lists the fields.

/** The list's controls, in the order in which a link gives their values. */
const FILTERS = ["kind", "of", "sort"];

/** The page's address, with all that differs from how a link to this car opens. @param {Player} player @param {boolean} hasMoment */
function linkTo(player, hasMoment) {
  const { time, chosen, follows, zoom, offset, shows, playback, race } = player;
  const hidden = PARTS.filter((part) => !shows[part]);
  const fields = {
    // Rounding up keeps the time within its tick.
    t: hasMoment ? Math.ceil(1e4 * time - 1e-6) / 1e4 : null,
    car: chosen,
    camera: follows ? null : "track",
    zoom: zoom === 1 ? null : Number(zoom.toPrecision(4)),
    pan: offset.some(Boolean) && !follows ? offset.map((feet) => feet.toFixed(1)).join() : null,
    speed: playback.speed === race.start.speed ? null : playback.speed,
    reverse: playback.isReversed ? 1 : null,
    hide: hidden.join() || null,
    incident: hasMoment ? (player.visiting()?.index ?? null) : null,
    list: shows.list ? FILTERS.map((id) => field(id).value).join() : null,
  };
  const given = Object.entries(fields).filter(([, value]) => value !== null);
  return `${location.href.split("#")[0]}#${given.map((pair) => pair.join("=")).join("&")}`;
}

/** Shows what an address names. A field that makes no sense is left out. @param {Player} player @param {string} address */
function openLink(player, address) {
  const [link, { race, playback, shows }] = [new URLSearchParams(new URL(address).hash.slice(1)), player];
  /** @type {(name: string) => string[]} */
  const list = (name) => link.get(name)?.split(",") ?? [];
  /** @type {(text: string | null | undefined, usual: number) => number} */
  const number = (text, usual) => (text && Number.isFinite(Number(text)) ? Number(text) : usual);

  playback.speed = clamp(number(link.get("speed"), race.start.speed), ...race.speeds);
  playback.isReversed = link.has("reverse");
  const time = link.get("t")?.split(":").reduce((total, part) => 60 * total + Number(part), 0) ?? NaN;
  if (!Number.isNaN(time)) {
    player.seek(time);
    playback.isPaused = true;
  }
  const wanted = link.get("car")?.toLowerCase();
  const named = race.cars.findIndex(({ name, label }) => [name, label].some((text) => text.toLowerCase() === wanted));
  const entry = wanted && /^\d+$/.test(wanted) ? Number(wanted) : named;
  if (race.cars[entry]) {
    player.chosen = entry;
    player.resetCamera(link.get("camera") !== "track");
  }
  player.zoom = number(link.get("zoom"), player.zoom);
  player.offset = [number(list("pan")[0], 0), number(list("pan")[1], 0)];
  player.jumpedTo = player.incidents.byIndex.get(number(link.get("incident"), -1));
  for (const part of PARTS) shows[part] = !list("hide").includes(part);
  shows.list = link.has("list");
  FILTERS.forEach((id, at) => {
    const menu = /** @type {HTMLSelectElement} */ (element(id));
    menu.selectedIndex = Math.max(0, [...menu.options].findIndex(({ value }) => value === list("list")[at]));
  });
}

/** Shows the link too, because a page that is served without HTTPS has no clipboard. @param {Player} player */
async function copyLink(player) {
  const link = (field("link").value = linkTo(player, true));
  player.shows.share = true;
  try {
    await navigator.clipboard.writeText(link);
    setText(element("copied"), "Link copied");
  } catch {
    setText(element("copied"), "Copy this link");
  }
}
