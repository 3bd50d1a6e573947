// Opens pages in headless Chromium: the one that $CHROMIUM names, or `chromium` on the PATH.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {(file: string, width: number, hash?: string) => Promise<Page>} Open */

/**
 * Runs a script that opens pages, and fails if one of them logs anything or makes a request.
 * @param {(open: Open) => Promise<void>} script
 */
module.exports = async function withChromium(script) {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  /** @type {string[]} */
  const complaints = [];
  try {
    await script(async (file, width, hash = "") => {
      const isPhone = width < 600;
      const viewport = { width, height: isPhone ? 844 : 720 };
      const page = await browser.newPage({ viewport, hasTouch: isPhone, isMobile: isPhone, deviceScaleFactor: isPhone ? 2 : 1 });
      const url = pathToFileURL(file).href;
      page.on("console", (message) => complaints.push(message.text()));
      page.on("pageerror", (error) => complaints.push(String(error.stack)));
      page.on("request", (request) => request.url().startsWith(url) || complaints.push(request.url()));
      await page.goto(url + hash);
      await page.waitForFunction(() => performance.getEntriesByName("first frame").length);
      return page;
    });
  } finally {
    await browser.close();
    assert.deepEqual(complaints, []);
  }
};
