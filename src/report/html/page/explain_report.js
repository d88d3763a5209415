// The report of `explain`, from what src/report/explanation_report.c wrote.

const CURVE_LABELS = {
  at_means: "Others at their means",
  averaged: "Averaged over presences",
  alone: "Refitted alone",
};

// A labelled group of bars for each row. `series` are functions from a row to a value; `mark` is a value to rule.
function barChart(title, rows, series, xAxis, mark) {
  const pixels = 17 + 9 * series.length,
    low = xAxis.low ?? 0;
  const draw = (x, y) => [
    rows.map((row, i) => [
      svgElement("text", { x: x(low) + 3, y: y(rows.length - i) + 12 }, row.name),
      series.map((valueOf, k) => {
        const value = valueOf(row),
          box = {
            x: x(low),
            y: y(rows.length - i) + 15 + 9 * k,
            width: Math.max(x(value) - x(low), 1),
            height: 8,
          };
        return (
          Number.isFinite(value) &&
          svgElement(
            "rect",
            { ...box, fill: SERIES_COLOURS[k] },
            svgElement("title", {}, `${row.name}: ${asRounded(value)}`),
          )
        );
      }),
    ]),
    Number.isFinite(mark) &&
      lineMark(
        [
          [mark, 0],
          [mark, rows.length],
        ],
        x,
        y,
        { stroke: SERIES_COLOURS[3], dash: [4, 3] },
      ),
  ];
  return chart(title, xAxis, { title: "", high: rows.length, ticks: [] }, draw, [
    330,
    54 + pixels * rows.length,
  ]);
}

// `refits` has a gain and two AUROCs for the whole model, then without each term, and then with each alone.
function jackknifeChart(refits, terms) {
  const column = [2, 0, 1].find((i) => Number.isFinite(refits[i])),
    at = (refit) => refits[3 * refit + column];
  const values = refits.filter((value, i) => i % 3 === column && Number.isFinite(value));
  const xAxis = { title: ["Regularised training gain", "Training AUROC", "Held-out AUROC"][column], high: 1 };
  Object.assign(
    xAxis,
    column ? { low: Math.min(0.5, ...values) } : { high: 1.05 * Math.max(...values, 0.01) },
  );
  const figure = barChart(
    "Jackknife",
    terms,
    [(term) => at(1 + terms.length + term.index), (term) => at(1 + term.index)],
    xAxis,
    at(0),
  );
  const keys = [
    { label: "Alone", fill: SERIES_COLOURS[0] },
    { label: "Without", fill: SERIES_COLOURS[1] },
    { label: "All", stroke: SERIES_COLOURS[3], dash: [4, 3] },
  ];
  return fill(figure, {}, [legend(keys.map((key) => ({ ...key, isKey: true })))]);
}

function responseChart(sheet, term, kinds, highest) {
  const values = sheet[`values ${term.index}`],
    areClasses = term.holdsClasses || values.length === 1;
  const every = Math.ceil(values.length / 14),
    ticks = Array.from(values, (value, i) => [i, String(value)]).filter((_, i) => i % every === 0);
  const xAxis = areClasses
    ? { title: "Class", low: -0.5, high: values.length - 0.5, ticks }
    : { title: "Value", low: values[0], high: values.at(-1) };
  const marks = (x, y) =>
    kinds.map((kind, k) => {
      const scores = Array.from(sheet[`${kind} ${term.index}`] ?? []),
        width = 0.8 / kinds.length;
      if (!areClasses)
        return (
          scores.length > 0 &&
          lineMark(
            scores.map((score, i) => [values[i], score]),
            x,
            y,
            seriesLook(k),
          )
        );
      return scores.map((score, i) =>
        svgElement("rect", {
          x: x(i - 0.4 + k * width),
          width: x(width) - x(0),
          y: y(score),
          height: y(0) - y(score),
          fill: SERIES_COLOURS[k],
        }),
      );
    });
  return chart(term.name, xAxis, { title: "Score", high: highest }, marks, [330, 210]);
}

function correlationTable(pairs, terms) {
  const rows = Array.from({ length: pairs.length / 3 }, (_, i) => {
    const both = [terms[pairs[3 * i]], terms[pairs[3 * i + 1]]],
      classes = both.filter((term) => term.holdsClasses).length;
    return {
      first: both[0].name,
      second: both[1].name,
      measure: ["Pearson’s r", "Correlation ratio", "Cramér’s V"][classes],
      value: pairs[3 * i + 2],
    };
  });
  const columns = [
    { key: "first", title: "Predictor" },
    { key: "second", title: "Other" },
    { key: "measure", title: "Measure" },
    { key: "value", title: "Value", format: decimals(2) },
  ];
  return rows.length > 0 && [heading("The most correlated predictors"), plainTable(columns, rows)];
}

async function explanationOf(species, terms) {
  const sheet = await readSheet(0, species),
    importance = (term) => sheet.importance[term.index];
  const ranked = terms.toSorted((a, b) => importance(b) - importance(a)),
    predictors = ranked.filter((term) => !term.isPlace);
  const scoresOf = (kind) => predictors.flatMap((term) => Array.from(sheet[`${kind} ${term.index}`] ?? []));
  const kinds = Object.keys(CURVE_LABELS).filter((kind) => scoresOf(kind).length);
  const best = kinds.flatMap(scoresOf).reduce((most, score) => Math.max(most, score), 0),
    highest = best > 0.5 || best === 0 ? 1 : 1.05 * best;
  return [
    terms.some((term) => term.isPlace) &&
      warning(
        "This model uses place, and layers only adjust it. These figures describe that adjustment, not a niche.",
      ),
    chartRow(
      barChart("Permutation importance", ranked, [importance], {
        title: "Share of the drop in AUROC, %",
        high: 1.05 * Math.max(...sheet.importance, 1),
      }),
      sheet.refits && jackknifeChart(sheet.refits, ranked),
    ),
    heading("Response curves"),
    seriesLegend(kinds.map((kind) => CURVE_LABELS[kind])),
    chartRow(predictors.map((term) => responseChart(sheet, term, kinds, highest))),
    correlationTable(sheet.pairs, terms),
  ];
}

function explainReport(run) {
  const { model, species, explained, isFitted, folds } = run.facts,
    s = run.settings;
  const terms = run.facts.terms.map((term, index) => ({ ...term, index }));
  const columns = [
    { key: "presences", title: "Presences", format: asCount },
    { key: "auroc", title: "AUROC", format: asScore, width: 70 },
    { key: "leading", title: "Leading predictor" },
  ];
  const shown =
    species.length < explained
      ? `. This page shows the first ${asCount(species.length)}; the tables hold all`
      : "";
  return {
    title: "Predictors",
    summary: `Model ${model}, for ${asCount(explained)} species${shown}`,
    sections: {
      Species: () => speciesBrowser(columns, species, (row) => explanationOf(row.species, terms)).node,
      Methods: () =>
        methodsSection(run, [
          isFitted && describeModel(model, s),
          `With rangekit ${run.version}, a predictor’s importance was the mean drop in training AUROC over ${counted(+s.shuffles, "shuffle")} of its values`,
          "among the presences and negatives, as a share of all such drops. Response curves vary one predictor across its range at those sites.",
          isOn(s.jackknife) &&
            `The model was refitted without each predictor and with each alone${folds ? `, and judged on ${folds} held-out spatial folds` : ""}.`,
        ]),
    },
  };
}
