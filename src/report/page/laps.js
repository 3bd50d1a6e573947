// The cursor that the charts and the maps of a lap analysis share.

/**
 * As `laps.rs` writes it. Points and values are at even steps from one end of the lap to the other.
 * @typedef {object} Analysis
 * @property {Drawing} map
 * @property {number} length
 * @property {number} width
 * @property {{colour: string, points: Point[]}[]} laps
 * @property {(number | null)[][][]} charts By chart, then series, then step. A gap is null.
 * @property {CornerLabel[]} cornerLabels
 * @property {[from: number, apex: number][]} corners
 */

/** @param {Analysis} analysis */
function showLaps({ map: drawing, length, width, laps, charts, cornerLabels, corners }) {
  const [map, whole, close] = [new TrackMap(drawing), new Surface("whole"), new Surface("close")];
  const [figures, rows] = ["figure", "tbody tr"].map((selector) => [...document.querySelectorAll(selector)]);
  const [reference, steps] = [laps[0].points, laps[0].points.length - 1];
  let cursor = 0;

  /** @param {Surface} surface @param {Camera} camera @param {number} line */
  const drawMap = (surface, camera, line) => {
    map.drawGrass(surface, camera);
    map.draw(surface, camera);
    const pixels = laps.map(({ colour, points }) => ({ colour, points: points.map((at) => toPixel(camera, at)) })).reverse();
    for (const { colour, points } of pixels) surface.line(points, line, colour);
    for (const { colour, points } of pixels) {
      surface.disc(points[cursor], 6, TEXT);
      surface.disc(points[cursor], 4.5, colour);
    }
    drawCornerNumbers(surface, camera, cornerLabels);
  };

  /** @param {number} step */
  const moveTo = (step) => {
    cursor = clamp(Math.round(step), 0, steps);
    const [feet, { box }] = [(length * cursor) / steps, close];
    drawMap(whole, map.whole(whole.box, 28), 1.3);
    drawMap(close, { target: reference[cursor], focus: [box.width / 2, box.height / 2], scale: box.height / (3.5 * width) }, 2);
    element("charts").style.setProperty("--cursor", `${(100 * cursor) / steps}%`);
    element("distance").textContent = `${Math.round(feet)} of ${Math.round(length)} ft from the finish line (turns are shaded)`;
    figures.forEach((figure, chart) =>
      figure.querySelectorAll("output").forEach((output, series) => {
        const value = charts[chart][series][cursor];
        output.textContent = value === null ? "–" : value.toFixed(Math.abs(value) < 10 ? 2 : 1).replace("-0.00", "0.00");
      }),
    );
    const corner = corners.findLastIndex(([from]) => from <= feet);
    rows.forEach((row, index) => row.classList.toggle("chosen", index === corner));
  };

  /** @param {Element} node @param {(at: Point, box: DOMRect) => number} step */
  const trackPointer = (node, step) => {
    for (const kind of ["pointerdown", "pointermove"]) {
      node.addEventListener(kind, (event) => {
        const [{ clientX, clientY }, box] = [/** @type {PointerEvent} */ (event), node.getBoundingClientRect()];
        moveTo(step([clientX - box.x, clientY - box.y], box));
      });
    }
  };
  for (const plot of document.querySelectorAll(".plot")) trackPointer(plot, ([x], box) => (steps * x) / box.width);
  corners.forEach(([, apex], index) => trackPointer(rows[index], () => (steps * apex) / length));
  trackPointer(whole.canvas, (pixel) => {
    const place = toWorld(map.whole(whole.box, 28), pixel);
    const distances = reference.map((at) => distance(at, place));
    return distances.indexOf(Math.min(...distances));
  });
  addEventListener("keydown", ({ key }) => moveTo(cursor + Number(key === "ArrowRight") - Number(key === "ArrowLeft")));
  const fit = () => [whole.fit(), close.fit(), moveTo(cursor)];
  addEventListener("resize", fit);
  fit();
  performance.mark("first frame");
}

unpack(0).then(({ head }) => showLaps(head));
