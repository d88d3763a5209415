// The report of `map`.

function accountSection(account, rows) {
  const line = (reason, count, keep) => ({
    reason,
    rows: count,
    share: count / account.read,
    keep: keep ? `--keep ${keep}` : "",
  });
  const dropped = [...account.dropped].sort((a, b) => b.rows - a.rows);
  const columns = [
    { key: "reason", title: "Rows" },
    { key: "rows", title: "Count", format: asCount },
    { key: "share", title: "Share", format: asPercent },
    { key: "keep", title: "To use them" },
  ];
  const statuses = new Map();
  for (const { status } of rows) statuses.set(status, (statuses.get(status) ?? 0) + 1);
  return element(
    "div",
    { class: "prose" },
    heading("Rows of the input"),
    plainTable(columns.slice(0, dropped.some((d) => d.keep) ? 4 : 3), [
      line("Read", account.read),
      line("Used", account.used),
      ...dropped.map((d) => line(`Dropped: ${d.reason}`, d.rows, d.keep)),
    ]),
    remark(
      dropped.length
        ? "dropped.csv gives the file, line and reason of each. A row with several faults is counted under the first."
        : "No row was dropped.",
    ),
    heading("Species by status"),
    plainTable(
      [
        { key: "status", title: "Status" },
        { key: "count", title: "Species", format: asCount },
      ],
      [...statuses]
        .map(([status, count]) => ({ status, count }))
        .sort((a, b) => b.count - a.count)
        .slice(0, 50),
    ),
  );
}

function mapMethods(run, rows) {
  const {
    settings,
    facts: { account, model, rule, predictors },
  } = run;
  const outline = settings.outline?.toLowerCase() ?? "auto",
    isSmooth = outline === "auto" ? model === "auto" : outline === "smooth";
  const resolutions = [...new Set(numbersOf(rows, "resolution"))].sort();
  const names =
    predictors.length <= 25 ? listed(predictors) : `${predictors.slice(0, 25).join(", ")} and others`;
  const reasons = account.dropped.map((d) => `${d.reason}: ${asCount(d.rows)}`).join("; ");
  return methodsSection(
    run,
    [
      `Ranges were mapped with rangekit ${run.version} from ${counted(account.used, "occurrence record")} of ${asCount(account.species)} species` +
        (reasons
          ? `, after ${asCount(account.read - account.used)} of the ${asCount(account.read)} rows had been dropped (${reasons}).`
          : "."),
      describeModel(model, settings),
      predictors.length > 0 &&
        `The environmental ${predictors.length > 1 ? "layers were" : "layer was"} ${names}.`,
      model in PER_SPECIES_MODELS && describeNegatives(settings),
      `A species’ range was the H3 cells of resolution ${resolutions.map((r) => `${r} (about ${cellSize(r)})`).join(" or, for a narrow range, ")} whose score reached its threshold.`,
      `The threshold was ${ruleInWords(rule, settings)}.`,
      model === "auto" && "Patches more than 100 km from any patch with records were removed.",
      describeMask(settings, isSmooth),
      isSmooth && "The cells’ outlines were smoothed, and clipped to the mask.",
      "Areas of ranges are on the WGS 84 ellipsoid.",
    ],
    remark(
      "Cite the records and the layers too. A range outlines where the records say that a species lives; it is not an area of occupancy, and parts without records are missed.",
    ),
  );
}

async function mapReport(run, world) {
  const rows = await readTable("species.csv"),
    { account, model, rule } = run.facts;
  const mapped = rows.filter((row) => row.area_km2 > 0);
  const columns = [
    { key: "records", title: "Records", format: asCount, width: 72 },
    { key: "area_km2", title: "Range km²", format: asArea, width: 102 },
    { key: "eoo_km2", title: "EOO km²", format: asArea, width: 102 },
    { key: "aoo_km2", title: "AOO km²", format: asArea, width: 76 },
    { key: "status", title: "Status", width: 64 },
  ];
  return {
    title: "Range maps",
    summary: `${asCount(mapped.length)} of ${asCount(rows.length)} species mapped from ${counted(account.used, "record")}, by the model ${model} and the rule ${rule}`,
    sections: {
      Species: () => speciesBrowser(columns, rows, speciesMapper(world), mapped[0]).node,
      Richness: () => richnessSection(world),
      Records: () => accountSection(account, rows),
      Methods: () => mapMethods(run, rows),
    },
  };
}
