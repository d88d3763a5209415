// ROC and precision-recall curves, from the counts that src/thresholds/roc_curve.h keeps.

class Curve {
  // `counts` are pairs of hits and false alarms. There is no curve without presences and absences.
  static of(counts) {
    return counts?.at(-1) && counts.at(-2) ? new Curve(counts) : null;
  }

  constructor(counts) {
    [this.presences, this.absences] = counts.slice(-2);
    const stops = Array.from({ length: counts.length / 2 }, (_, i) =>
      this.pointAt(counts[2 * i], counts[2 * i + 1]),
    );
    this.roc = [[0, 0], ...stops.map((stop) => stop.roc)];
    // As in average precision, a gain in recall has the precision at its end. A short stretch of a curve with
    // many presences stands for many such steps.
    const ends = stops.map((stop) => stop.pr);
    this.pr = ends.flatMap(([recall, precision], i) => {
      const before = ends[i - 1]?.[0] ?? 0,
        isThinned = i > 0 && this.presences > 64 && recall - before < 1 / 16;
      return isThinned
        ? [[recall, precision]]
        : [
            [before, precision],
            [recall, precision],
          ];
    });
  }

  pointAt(hits, falseAlarms) {
    const recall = hits / this.presences;
    return { roc: [falseAlarms / this.absences, recall], pr: [recall, hits / (hits + falseAlarms)] };
  }

  // Where the threshold lies, from a row of scores on cells or at sites.
  pointOf(row) {
    if ("shared_cells" in row) return this.pointAt(+row.shared_cells, row.range_cells - row.shared_cells);
    return this.pointAt((1 - row.omission) * this.presences, (1 - row.omission - row.tss) * this.absences);
  }
}

function heightAt(points, at) {
  const i = points.findIndex((point) => point[0] >= at),
    [x0, y0] = points[Math.max(i - 1, 0)],
    [x1, y1] = points.at(i);
  return x1 > x0 ? y0 + ((y1 - y0) * (at - x0)) / (x1 - x0) : y1;
}

// The mean height of the curves of up to 300 of the species, evenly picked; or null.
async function meanCurve(fit, rows) {
  const stride = Math.ceil(rows.length / 300);
  const sheets = await Promise.all(
    rows.filter((_, i) => i % stride === 0).map((row) => readSheet(fit, row.species)),
  );
  const curves = sheets.map((sheet) => Curve.of(sheet.curve)).filter(Boolean);
  const mean = (kind, power) =>
    Array.from({ length: 101 }, (_, i) => {
      const at = (i / 100) ** power;
      return [at, sum(curves.map((curve) => heightAt(curve[kind], at))) / curves.length];
    });
  return curves.length ? { roc: mean("roc", 4), pr: mean("pr", 1), species: curves.length } : null;
}

// Both charts, with a line for each curve that is not null and a dot for each row. Over all the world's cells
// the false alarms that matter are a sliver, so `isOnCells` stretches that end of the axis.
function curveCharts(curves, { rows = [], isOnCells = false } = {}) {
  if (!curves.some(Boolean)) return [];
  const marks =
    (kind, place = (point) => point) =>
    (x, y) => [
      curves.map((curve, i) => curve && lineMark(curve[kind].map(place), x, y, seriesLook(i))),
      curves.map(
        (curve, i) =>
          curve && rows[i] && dotMark(place(curve.pointOf(rows[i])[kind]), x, y, seriesLook(i).stroke),
      ),
    ];
  const stretch = (rate) => (isOnCells ? Math.max(Math.log10(rate), -6) / 6 + 1 : rate);
  const ticks = isOnCells
    ? [1e-6, 1e-4, 0.01, 1].map((rate) => [stretch(rate), rate < 1e-5 ? "≤10⁻⁶" : String(rate)])
    : null;
  const over = curves.find(Boolean).species,
    suffix = over ? `, mean of ${asCount(over)} species` : "";
  const precisions = curves.flatMap((curve, i) =>
    curve ? [...curve.pr, ...(rows[i] ? [curve.pointOf(rows[i]).pr] : [])] : [],
  );
  const high = Math.min(1.15 * Math.max(...precisions.map((point) => point[1] || 0)), 1);
  const falseAlarms = { title: `False positive rate${isOnCells ? " (log scale)" : ""}`, ticks };
  return [
    chart(
      `ROC${suffix}`,
      falseAlarms,
      { title: "True positive rate" },
      marks("roc", ([rate, recall]) => [stretch(rate), recall]),
    ),
    chart(`Precision–recall${suffix}`, { title: "Recall" }, { title: "Precision", high }, marks("pr")),
  ];
}
