// Prints the milliseconds that a race's page takes to its first frame, and for a frame of the whole
// track and of a car that is followed. `benches/replay.rs` runs it.

const withChromium = require("./chromium.cjs");

const FRAMES = 120;

withChromium(async (open) => {
  const page = await open(process.argv[2], 1280);
  const session = await page.context().newCDPSession(page);
  const times = [await page.evaluate(() => performance.getEntriesByName("first frame")[0].startTime)];
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const busy = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * Number(metrics.find(({ name }) => name === "ThreadTime")?.value);
  };
  for (const key of ["PageDown", "f"]) {
    await page.keyboard.press(key);
    const start = await busy();
    await page.evaluate(async (frames) => {
      for (let frame = 0; frame < frames; frame++) await new Promise(requestAnimationFrame);
    }, FRAMES);
    times.push(((await busy()) - start) / FRAMES);
  }
  console.log(JSON.stringify(times));
});
