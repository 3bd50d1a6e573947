// Drives three browsers through one small interface. Pages are opened as files, and no browser may
// reach the network. Puppeteer drives Chromium and Firefox, and WebDriver drives WebKit.

const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const { writeFileSync } = require("node:fs");
const { createServer } = require("node:net");
const { setTimeout: sleep } = require("node:timers/promises");
const { pathToFileURL } = require("node:url");
const puppeteer = require("puppeteer-core");

/** @typedef {[x: number, y: number]} Pixel */
/** @typedef {{width: number, height: number, hasTouch: boolean}} Screen */
/**
 * @typedef {object} Browser
 * @property {(file: string, screen: Screen, hash: string) => Promise<unknown>} open
 * @property {<Result>(script: (...values: any[]) => Result, ...values: unknown[]) => Promise<Awaited<Result>>} evaluate
 * @property {(pixel: Pixel) => Promise<unknown>} tap With a finger if the screen and the driver have touch, or else with the mouse.
 * @property {(from: Pixel[], to: Pixel[]) => Promise<unknown>} [swipe] Moves some fingers, where the driver can.
 * @property {(key: string) => Promise<unknown>} press
 * @property {(file: string) => Promise<unknown>} screenshot
 * @property {string[]} complaints What pages have logged, thrown or requested.
 * @property {() => Promise<unknown>} close
 */

/** At least the height of the bar above a page, in pixels. */
const WEBKIT_TOOLBAR = 50;

const OPTIONS = {
  chromium: {
    browser: /** @type {const} */ ("chrome"),
    program: "chromium",
    args: ["--no-sandbox", "--disable-gpu", "--disable-quic", "--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"],
  },
  firefox: {
    browser: /** @type {const} */ ("firefox"),
    program: "firefox-esr",
    extraPrefsFirefox: {
      "network.dns.disabled": true,
      "network.proxy.type": 0,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      "network.trr.mode": 5,
    },
  },
};

/** Starts the program that $CHROMIUM or $FIREFOX names, or Debian's. @param {"chromium" | "firefox"} name */
function launch(name) {
  const { program, ...options } = OPTIONS[name];
  const executablePath = process.env[name.toUpperCase()] ?? execFileSync("which", [program]).toString().trim();
  return puppeteer.launch({ executablePath, ...options });
}

/** @param {"chromium" | "firefox"} name @returns {Promise<Browser>} */
async function withPuppeteer(name) {
  const browser = await launch(name);
  const page = await browser.newPage();
  /** @type {string[]} */
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(String(error)));
  page.on("request", (request) => /^(file|data|about):/.test(request.url()) || complaints.push(request.url()));
  return {
    async open(file, screen, hash) {
      await page.goto("about:blank");
      await page.setViewport({ ...screen, deviceScaleFactor: screen.hasTouch ? 2 : 1 });
      await page.goto(pathToFileURL(file).href + hash);
    },
    evaluate: (script, ...values) => page.evaluate(script, ...values),
    tap: ([x, y]) => (page.viewport()?.hasTouch ? page.touchscreen.tap(x, y) : page.mouse.click(x, y)),
    async swipe(from, to) {
      const fingers = [];
      for (const pixel of from) fingers.push(await page.touchscreen.touchStart(...pixel));
      for (const [at, finger] of fingers.entries()) await finger.move((from[at][0] + to[at][0]) / 2, (from[at][1] + to[at][1]) / 2);
      for (const [at, finger] of fingers.entries()) await finger.move(...to[at]);
      for (const finger of fingers) await finger.end();
    },
    press: (key) => page.keyboard.press(/** @type {import("puppeteer-core").KeyInput} */ (key)),
    screenshot: (path) => page.screenshot({ path }),
    complaints,
    close: () => browser.close(),
  };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}

/** WebKit's window cannot be as small as a phone, so a page is shown in a frame. @returns {Promise<Browser>} */
async function withWebKit() {
  const port = await freePort();
  // Compositing is slow without a GPU, and WebDriver takes no screenshot without it, so ImageMagick does.
  const env = { ...process.env, WEBKIT_DISABLE_COMPOSITING_MODE: "1", NO_AT_BRIDGE: "1" };
  const driver = spawn("WebKitWebDriver", [`--port=${port}`], { stdio: "ignore", env });
  process.on("exit", () => driver.kill());
  let base = `http://127.0.0.1:${port}`;
  /** @type {(path: string, body?: object, method?: string) => Promise<any>} */
  const send = async (path, body, method = body ? "POST" : "GET") => {
    const response = await fetch(base + path, { method, body: JSON.stringify(body), signal: AbortSignal.timeout(60_000) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${JSON.stringify(value)}`);
    return value;
  };
  for (let tries = 0; tries < 100 && !(await send("/status").catch(() => false)); tries++) await sleep(100);
  base += `/session/${(await send("/session", { capabilities: {} })).sessionId}`;
  await send("/window/rect", { x: 0, y: 0, width: 1300, height: 820 });

  /** @type {Browser["evaluate"]} */
  const evaluate = (script, ...args) => send("/execute/sync", { script: `return (${script})(...arguments)`, args });
  /** @type {string[]} */
  const complaints = [];
  const collect = async () => complaints.push(...(await evaluate(() => Reflect.get(window, "errors") ?? [])));
  return {
    async open(file, { width, height }, hash) {
      await collect();
      const frame = `<iframe src="${file}${hash}" width=${width} height=${height} style="border:0"></iframe>`;
      writeFileSync("webkit-frame.html", `<!DOCTYPE html><body style="margin:0">${frame}`);
      await send("/url", { url: "about:blank" });
      await send("/url", { url: pathToFileURL("webkit-frame.html").href });
      await send("/frame", { id: 0 });
      await evaluate(() => {
        const { errors } = Object.assign(window, { errors: /** @type {string[]} */ ([]) });
        addEventListener("error", ({ message }) => errors.push(message));
        addEventListener("unhandledrejection", ({ reason }) => errors.push(String(reason)));
        focus();
      });
    },
    evaluate,
    tap([x, y]) {
      const actions = [{ type: "pointerMove", x, y }, { type: "pointerDown", button: 0 }, { type: "pointerUp", button: 0 }];
      return send("/actions", { actions: [{ type: "pointer", id: "mouse", actions }] });
    },
    press: (value) => send("/actions", { actions: [{ type: "key", id: "keys", actions: [{ type: "keyDown", value }, { type: "keyUp", value }] }] }),
    async screenshot(file) {
      const [width, height] = await evaluate(() => [innerWidth, innerHeight]);
      execFileSync("import", ["-silent", "-window", "root", "-crop", `${width}x${height + WEBKIT_TOOLBAR}+0+0`, "-quality", "10", file]);
    },
    complaints,
    async close() {
      await collect();
      await send("", undefined, "DELETE");
      driver.kill();
    },
  };
}

/** @param {string} name */
const start = (name) => (name === "chromium" || name === "firefox" ? withPuppeteer(name) : withWebKit());

module.exports = { launch, start };
