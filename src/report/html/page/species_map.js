// The picked species in the report of `map`: its map, its threshold control and its figures.

const RANGE_COLOURS = {
  possible: "#fbdcb4",
  range: "#f09a4a",
  core: "#c4560f",
  habitat: "#1b6b3a",
  edge: "#5a2403",
  expert: "#1f4fb5",
};

function rangeLayers(model, threshold, shapes) {
  const isChosen = threshold === model.range?.threshold;
  const level = model.levels.find((other) => other.threshold === threshold);
  return [
    shapes.possible && { shape: shapes.possible, fill: RANGE_COLOURS.possible, label: "Possible" },
    {
      shape: isChosen ? shapes.range : (shapes[level?.name] ?? model.shapeAt(threshold)),
      fill: RANGE_COLOURS.range,
      label: isChosen ? "Range" : "Range at this threshold",
    },
    shapes.core &&
      threshold <= model.levels.at(-1).threshold && {
        shape: shapes.core,
        fill: RANGE_COLOURS.core,
        label: "Core",
      },
    isChosen && { shape: shapes.habitat, stroke: RANGE_COLOURS.habitat, width: 1, label: "Habitat" },
    !isChosen && { shape: shapes.range, stroke: RANGE_COLOURS.edge, width: 0.9, label: "Range as written" },
    { shape: shapes.expert, stroke: RANGE_COLOURS.expert, width: 1.5, label: "Expert range" },
    recordLayer(shapes.records),
  ];
}

// The curve of area against the stops, to lie along the slider.
function areaProfile(areas, chosen) {
  const x = (i) => (100 * i) / (areas.length - 1),
    y = (area) => 40 - (38 * area) / (areas[0] || 1);
  const marker = svgElement("path", { class: "marker" });
  const node = svgElement(
    "svg",
    { class: "profile", viewBox: "0 0 100 40", preserveAspectRatio: "none", "aria-hidden": "true" },
    svgElement("path", {
      fill: RANGE_COLOURS.possible,
      d: `M0 40${areas.map((area, i) => `L${x(i)} ${y(area)}`).join("")}V40z`,
    }),
    svgElement("path", { class: "chosen", d: `M${x(chosen)} 0V40` }),
    marker,
  );
  return { node, mark: (i) => marker.setAttribute("d", `M${x(i)} ${y(areas[i])}V40`) };
}

function thresholdControl(model, onChange) {
  const stops = model.stops(),
    chosen = stops.indexOf(model.range.threshold);
  const areas = stops.map((stop) => model.areaAt(stop)),
    profile = areaProfile(areas, chosen);
  const readout = element("output", { id: "area", for: "threshold" });
  const slider = element("input", {
    type: "range",
    id: "threshold",
    min: 0,
    max: stops.length - 1,
    value: chosen,
    oninput: update,
  });
  const reset = element(
    "button",
    { onclick: () => ((slider.value = chosen), update(), slider.focus()) },
    "Reset",
  );
  function update() {
    const stop = +slider.value,
      level = model.levels.find((l) => l.isStated && l.threshold === stops[stop]);
    const area = level ? inKm2(asArea(level.area)) : `about ${inKm2(asRounded(areas[stop]))}`;
    const change = asChange(areas[stop] / model.range.area - 1);
    const note =
      stop === chosen
        ? "as in species.csv"
        : [change, level ? `the ${level.name} range` : "estimated"].filter(Boolean).join(", ");
    replace(
      readout,
      element("strong", {}, asThreshold(stops[stop])),
      " gives ",
      element("strong", {}, area),
      ` (${note})`,
    );
    slider.ariaValueText = readout.textContent;
    reset.disabled = stop === chosen;
    profile.mark(stop);
    onChange(stops[stop]);
  }
  update();
  return element(
    "div",
    { class: "threshold" },
    element("p", {}, element("label", { for: "threshold" }, "Threshold "), readout, reset),
    stops.length > 1 && [
      profile.node,
      slider,
      element(
        "p",
        { class: "ends", "aria-hidden": "true" },
        [asThreshold(stops[0]), "Area against threshold", asThreshold(stops.at(-1))].map((text) =>
          element("span", {}, text),
        ),
      ),
    ],
  );
}

function speciesFacts(row) {
  const withLimit = (area, limit) =>
    asArea(area) && [inKm2(asArea(area)), limit !== "NA" && element("small", {}, limit)];
  return [
    factList([
      ["Records", asCount(row.records)],
      ["Records outside the range", asPercent(row.omission)],
      ["Core", inKm2(asArea(row.area_low_km2))],
      ["Possible range", inKm2(asArea(row.area_high_km2))],
      ["Habitat", inKm2(asArea(row.habitat_area_km2))],
      ["Expected F1", asScore(row.expected_f1)],
      ["Extent of occurrence", withLimit(row.eoo_km2, row.eoo_limit)],
      ["Area of occupancy", withLimit(row.aoo_km2, row.aoo_limit)],
      ["Held-out recall", asPercent(row.holdout_recall)],
      ["Held-out AUROC", asScore(row.holdout_auroc)],
      ["Polygons", asCount(row.polygons)],
      ["Mask", row.mask !== "NA" && row.mask],
    ]),
    !["ok", "NA", row.status].includes(row.area_status) && remark(`${capitalised(row.area_status)}.`),
  ];
}

// Gives the `describe` of a species browser.
function speciesMapper(world) {
  const camera = new Camera(),
    map = new MapView(world, camera, "The species’ range");
  return async (row) => {
    const sheet = await readSheet(0, row.species);
    const status = row.status !== "ok" && warning(capitalised(row.status));
    const outlines = await readOutlines(row.species);
    if (!sheet.range) return [status, speciesFacts(row)];
    const model = new ThresholdModel(world.grid, sheet, row),
      key = element("div");
    const shapes = { expert: world.shapeOf(sheet.expert), records: world.dotsOf(sheet.records) };
    for (const level of model.levels)
      if (level.isStated) shapes[level.name] = outlines[level.name] ?? model.shapeAt(level.threshold);
    if (outlines.habitat?.rings.length) shapes.habitat = outlines.habitat;
    const hasRange = model.range?.count > 0;
    camera.frame(
      [
        shapes.possible ?? shapes.range,
        shapes.expert,
        (!hasRange || row.omission > 0.1) && shapes.records,
      ].filter(Boolean),
    );
    const show = (threshold) => {
      map.show(rangeLayers(model, threshold, shapes));
      replace(key, legend(map.layers));
    };
    if (!model.range) {
      show();
      return [status, map.node, key, speciesFacts(row)];
    }
    const drawn = sheet.range.resolution;
    const cells = outlines.range
      ? `The outlines are those of ranges.gpkg. Other thresholds are drawn in H3 cells of about ${cellSize(drawn)}.`
      : drawn === +row.resolution
        ? `Drawn in H3 cells of about ${cellSize(drawn)}.`
        : `Simplified here to cells of about ${cellSize(drawn)}; ranges.gpkg and the areas use cells of ${cellSize(+row.resolution)}.`;
    const records =
      sheet.records?.resolution < drawn
        ? ` Records are in cells of ${cellSize(sheet.records.resolution)}.`
        : "";
    return [status, map.node, key, thresholdControl(model, show), speciesFacts(row), remark(cells, records)];
  };
}
