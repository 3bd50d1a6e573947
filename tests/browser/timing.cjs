// Prints the milliseconds that a race's page takes to its first frame, and for a frame of the whole
// track and of a car that is followed. `benches/replay.rs` runs it.

const { pathToFileURL } = require("node:url");
const { launch } = require("./browsers.cjs");

const FRAMES = 120;

launch("chromium").then(async (browser) => {
  const page = await browser.newPage();
  await page.setViewport({ width: 1280, height: 720 });
  await page.goto(pathToFileURL(process.argv[2]).href);
  await page.waitForFunction(() => performance.getEntriesByName("first frame").length);
  const session = await page.createCDPSession();
  const times = [await page.evaluate(() => performance.getEntriesByName("first frame")[0].startTime)];
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const busy = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * Number(metrics.find(({ name }) => name === "ThreadTime")?.value);
  };
  for (const key of /** @type {const} */ (["PageDown", "f"])) {
    await page.keyboard.press(key);
    const start = await busy();
    await page.evaluate(async (frames) => {
      for (let frame = 0; frame < frames; frame++) await new Promise(requestAnimationFrame);
    }, FRAMES);
    times.push(((await busy()) - start) / FRAMES);
  }
  console.log(JSON.stringify(times));
  await browser.close();
});
