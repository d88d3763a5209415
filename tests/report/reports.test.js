// The reports in a browser. `make test-report` runs this.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { browser, withReport } from "./browser.js";
import { HTML_NAME, folder, multiplyReport, rangekit, read, rowOf, write, writeInputs } from "./inputs.js";

const RANGE = "#f09a4a",
  HIT = "#3d95ce",
  FALSE_ALARM = "#f2a93b",
  MISS = "#45224f";
const grouped = (value) => Math.round(value).toLocaleString("en");
const assertNear = (actual, expected, share) =>
  assert.ok(Math.abs(actual - expected) <= share * expected, `${actual} is not near ${expected}`);

after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

writeInputs();
rangekit("map records.csv --truth truth.geojson -o out");

// The features that rangekit itself draws at a threshold.
function drawn(out, species, threshold, options = "") {
  write("cut.csv", ["species,threshold", `${species},${threshold}`]);
  write("one.txt", species);
  rangekit(
    `ranges ${out}/model.safetensors --thresholds cut.csv --species @one.txt${options} --force -o cut.geojson`,
  );
  return JSON.parse(read("cut.geojson")).features[0];
}

// Moves the slider by keys, and gives the threshold and the area that it then shows.
async function slide(report, key, presses) {
  for (let i = 0; i < presses; i++) await report.find("#threshold").press(key);
  await report.settle();
  const text = await report.find("#area").innerText();
  assert.match(text, /gives about .*estimated/);
  return text.match(/[\d.,]+/g).map((number) => +number.replaceAll(",", ""));
}

test("a user searches, picks a species and moves the threshold", () =>
  withReport("out/report.html", async (report) => {
    const details = await report.pick("ALPHA"),
      row = rowOf("out/species.csv", "Alpha a");
    assert.equal(await report.find(".rows [role=row]").count(), 1);
    for (const area of [row.area_km2, row.area_low_km2, row.eoo_km2])
      assert.ok(details.includes(`${grouped(area)} km²`));
    assert.match(details, /as in species.csv/);
    assert.match(details, /Expert range/);

    const before = await report.pixels(RANGE),
      [threshold, area] = await slide(report, "PageUp", 2);
    assert.ok(threshold > row.threshold && area < row.area_km2);
    assertNear(area, drawn("out", "Alpha a", threshold).properties.area_km2, 0.03);
    assert.ok((await report.pixels(RANGE)) < 0.9 * before);
    await report.find("text=Reset").click();
    await report.settle();
    assert.equal(await report.pixels(RANGE), before);

    await report.find("canvas").press("-");
    await report.settle();
    assert.ok((await report.pixels(RANGE)) < 0.6 * before);
  }));

test("the table sorts, and follows the arrow keys", () =>
  withReport("out/report.html", async (report, page) => {
    await report.find("text=Range km²").click();
    const areas = await report.find(".rows [role=gridcell]:nth-child(3)").allInnerTexts();
    const numbers = areas.map((text) => +text.replaceAll(",", ""));
    assert.deepEqual(
      numbers,
      [...numbers].sort((a, b) => b - a),
    );
    assert.equal(areas.at(-1), "");
    await report.find("[role=grid]").press("End");
    await report.settle();
    assert.match(await report.find(".details").innerText(), /^Lost l\s+Both coordinates zero\s+Records\s+0$/);
    assert.match(page.url(), /#species=Lost\+l$/);
  }));

test("richness, dropped rows and methods are shown", () =>
  withReport("out/report.html", async (report) => {
    assert.match(await report.show("Richness"), /Species\s+1\s/);
    assert.ok((await report.pixels("#cd4165")) > 100);
    assert.match(await report.show("Records"), /Read\s+482.*Used\s+480.*no coordinates\s+1\s/s);
    assert.match(
      await report.show("Methods"),
      /480 occurrence records of 6 species.*default model.*truth.geojson/s,
    );
  }));

test("a species named with HTML stays text", () =>
  withReport("out/report.html", async (report, page) => {
    await report.pick("</script>");
    assert.equal(await report.find(".details h2").textContent(), HTML_NAME);
    assert.equal(await report.find(".rows .species").textContent(), HTML_NAME);
    assert.ok((await report.pixels(RANGE)) > 100);
    assert.equal(await page.locator("img, b").count(), 0);
    assert.equal(await page.title(), "Range maps · rangekit");
  }));

test("outlines have H3's corners, also at a pentagon, the date line and a pole", () =>
  withReport("out/report.html", async (report) => {
    for (const species of ["Alpha a", "Penta gon", "Date line", "Polus p"]) {
      const { geometry, properties } = drawn(
        "out",
        species,
        rowOf("out/species.csv", species).threshold,
        " --outline cells",
      );
      const { furthestKm, areaKm2 } = await report.withScripts(
        async ([name, corners]) => {
          const shape = (await readWorld()).shapeOf((await readSheet(0, name)).range),
            own = shape.rings.flat();
          const theirs = corners.map((corner) => vectorAt(...corner));
          const gapKm = (v) =>
            EARTH_KM * Math.min(...theirs.map((w) => Math.hypot(...v.map((x, i) => x - w[i]))));
          const gaps = own.map((longitude, i) => (i % 2 ? 0 : gapKm(vectorAt(longitude, own[i + 1]))));
          const { rings } = projectionFor(shape.rings).shape(shape);
          return {
            furthestKm: Math.max(...gaps),
            areaKm2: sum(rings.map((ring) => planarArea(ring.points))) * EARTH_KM ** 2,
          };
        },
        [species, geometry.coordinates.flat(2)],
      );
      assert.ok(furthestKm < 0.05, `${species}: a corner is ${furthestKm} km out`);
      assertNear(areaKm2, properties.area_km2, 0.012); // the sphere against the ellipsoid
    }
  }));

test("smooth outlines have the areas of species.csv, also at the date line and a pole", () =>
  withReport("out/report.html", async (report) => {
    for (const species of ["Alpha a", "Date line", "Polus p"]) {
      const areaKm2 = await report.withScripts(async (name) => {
        const shape = (await readOutlines(name)).range;
        const { rings } = projectionFor(shape.rings).shape(shape);
        return sum(rings.map((ring) => planarArea(ring.points))) * EARTH_KM ** 2;
      }, species);
      assertNear(areaKm2, +rowOf("out/species.csv", species).area_km2, 0.012);
    }
  }));

test("land is 29% of the globe wherever the map is centred", () =>
  withReport("out/report.html", async (report) => {
    const shares = await report.withScripts(async () => {
      const SIDE = 400,
        { land } = await readWorld();
      const centres = [0, 40, 180].flatMap((east) => [90, 74, 0, -66, -90].map((north) => [east, north]));
      return centres.map((centre) => {
        const context = element("canvas", { width: SIDE, height: SIDE }).getContext("2d");
        const view = { projection: new Azimuthal(...centre), x: 0, y: 0, scale: SIDE / 4 };
        context.arc(SIDE / 2, SIDE / 2, SIDE / 2, 0, 2 * Math.PI);
        context.clip();
        new Painter(context, SIDE, SIDE, view).paintShape({ shape: land, fill: "#000" });
        const { data } = context.getImageData(0, 0, SIDE, SIDE);
        return data.reduce((total, byte) => total + byte) / 255 / (Math.PI * (SIDE / 2) ** 2);
      });
    });
    for (const share of shares) assertNear(share, 0.288, 0.03);
  }));

test("the threshold moves both ways for a rule with one level", async () => {
  rangekit("map pair.csv --layers layers --model maxent --rule p10 --background-size 500 -o maxent");
  await withReport("maxent/report.html", async (report) => {
    const area = +rowOf("maxent/species.csv", "Alpha a").area_km2;
    assert.doesNotMatch(await report.pick("alpha"), /Core|Possible/);
    for (const [key, presses, sign] of [
      ["PageDown", 2, 1],
      ["PageUp", 3, -1],
    ]) {
      const [threshold, estimate] = await slide(report, key, presses);
      assert.equal(Math.sign(estimate - area), sign);
      assertNear(
        estimate,
        drawn("maxent", "Alpha a", threshold, " --layers layers").properties.area_km2,
        0.05,
      );
    }
    assert.match(
      await report.show("Methods"),
      /Maxent \(Phillips.*east and south.*up to 500 random.*tenth percentile/s,
    );
  });
});

test("every model and rule has its words", () =>
  withReport("out/report.html", async (report) => {
    const help = rangekit("map --help").replace(/\s+/g, " ");
    const choices = (option) =>
      help
        .split(`--${option} NAME `)[1]
        .split(" (default")[0]
        .replace(/^[^:]*: | \([^)]*\)/g, "")
        .split(/[,;] (?:or )?| or /)
        .filter((word) => /^[a-z][a-z\d-]+$/.test(word) && word !== "or");
    const [models, rules] = [choices("model"), choices("rule").slice(1)];
    assert.ok(models.length >= 14 && rules.length >= 15);
    const words = await report.withScripts(
      async ([modelNames, ruleNames]) => {
        const { settings } = JSON.parse(utf8.decode(await readPiece("run")));
        return [
          ...modelNames.map((name) => describeModel(name, settings)),
          ...ruleNames.map((name) => ruleInWords(name, settings)),
        ];
      },
      [models, rules],
    );
    for (const text of words)
      assert.doesNotMatch(text, /undefined|NaN|rangekit’s model|chosen by the rule| {2}/);
  }));

test("50,000 species are searched with a screenful of rows", async () => {
  rangekit("map pair.csv --model buffer --buffer-km 5 --resolution 3 -o small");
  multiplyReport("small", "Beta b", 50000, "many.html");
  await withReport("many.html", async (report) => {
    assert.equal(await report.find(".search [role=status]").innerText(), "50,000 species");
    assert.ok((await report.find(".rows [role=row]").count()) < 50);
    await report.find("[role=grid]").press("End");
    assert.equal(await report.find("[aria-selected=true] .species").innerText(), "Species 49999");
    assert.match(await report.pick("31415"), /^Species 31415.*as in species.csv/s);
  });
});

test("evaluate maps hits, false alarms and misses in the shares that it counts", async () => {
  rangekit("map pair.csv --model buffer --buffer-km 50 --no-report -o discs");
  rangekit(
    "evaluate discs/model.safetensors --thresholds discs/species.csv --truth truth.geojson -o cells.csv --report cells.html",
  );
  await withReport("cells.html", async (report) => {
    assert.equal(await report.find("svg").count(), 3);
    await report.show("Species");
    await report.pick("alpha");
    const row = rowOf("cells.csv", "Alpha a"),
      [hits, alarms, misses] = await Promise.all(
        [HIT, FALSE_ALARM, MISS].map((colour) => report.pixels(colour)),
      );
    assertNear(hits / (hits + alarms), +row.precision, 0.04);
    assertNear(hits / (hits + misses), +row.recall, 0.04);
    assert.equal(await report.find(".chart circle").count(), 2);
  });
});

const OTHERS = {
  "evaluate discs/ranges.gpkg --truth truth.geojson --report a.html": /True positive: both/,
  "evaluate discs/ranges.gpkg --truth partial.csv --report b.html": /True negative/,
  "evaluate discs/model.safetensors --truth survey.csv --report c.html": /Absent\s+Present.*ROC/s,
  "compare pair.csv --models auto,hull --truth survey.csv -o d":
    /ROC.*auto: AUROC.*hull: AUROC.*False positive/s,
  "compare pair.csv --layers layers --models bayes,hddt --background-size 300 -o e":
    /bayes: AUROC.*hddt: AUROC/s,
  "compare pair.csv --models auto,hull --rules random:2x,oracle --truth truth.geojson -o f":
    /Pseudo-absences: \d+\s+Presence cells/,
  "prior discs/model.safetensors photos.csv --report g.html":
    /Alpha a\s+20\s+0.0\s+100.0.*Gain for each species/s,
};

for (const [command, expected] of Object.entries(OTHERS))
  test(command, async () => {
    rangekit(command);
    const output = command.split(" ").at(-1);
    await withReport(output.endsWith(".html") ? output : `${output}/report.html`, async (report, page) => {
      let text = "";
      for (const tab of await page.getByRole("tab").allInnerTexts()) text += await report.show(tab);
      assert.match(text, expected);
      assert.doesNotMatch(text, /undefined|NaN|\bfalse\b(?! positive)|\[[a-z]+\]/);
    });
  });
