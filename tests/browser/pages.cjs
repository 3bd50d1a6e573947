// Uses pages as a viewer would, in the browser that the first argument names. `tests/replay/browser.rs`
// makes each NAME.html, and says in NAME.json what the window shows. More arguments choose the checks.

const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");
const { start } = require("./browsers.cjs");

/**
 * @typedef {object} Expected
 * @property {{time: number, rows: [number, string][]}[]} moments The leaderboard.
 * @property {{clock: string, label: string, captions: string[]}[]} jumps Where I leads, time after time, from the start.
 * @property {{facts: {kind: string, entries: number[], damage: number[], time_s: number}, text: string}[]} incidents
 * @property {string[]} texts What is shown of entry 0 after ten seconds.
 */

const DESKTOP = { width: 1280, height: 720, hasTouch: false };
const PHONE = { width: 320, height: 568, hasTouch: true };
const LANDSCAPE = { width: 640, height: 300, hasTouch: true };

const [engine, ...chosenChecks] = process.argv.slice(2);
/** @type {import("./browsers.cjs").Browser} */
let browser;
let [pageName, screen] = ["", DESKTOP];

/** Waits until `read` gives the wanted value. @param {() => Promise<unknown>} read @param {unknown} wanted */
async function becomes(read, wanted, what = String(read)) {
  for (const end = Date.now() + 20_000; ; await sleep(20)) {
    const value = await read();
    try {
      return assert.deepEqual(value, wanted);
    } catch (cause) {
      if (Date.now() > end) throw new Error(`${pageName} at ${screen.width}: ${what}`, { cause });
    }
  }
}

/** @type {(selector: string) => Promise<string[]>} */
const texts = (selector) => browser.evaluate((all) => [...document.querySelectorAll(all)].map((node) => String(node.textContent)), selector);
/** @type {(selector: string, text: string) => Promise<void>} */
const shows = (selector, text) => becomes(async () => (await texts(selector)).join().includes(text), true, `${selector} shows ${text}`);
/** @type {(selector: string) => Promise<DOMRect>} */
const box = (selector) => browser.evaluate((one) => document.querySelector(one).getBoundingClientRect().toJSON(), selector);
/** @type {(selector: string, isShown: boolean) => Promise<void>} */
const visible = (selector, isShown) => becomes(async () => (await box(selector)).width > 0, isShown, `${selector} is shown`);
const settle = () => browser.evaluate(async () => [await new Promise(requestAnimationFrame), await new Promise(requestAnimationFrame)]);
/** @type {() => Expected} */
const expected = () => JSON.parse(readFileSync(`${pageName}.json`, "utf8"));

/** @param {string} name @param {typeof DESKTOP} size */
async function open(name, size, hash = "") {
  [pageName, screen] = [name, size];
  await browser.open(`${name}.html`, size, hash);
  await becomes(() => browser.evaluate(() => performance.getEntriesByName("first frame").length), 1);
  await settle();
}

/** @param {string} link */
async function go(link) {
  await browser.evaluate((link) => new Promise((done) => [addEventListener("hashchange", () => done(0)), (location.hash = link)]), link);
  await settle();
}

/** Taps a share of the way across an element. @param {string} selector */
async function tap(selector, share = 0.5) {
  await visible(selector, true);
  await browser.evaluate((one) => document.querySelector(one).scrollIntoView({ block: "nearest" }), selector);
  const { x, y, width, height } = await box(selector);
  await browser.tap([Math.round(x + share * width), Math.round(y + height / 2)]);
  await settle();
}

/** @param {string} key */
const press = (key) => (screen.hasTouch ? tap(`footer [data-key="${key}"]`) : browser.press(key).then(settle));

/** @type {(id: string, value: string) => Promise<unknown>} */
const select = (id, value) =>
  browser.evaluate((id, value) => Object.assign(document.getElementById(id) ?? new EventTarget(), { value }).dispatchEvent(new Event("change", { bubbles: true })), id, value);

/** Runs in the page. Lists the panels that cover each other or the middle of the stage, and the text that is cut. */
function layoutFaults() {
  /** @type {(selector: string) => [Element, DOMRect][]} */
  const shown = (selector) => [...document.querySelectorAll(selector)].flatMap((node) => (node.getClientRects().length ? [[node, node.getBoundingClientRect()]] : []));
  /** @type {(a: DOMRect, b: DOMRect) => boolean} */
  const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
  const panels = shown("#board, #instruments, #numbers, #map, #captions, footer");
  const faults = panels.flatMap(([a, one], at) => panels.slice(0, at).filter(([, other]) => meet(one, other)).map(([b]) => `${a.id} covers ${b.id}`));
  for (const [, { x, y, width, height }] of shown("#stage")) {
    const car = new DOMRect(x + width / 2 - 16, y + height / 2 - 16, 32, 32);
    faults.push(...panels.filter(([, panel]) => meet(panel, car)).map(([{ id }]) => `${id} covers the car`));
  }
  for (const [node, { left, right }] of shown("html, #driver p, .dial, .label, .what, #time, nav button, .menu button, #corners > div, .dialog, #tip")) {
    const isCut = node.clientWidth > 0 && node.scrollWidth > node.clientWidth + 1;
    if (isCut || left < 0 || right > innerWidth + 1) faults.push(`${node.id || node.className || node.tagName} is cut`);
  }
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
  return canvas.width === Math.round(canvas.clientWidth * devicePixelRatio) ? faults : [...faults, "the canvas is blurred"];
}

/** @param {string} what */
async function look(what) {
  await browser.screenshot(`${engine}-${pageName}-${screen.width}-${what}.png`);
  for (const fault of await browser.evaluate(layoutFaults)) browser.complaints.push(`${pageName} at ${screen.width}, ${what}: ${fault}`);
}

/** @type {Record<string, () => Promise<void>>} */
const CHECKS = {
  /** The page shows what the window does. */
  async window() {
    for (const name of ["six", "crowd", "cut", "debug", "movie"]) {
      await open(name, DESKTOP, "#t=10&car=0");
      const { moments, jumps, texts: wanted } = expected();
      for (const text of wanted) await shows("#player", text);
      await look("follow");
      const row = () => [...document.querySelectorAll("#rows .row")].map((row) => [Number(row.getAttribute("data-entry")), row.children[2].textContent]);
      for (const { time, rows } of moments) {
        await go(`t=${time}`);
        await becomes(() => browser.evaluate(row), rows, `the leaderboard at ${time} s`);
      }
      await go("t=0&car=0&camera=track");
      for (const { clock, label, captions } of jumps.slice(0, name === "six" ? Infinity : 2)) {
        await press("i");
        await becomes(() => texts("#caption .row, #name, #clock"), [...captions, label, clock]);
      }
      if (name === "crowd") await go("t=20&car=0&camera=track").then(() => look("whole"));
    }
  },

  async list() {
    for (const size of [DESKTOP, PHONE, LANDSCAPE]) {
      await open("six", size, "#t=0");
      const { incidents } = expected();
      await press("e");
      await becomes(() => texts("#incidents .what"), incidents.map(({ text }) => text));
      await look("list");
      /** @param {Expected["incidents"][0]} incident */
      const damage = ({ facts }) => facts.damage[0] + facts.damage[1];
      const contacts = incidents.filter(({ facts }) => facts.kind === "contact" && facts.entries.includes(4)).sort((a, b) => damage(b) - damage(a));
      for (const [id, value] of [["kind", "contact"], ["of", "4"], ["sort", "damage"]]) await select(id, value);
      await becomes(() => texts("#incidents .what"), contacts.map(({ text }) => text));
      await tap("#incidents .row");
      await shows("#caption", contacts[0].text);
      await shows("#name", "novice");
      await visible("#map", true);
      await visible("#list", size === DESKTOP);
      await look("incident");

      await tap("#timeline", contacts[0].facts.time_s / Number(expected().moments.at(-1)?.time));
      await shows("#tip .row", contacts[0].text);
      await visible("#tip", true);
      await look("tip");
    }
  },

  async link() {
    await open("six", DESKTOP, "#t=12&car=td");
    for (const key of ["i", "]", "=", "w", "t", "e"]) await press(key);
    await select("kind", "contact");
    await browser.evaluate(() => void (navigator.clipboard.writeText = async (text) => void (document.title = text)));
    await tap("[data-key=c]");
    await shows("#copied", "Link copied");
    await look("link");
    const link = await browser.evaluate(() => document.title);
    await becomes(() => browser.evaluate(() => location.href), link);
    const before = await picture();
    await open("six", DESKTOP, new URL(link).hash);
    const after = await picture();
    assert.deepEqual(after.panels, before.panels);
    assert(before.tags.length > 4 && after.tags.length === before.tags.length);
    before.tags.forEach(({ at: [x, y] }, index) => assert(Math.hypot(x - after.tags[index].at[0], y - after.tags[index].at[1]) < 2));

    await press(" ");
    await becomes(() => browser.evaluate(() => /[#&]t=/.test(location.hash)), false);
    // Option and AltGr type brackets, but Alt with a letter is the browser's.
    for (const keys of [{ key: "]", altKey: true }, { key: "]", altKey: true, ctrlKey: true }, { key: "r", altKey: true }]) {
      await browser.evaluate((keys) => dispatchEvent(new KeyboardEvent("keydown", keys)), keys);
    }
    await becomes(() => texts("#speed"), ["8×"]);

    await go("t=999&car=99&zoom=x&pan=,&speed=1e999&incident=-3&list=a,b,c");
    await shows("#rows", "still running");
    await tap("#play");
    await becomes(async () => Number((await texts("#clock"))[0]) < 60, true, "it plays again");
  },

  /** Nothing is covered or cut on a small screen, and each panel closes and opens by touch. */
  async phones() {
    for (const size of [PHONE, LANDSCAPE]) {
      await open("long", size, "#t=1:01:00&car=0");
      await look("follow");
      await open("debug", size, "#t=10&car=0");
      await look("follow");
      for (const part of ["map", "numbers", "instruments", "board"]) {
        await tap(`#${part} .close`);
        await visible(`#${part}`, false);
      }
      await press("h");
      await tap(".menu [data-toggle=board]");
      await visible("#board", true);
      await look("menu");
      await tap(".menu [data-key=arrowright]");
      await shows("#clock", "15.00");
      await visible("#help", false);
    }
  },

  async crowd() {
    await open("crowd", PHONE, "#t=8&car=1");
    await visible("#rows.more", true);
    const scrolled = () => browser.evaluate(() => document.getElementById("rows")?.scrollTop);
    await browser.evaluate(() => document.getElementById("rows")?.scrollTo(0, 300));
    await go("t=999&car=1");
    assert.equal(await scrolled(), 300, "the leaderboard stays where it was");
    assert.equal((await box("#rows .row")).top, (await box("#rows")).top, "the winner is in sight");
    await look("end");

    await open("crowd", LANDSCAPE, "#t=8&car=1");
    await look("follow");
    /** @type {{name: string, at: [number, number]}[]} */
    const tags = await browser.evaluate(drawnTexts);
    const [followed] = await texts("#name");
    const tag = tags.find(({ name, at }) => name.includes("#") && name !== followed && at[1] > 60);
    assert(tag);
    await browser.tap(tag.at);
    await becomes(() => texts("#name"), [tag.name]);
    if (browser.swipe) {
      await browser.swipe([[220, 100], [560, 100]], [[380, 100], [400, 100]]);
      await visible("#map", false);
    }
  },

  async laps() {
    for (const size of [DESKTOP, PHONE, LANDSCAPE]) {
      await open("laps", size);
      let before = await texts("#distance, figcaption");
      for (const selector of [".plot", "#whole"]) {
        await tap(selector, 0.8);
        const after = await texts("#distance, figcaption");
        assert(after[0] !== before[0] && after[1] !== before[1], `${selector} moves the cursor`);
        before = after;
      }
      await look("cursor");
      await tap("tbody tr:last-child");
      await look("table");
    }
    assert.deepEqual((await texts("thead bdi")).sort(), ["ace", "champion", "k1999", "k1999-tuned", "novice", "td"]);
    for (const column of [3, 4, 5, 6, 7]) {
      const losses = (await texts(`tr:not(:last-child) td:nth-child(${column}) .lost`)).map(Number);
      assert(!losses.includes(0));
      assert.deepEqual((await texts(`td:nth-child(${column}) .largest`)).map(Number), [Math.max(...losses)]);
    }
  },
};

/** Runs in the page. Has the race drawn again, and gives each text on the canvas with its pixel. */
async function drawnTexts() {
  const [{ prototype }, drawn] = [CanvasRenderingContext2D, /** @type {{name: string, at: [number, number]}[]} */ ([])];
  const { fillText } = prototype;
  prototype.fillText = function (name, x, y) {
    drawn.push({ name, at: [Math.round(x), Math.round(y)] });
    fillText.call(this, name, x, y);
  };
  dispatchEvent(new KeyboardEvent("keydown", { key: "Shift" }));
  await new Promise(requestAnimationFrame);
  prototype.fillText = fillText;
  return drawn;
}

/** What is on the screen: the panels' texts, and where the cars' names are. */
const picture = async () => ({ panels: await texts("#clock, #speed, #name, #caption, #count"), tags: await browser.evaluate(drawnTexts) });

async function main() {
  browser = await start(engine);
  try {
    for (const name of chosenChecks.length ? chosenChecks : Object.keys(CHECKS)) await CHECKS[name]();
  } finally {
    await browser.close();
  }
  assert.deepEqual(browser.complaints, []);
}

main();
