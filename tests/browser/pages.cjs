// Uses pages as a viewer would. `tests/replay/browser.rs` makes them, and says in `expected.json`
// what they should show. Screenshots go to the folder that the second argument names.

const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const withChromium = require("./chromium.cjs");

/** @typedef {import("playwright-core").Page} Page */
/**
 * @typedef {object} Expected
 * @property {{time: number, rows: [number, string][]}[]} moments The window's leaderboard.
 * @property {{clock: string, entry: number, text: string} | null} incident Where I leads from the start.
 * @property {string[]} texts What it shows of entry 0 after ten seconds.
 */

const [name, screenshots] = process.argv.slice(2);

/** @type {(page: Page, selector: string, text: string) => Promise<unknown>} */
const shows = (page, selector, text) =>
  page.waitForFunction(([selector, text]) => document.querySelector(selector)?.textContent?.includes(text), [selector, text]);

/** @type {(page: Page, link: string) => Promise<void>} */
async function go(page, link) {
  await page.evaluate((link) => new Promise((done) => [addEventListener("hashchange", done), (location.hash = link)]), link);
  const time = Number(new URLSearchParams(link).get("t"));
  await shows(page, "#clock", (time % 60).toFixed(2));
}

/** @type {(page: Page, what: string, width: number) => Promise<void>} */
async function look(page, what, width) {
  await page.screenshot({ path: `${screenshots}/${name}-${width}-${what}.png` });
  const sizes = await page.evaluate(() => {
    const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
    return [document.documentElement.scrollWidth, canvas.width - canvas.clientWidth * devicePixelRatio];
  });
  assert.deepEqual(sizes, [width, 0], "it fits the screen, and is sharp on it");
}

/** @type {(page: Page, width: number, expected: Expected) => Promise<void>} */
async function play(page, width, { moments, incident, texts }) {
  const isPhone = width < 600;
  /** @param {string} key */
  const press = (key) => (isPhone ? page.tap(`[data-key="${key}"]`) : page.keyboard.press(key));
  await page.waitForFunction(() => Number(document.getElementById("clock")?.textContent) > 0.2);
  await press(" ");
  await page.waitForSelector("#play.paused");

  for (const { time, rows } of moments) {
    await go(page, `t=${time}`);
    const shown = await page.$$eval("#rows .row", (all) =>
      all.map((row) => [Number(row.getAttribute("data-entry")), row.querySelector(".gap")?.textContent]),
    );
    assert.deepEqual(shown, rows, `the leaderboard at ${time} s`);
  }

  const bar = await page.locator("#timeline").boundingBox();
  assert(bar);
  await page.locator("#timeline")[isPhone ? "tap" : "click"]({ position: { x: bar.width / 2, y: 17 } });
  await page.waitForFunction(() => Math.abs(parseFloat(document.getElementById("done")?.style.width ?? "") - 50) < 1);
  await look(page, "whole", width);
  await press("f");
  await page.waitForSelector("#inset");

  await go(page, "t=10&car=0");
  for (const text of texts) await shows(page, "#player", text);
  await look(page, "follow", width);
  if (isPhone) {
    const session = await page.context().newCDPSession(page);
    for (const spread of [150, 100, 30, 10]) {
      const touchPoints = [195 - spread, 195 + spread].map((x, id) => ({ x, y: 480, id }));
      await session.send("Input.dispatchTouchEvent", { type: spread === 150 ? "touchStart" : "touchMove", touchPoints });
    }
    await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await page.waitForSelector("#inset", { state: "hidden" });
  }

  if (incident) {
    await go(page, "t=0&car=0");
    await press("i");
    await shows(page, "#clock", incident.clock);
    await shows(page, "#caption", incident.text);
    await page.waitForFunction((entry) => new URLSearchParams(location.hash).get("car") === String(entry), incident.entry);
    await look(page, "incident", width);
  }
}

/** @type {(page: Page, width: number) => Promise<void>} */
async function compareLaps(page, width) {
  const state = () =>
    page.evaluate(() => [
      document.getElementById("distance")?.textContent,
      [...document.querySelectorAll("output")].map((output) => output.textContent).join(),
      /** @type {HTMLCanvasElement} */ (document.getElementById("whole")).toDataURL(),
    ]);
  let before = await state();
  for (const selector of [".plot", "#whole"]) {
    await page.locator(selector).first()[width < 600 ? "tap" : "hover"]({ position: { x: 150, y: 30 } });
    const after = await state();
    after.forEach((part, index) => assert.notEqual(part, before[index], `${selector} moves the cursor`));
    before = after;
  }
  await look(page, "cursor", width);
}

withChromium(async (open) => {
  for (const width of [1280, 390]) {
    const page = await open(`${name}.html`, width);
    if (name === "laps") await compareLaps(page, width);
    else await play(page, width, JSON.parse(readFileSync("expected.json", "utf8")));
    await page.close();
  }
});
