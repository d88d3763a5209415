// The methods of a run in words, from its settings. A sentence cites with [key].

const REFERENCES = {
  burgman: [
    "Burgman and Fox 2003",
    "Burgman, M. A. and Fox, J. C. (2003). Bias in species range estimates from minimum convex polygons: implications for conservation and options for improved planning. Animal Conservation 6, 19–28.",
  ],
  cole: [
    "Cole et al. 2023",
    "Cole, E., Van Horn, G., Lange, C., Shepard, A., Leary, P., Perona, P., Loarie, S. and Mac Aodha, O. (2023). Spatial implicit neural representations for global-scale species mapping. International Conference on Machine Learning, PMLR 202, 6320–6342.",
  ],
  dorm: [
    "Dorm et al. 2024",
    "Dorm, F., Lange, C., Loarie, S. and Mac Aodha, O. (2024). Generating binary species range maps. Computer Vision for Ecology Workshop at ECCV.",
  ],
  johnson: [
    "Johnson et al. 2012",
    "Johnson, Chawla and Hellmann (2012). Species distribution modeling and prediction: a class imbalance problem. Conference on Intelligent Data Understanding.",
  ],
  phillips: [
    "Phillips et al. 2006, 2017",
    "Phillips, S. J., Anderson, R. P. and Schapire, R. E. (2006). Maximum entropy modeling of species geographic distributions. Ecological Modelling 190, 231–259.",
    "Phillips, S. J., Anderson, R. P., Dudík, M., Schapire, R. E. and Blair, M. E. (2017). Opening the black box: an open-source release of Maxent. Ecography 40, 887–893.",
  ],
};

const isOn = (value) => value === "true";

const LOSSES = {
  full: (s) =>
    `every other species at a record’s place, and every species at a random place, were taken as absent, and the record had a weight of ${s["positive-weight"]}`,
  ssdl: () => "a record’s species was taken as absent at a random place",
  slds: () => "one other species was taken as absent at a record’s place",
};

const FEATURES = { l: "linear", q: "quadratic", p: "product", h: "hinge", t: "threshold" };

function maxentFeatures({ features, regularisation, tune }) {
  if (isOn(tune)) return "features and regularisation chosen for each species by spatial cross-validation";
  const letters = features.toLowerCase().replace(/^auto:?/, "") || "lqph";
  const chosen = /^auto/i.test(features) ? " as the number of presences allowed" : "";
  return `${listed([...letters].map((letter) => FEATURES[letter]).filter(Boolean))} features${chosen}, and a regularisation multiplier of ${regularisation}`;
}

const pruned = (s) => (isOn(s.prune) ? "a pruned" : "an unpruned");
const forest = (s, usual) => `a random forest of ${asCount(s.trees ?? usual)} trees`;

// Each is what a species was modelled by.
const PER_SPECIES_MODELS = {
  ensemble: () =>
    "an ensemble: the mean of Maxent [phillips] and a balanced random forest or, where the records of species surveyed alike allowed a correction for sampling bias, a weighted mean of Maxent, balanced forests and a neural network that the species share, fitted mostly against those species’ sites",
  maxent: (s) =>
    `Maxent [phillips], as reimplemented in rangekit, with ${maxentFeatures(s)}; scores are on the ${s["output-format"]} scale`,
  hddt: (s) =>
    `${s.bagging > 1 ? `the mean of ${s.bagging} bagged Hellinger distance decision trees` : "a Hellinger distance decision tree"} [johnson], with Laplace-smoothed leaves`,
  c45: (s) => `${pruned(s)} C4.5 decision tree, with Laplace-smoothed leaves`,
  cart: (s) => `${pruned(s)} CART decision tree, with Laplace-smoothed leaves`,
  forest: (s) => forest(s, 100),
  "forest-smote": (s) =>
    `${forest(s, 100)}, after SMOTE had added ${s["smote-amount"]}% synthetic presences from ${s["smote-neighbours"]} neighbours`,
  "forest-balanced": (s) => `${forest(s, 1000)}, each grown on equally many presences and negatives`,
  logistic: (s) => `logistic regression on standardised predictors, with a ridge penalty of ${s.ridge}`,
  bayes: () => "a naive Bayes classifier, Gaussian for numeric predictors",
};

function describeNegatives(s) {
  const most = asCount(s["background-size"]),
    region = s.region
      ? `the polygons of ${s.region}`
      : `the area within ${s["region-km"] ? `${s["region-km"]} km of the species’ records` : "200 to 1,000 km of the species’ records, by their spread"}`;
  const negatives = s.absences
    ? `the absences in ${s.absences}`
    : ({
        random: `up to ${most} random places in the study region${s.bias ? `, drawn in proportion to ${s.bias}` : ""}`,
        "target-group": `up to ${most} sites of the species’ target group`,
        all: "all raster cells of the study region without a record of the species",
      }[s.background ?? "random"] ?? `the background sites in ${s.background}`);
  return `Presences were set against ${negatives}.${s.layers ? ` The study region, to which ranges were confined, was ${region}.` : ""}`;
}

function describeSinr(s) {
  const inputs =
    !s.layers || s.inputs === "coordinates"
      ? "coordinates"
      : s.inputs === "layers"
        ? "the environmental layers"
        : "coordinates and the environmental layers";
  return (
    `All species were modelled together by ${s.networks > 1 ? `the mean of ${s.networks} SINR networks` : "a SINR network"} [cole] of ` +
    `${counted(+s.blocks, "residual block")} of ${s.width} units, from ${inputs}. Training took at most ${asCount(s["record-cap"])} records of a species, ` +
    `for ${counted(+s.epochs, "epoch")} in batches of ${asCount(s["batch-size"])}, by Adam from a rate of ${s["learning-rate"]}; ${LOSSES[s.loss](s)}.`
  );
}

// A model that is not named here gets a plain sentence.
function describeModel(name, s) {
  if (name in PER_SPECIES_MODELS) return `Each species was modelled by ${PER_SPECIES_MODELS[name](s)}.`;
  const centres = "the centres of the H3 cells that held its records";
  return (
    {
      auto: () =>
        "Records were binned to H3 cells and merged into sites. Places were scored by rangekit’s default model, a small neural network " +
        "calibrated beforehand on expert range maps of land vertebrates, from their position among the species’ sites, the recording effort for all species" +
        `${s.layers ? ", the land round them, and ridge logistic models of the species’ niche" : " and the land round them"}. ` +
        "A species in four cells or fewer was scored by distance from them alone.",
      sinr: () => describeSinr(s),
      hull: () =>
        `Each species scored 1 inside ${s.alpha ? `the alpha hull [burgman], with α = ${s.alpha},` : "the convex hull"} of ${centres}, built on the sphere, and its scores fell quickly with distance from those centres elsewhere.`,
      buffer: () =>
        `Each species’ scores fell with distance from ${centres}, from 1 through 0.5 at ` +
        `${s["buffer-km"] ? `${s["buffer-km"]} km` : "1.5 times the distance within which 90% of those cells had a neighbour (at most 500 km)"}.`,
    }[name]?.() ?? `Species were modelled by rangekit’s model ${name}.`
  );
}

const sampledCells = (s) => `up to ${asCount(s["sample-cells"])} random cells`;
const learned = (classifier) =>
  `predicted in 20 bins by ${classifier} that was taught the best thresholds of 75% of the species with expert maps [dorm]`;

// Each is what a species' threshold was.
const RULES = {
  calibrated: () =>
    "0.5, lowered within limits where that would have left out over 18% of its records or of their cells; its core is where the score reached 0.9, and its possible range where the odds reached a fifth of the threshold’s",
  fixed: (s) => `fixed at ${s.value}`,
  lpt: () => "the lowest score among its presence cells (LPT)",
  "lpt-r": (s) => `percentile ${s.percentile} of the scores of its presence cells, by the rule LPT-R [dorm]`,
  p10: () => "the tenth percentile of the scores of its presence cells, as in Maxent",
  mean: (s) => `its mean score over ${sampledCells(s)}`,
  "max-sss": (s) =>
    `that of the greatest sum of sensitivity and specificity, for its presence cells against ${sampledCells(s)}`,
  "equal-ss": (s) =>
    `that at which sensitivity and specificity were nearest equal, for its presence cells against ${sampledCells(s)}`,
  random: (s) =>
    `that of the best F1 for its presence cells against pseudo-absences drawn at random from the other cells${s["absence-cells"] === "recorded" ? " with records" : ""}, ` +
    `${s["absence-count"] ? `${asCount(s["absence-count"])} in all` : `${s["absence-ratio"]} for each presence cell`} [dorm]`,
  target: () =>
    "that of the best F1 for its presence cells against target-group pseudo-absences: cells without it that held many records of other species [dorm]",
  "single-best": () =>
    "the same for all species: that of the best mean F1 against the expert maps, among 20 evenly spaced values [dorm]",
  oracle: () => "that of the best F1 against its own expert map, which is an upper bound [dorm]",
  subsample: (s) =>
    `that of the best F1 against a random ${s["truth-percent"]}% of the cells of its expert map [dorm]`,
  "learned-forest": () => learned("a random forest"),
  "learned-mlp": () => learned("a neural network"),
};

const ruleInWords = (name, s) => RULES[name]?.(s) ?? `chosen by the rule ${name}`;

function describeMask(s, isClipped = false) {
  const where = {
    auto: "land, the sea or fresh water, for species whose records placed them only there",
    land: "land",
    sea: "the sea",
    lake: "lakes",
    freshwater: "lakes and large rivers",
    none: null,
  }[s.mask.toLowerCase()];
  return [
    where !== null &&
      `Ranges were limited to ${where ?? `the polygons of ${s.mask}`}${isClipped ? "" : ", though no cell with a record was removed by this"}.`,
    s.region && `Nothing was mapped outside the polygons of ${s.region}.`,
  ];
}

const withCitations = (text) =>
  text.replace(/\[([a-z]+)\]/g, (whole, key) =>
    Object.hasOwn(REFERENCES, key) ? `(${REFERENCES[key][0]})` : whole,
  );

// The section with a paragraph of the sentences, which may be false, their references and the settings.
function methodsSection(run, sentences, ...more) {
  const source = sentences.flat().filter(Boolean).join(" "),
    paragraph = element("p", { class: "methods" }, withCitations(source));
  const references = Object.entries(REFERENCES).flatMap(([key, [, ...works]]) =>
    source.includes(`[${key}]`) ? works : [],
  );
  const given = run.given.map((name) => ({
    name: `--${name}`,
    value: [run.settings[name]].flat().join(", "),
  }));
  return element(
    "div",
    { class: "prose" },
    heading("Methods"),
    paragraph,
    more,
    references.length > 0 && [
      heading("References"),
      element(
        "ul",
        { class: "references" },
        references.map((work) => element("li", {}, work)),
      ),
    ],
    heading("Settings"),
    given.length > 0 &&
      plainTable(
        [
          { key: "name", title: "Setting" },
          { key: "value", title: "Value" },
        ],
        given,
      ),
    remark(
      `All ${given.length ? "others" : "settings"} were the defaults of rangekit ${run.version}. The seed was ${run.settings.seed}.`,
    ),
    pieceNode("land") &&
      remark(
        "Coastlines are from Natural Earth. Places appear only as H3 cells; this page holds no record’s coordinates.",
      ),
  );
}
