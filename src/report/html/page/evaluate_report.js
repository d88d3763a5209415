// The reports of `evaluate`, and the columns that they share with those of `compare`.

const pointsColumn = (key, title, best) => ({ key, title, format: asPoints, best, width: 80 });
const scoreColumn = (key, title, best = Math.max) => ({
  key,
  title,
  format: asScore,
  best,
  width: 34 + 5 * Math.max(title.length, 5),
});
const withValues = (columns, rows) => columns.filter(({ key }) => rows.some((row) => row[key] !== "NA"));
const meansOf = (columns, rows) => Object.fromEntries(columns.map(({ key }) => [key, meanOf(rows, key)]));
const figuresOf = (columns, row) => factList(columns.map((column) => [column.title, cellText(column, row)]));
const statusWarning = (row, prefix) =>
  row.status !== "ok" && warning(prefix ? prefix + row.status : capitalised(row.status));

const cellColumns = () => [
  pointsColumn("f1", "F1", Math.max),
  pointsColumn("precision", "Precision"),
  pointsColumn("recall", "Recall"),
  pointsColumn("average_precision", "AP"),
  pointsColumn("oracle_f1", "Oracle F1"),
];

const siteColumns = () => [
  scoreColumn("auroc", "AUROC"),
  scoreColumn("aupr", "AUPR"),
  scoreColumn("corr", "CORR"),
  scoreColumn("boyce", "Boyce"),
  scoreColumn("tss", "TSS"),
  scoreColumn("f1", "F1"),
  scoreColumn("omission", "Omission", Math.min),
];

const CELL_METRICS =
  "F1 is TP / (TP + (FP + FN) / 2), for each species over the centres of H3 cells [dorm], and is given out of 100. " +
  "An empty range has an F1 of 0 and no precision.";
const AREA_METRICS =
  "F1 is twice the area that a range shares with the expert’s, over the sum of their areas, and is given out of 100. " +
  "An empty range has an F1 of 0 and no precision. The maps show the H3 cells whose centres are in the polygons.";
const ORACLE_METRICS =
  "Average precision (AP) judges the scores without a threshold, and the oracle’s F1 is the best that any threshold gives.";
const SITE_METRICS =
  "AUROC is by the trapezoid rule, AUPR is step-wise average precision, and CORR is Pearson’s correlation of score with presence [johnson]; " +
  "Boyce is the continuous Boyce index. TSS, F1 and omission are at each species’ threshold.";

function getConfusionCounts(row) {
  const [suffix, unit] = "shared_km2" in row ? ["km2", "km²"] : ["cells", "cells"];
  const [shared, range, truth] = ["shared", "range", "truth"].map((name) => row[`${name}_${suffix}`]);
  return [
    [`True positive ${unit}`, shared],
    [`False positive ${unit}`, range - shared],
    [`Missed ${unit}`, truth - shared],
  ];
}

function judgedSpecies(world, columns, isOnCells) {
  const panels = world && new MapPanels(world);
  return async (row) => {
    const sheet = new JudgedSheet(world, await readSheet(0, row.species));
    const counts = isOnCells
      ? getConfusionCounts(row)
      : [
          ["Presences", row.presences],
          ["Absences", row.absences],
        ];
    return [
      isOnCells ? row.f1 === "NA" && warning("Not judged") : statusWarning(row),
      sheet.hasMap(0) &&
        panels.show(sheet.subjects(0), [{ layers: sheet.layers(0, isOnCells || row.omission !== "NA") }]),
      figuresOf([...columns, ...counts.map(([title], key) => ({ key, title, format: asCount }))], {
        ...row,
        ...counts.map(([, count]) => count),
      }),
      chartRow(curveCharts([sheet.curve], { rows: [row], isOnCells })),
      remark(sheet.curve && "A dot marks the threshold. ", sheet.hasMap(0) && sheet.cellNote(0)),
    ];
  };
}

function groupTable(columns, rows) {
  const groups = [...new Set(rows.map((row) => row.group ?? "NA"))].filter((group) => group !== "NA").sort();
  const line = (name, members) => ({ name, species: members.length, ...meansOf(columns, members) });
  return plainTable(
    [
      { key: "name", title: "Means" },
      { key: "species", title: "Species", format: asCount },
      ...columns.map((column) => ({ ...column, best: null })),
    ],
    [
      line("All species", rows),
      ...groups.map((group) =>
        line(
          group,
          rows.filter((row) => row.group === group),
        ),
      ),
    ],
  );
}

async function evaluateReport(run, world, isOnCells) {
  const rows = await readTable("scores.csv"),
    columns = withValues(isOnCells ? cellColumns() : siteColumns(), rows);
  const [lead] = columns,
    judged = rows.filter((row) => row[lead.key] !== "NA"),
    { truth, resolution } = run.settings;
  const hasScores = !isOnCells || judged[0].oracle_f1 !== "NA";
  const isByArea = "shared_km2" in judged[0];
  const overview = async () =>
    element(
      "div",
      { class: "wide" },
      groupTable(columns, judged),
      chartRow(
        isOnCells
          ? f1Histogram(judged)
          : columns
              .filter(({ key }) => key === "auroc" || key === "f1")
              .map(({ key, title }) =>
                histogram(`${title} of the species`, numbersOf(judged, key), { title }),
              ),
        curveCharts([hasScores ? await meanCurve(0, judged) : null], { isOnCells }),
      ),
    );
  return {
    title: "Evaluation",
    summary: `Mean ${lead.title} ${lead.format(meanOf(judged, lead.key))} over ${asCount(judged.length)} species, against ${truth}`,
    sections: {
      Overview: overview,
      Species: () => speciesBrowser(columns, rows, judgedSpecies(world, columns, isOnCells), judged[0]).node,
      Methods: () =>
        methodsSection(
          run,
          isOnCells
            ? [
                `Ranges were judged with rangekit ${run.version} against ${truth}, ${isByArea ? "by area" : `at H3 resolution ${resolution ?? 5}`}.`,
                isByArea ? AREA_METRICS : CELL_METRICS,
                hasScores && ORACLE_METRICS,
              ]
            : [
                `Predictions were judged with rangekit ${run.version} against the presences and absences of ${truth}.`,
                SITE_METRICS,
              ],
        ),
    },
  };
}
