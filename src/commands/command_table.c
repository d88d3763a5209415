#include "commands/command_table.h"

#define ABOUT_RECORDS                                                                                        \
    "RECORDS are tables with a species, a longitude and a latitude in each row, or unmodified downloads "    \
    "from GBIF, iNaturalist, eBird or OBIS. - is standard input."

/* The options listed in the page of --report. */
#define TABLE_REPORT_OPTIONS                                                                                 \
    RK_OPTION_SET(RK_GROUP_TRUTH, RK_GROUP_THRESHOLD_TABLE, RK_GROUP_PRIOR, RK_GROUP_SPECIES,                \
                  RK_GROUP_LAYERS, RK_GROUP_MASK, RK_GROUP_REGION, RK_GROUP_RESOLUTION)

static const struct {
    rk_command_description description;
    rk_option_set accepted_options, recorded_options;
} COMMANDS[RK_COMMAND_COUNT] = {
    [RK_COMMAND_MAP] =
        {
            .description =
                {
                    .name = "map",
                    .usage = "RECORDS... -o DIR",
                    .summary =
                        "Make range maps in one run: clean records, fit an SDM, binarize its predictions",
                    .details = ABOUT_RECORDS
                    " It fits a species distribution model (SDM) to presence-only records, and thresholds "
                    "the habitat suitability. DIR gets the maps as ranges.gpkg, each species' status and "
                    "area in species.csv, an interactive report.html, and dropped.csv, model.safetensors and "
                    "run.json.",
                    .example = "rangekit map gbif-download.zip --layers worldclim/ -o out/",
                    .min_operand_count = 1,
                    .max_operand_count = SIZE_MAX,
                    .output_path = RK_OUTPUT_PATH_REQUIRED,
                    .is_distributed = true,
                },
            .accepted_options = RK_OPTION_SET(RK_AFFECTS_FIT, RK_GROUP_SPECIES, RK_GROUP_RULE, RK_GROUP_TRUTH,
                                              RK_GROUP_MASK, RK_GROUP_RANGE_GENERATION, RK_GROUP_OUTLINE,
                                              RK_GROUP_EXTRA_OUTPUTS, RK_GROUP_RED_LIST, RK_GROUP_NO_REPORT,
                                              RK_GROUP_CHECKPOINT, RK_GROUP_DEVICE, RK_GROUP_RUN),
            .recorded_options =
                RK_OPTION_SET(RK_AFFECTS_FIT, RK_GROUP_SPECIES, RK_GROUP_RULE, RK_GROUP_TRUTH, RK_GROUP_MASK,
                              RK_GROUP_RANGE_GENERATION, RK_GROUP_OUTLINE, RK_GROUP_EXTRA_OUTPUTS,
                              RK_GROUP_RED_LIST, RK_GROUP_NO_REPORT, RK_GROUP_DEVICE),
        },
    [RK_COMMAND_CLEAN] =
        {
            .description =
                {
                    .name = "clean",
                    .usage = "RECORDS... [-o FILE.csv]",
                    .summary = "Clean, filter and spatially thin occurrence records",
                    .details = ABOUT_RECORDS
                    " The output has the columns species, longitude and latitude, and two more if any record "
                    "is flagged as introduced or obscured. Without -o it writes to standard output.",
                    .example = "rangekit clean gbif-download.zip -o records.csv",
                    .min_operand_count = 1,
                    .max_operand_count = SIZE_MAX,
                    .output_path = RK_OUTPUT_PATH_OPTIONAL,
                },
            .accepted_options =
                RK_OPTION_SET(RK_GROUP_DROPPED, RK_GROUP_RECORDS, RK_GROUP_ENCODING, RK_GROUP_RUN),
        },
    [RK_COMMAND_FIT] =
        {
            .description =
                {
                    .name = "fit",
                    .usage = "RECORDS... -o MODEL",
                    .summary = "Fit a species distribution model (SDM) for every species",
                    .details = ABOUT_RECORDS
                    " MODEL is one .safetensors file, for predict, threshold, ranges and evaluate.",
                    .example = "rangekit fit records.csv --model sinr -o model.safetensors",
                    .min_operand_count = 1,
                    .max_operand_count = SIZE_MAX,
                    .output_path = RK_OUTPUT_PATH_REQUIRED,
                    .is_distributed = true,
                },
            .accepted_options = RK_OPTION_SET(RK_AFFECTS_FIT, RK_GROUP_SPECIES, RK_GROUP_CHECKPOINT,
                                              RK_GROUP_DEVICE, RK_GROUP_RUN),
            .recorded_options = RK_OPTION_SET(RK_AFFECTS_FIT),
        },
    [RK_COMMAND_PREDICT] =
        {
            .description =
                {
                    .name = "predict",
                    .usage = "MODEL (--points FILE [-o FILE.csv] | --layers PATH -o FILE.tif)",
                    .summary = "Predict habitat suitability at a table of points, or on the layers' grid",
                    .details = "Scores range from 0 to 1. A table has a row for each point and a column for "
                               "each species; a raster has a band for each species. A model fitted with "
                               "--layers needs them again.",
                    .example = "rangekit predict model.safetensors --points sites.csv -o scores.csv",
                    .min_operand_count = 1,
                    .max_operand_count = 1,
                    .output_path = RK_OUTPUT_PATH_OPTIONAL,
                },
            .accepted_options =
                RK_OPTION_SET(RK_GROUP_POINTS, RK_GROUP_SPECIES, RK_GROUP_LAYERS, RK_GROUP_EXTRAPOLATION,
                              RK_GROUP_SCORE_RASTERS, RK_GROUP_MAXENT_SCORES, RK_GROUP_MASK, RK_GROUP_REGION,
                              RK_GROUP_RECORDS, RK_GROUP_ENCODING, RK_GROUP_DEVICE, RK_GROUP_RUN),
        },
    [RK_COMMAND_THRESHOLD] =
        {
            .description =
                {
                    .name = "threshold",
                    .usage = "MODEL [RECORDS...] [-o FILE.csv]",
                    .summary = "Select each species' threshold for the binarization of suitability scores",
                    .details = "A location is in the range if its score is at least the threshold. RECORDS "
                               "are usually those that the model was fitted on; --rule fixed and the rules "
                               "that use --truth need none. Without -o it writes to standard output.",
                    .example =
                        "rangekit threshold model.safetensors records.csv --rule lpt-r -o thresholds.csv",
                    .min_operand_count = 1,
                    .max_operand_count = SIZE_MAX,
                    .output_path = RK_OUTPUT_PATH_OPTIONAL,
                    .is_distributed = true,
                },
            .accepted_options =
                RK_OPTION_SET(RK_GROUP_SPECIES, RK_GROUP_LAYERS, RK_GROUP_EXTRAPOLATION,
                              RK_GROUP_SCORE_RASTERS, RK_GROUP_MAXENT_SCORES, RK_GROUP_RULE, RK_GROUP_TRUTH,
                              RK_OPT_BACKGROUND, RK_GROUP_MASK, RK_GROUP_REGION, RK_GROUP_RESOLUTION,
                              RK_GROUP_RECORDS, RK_GROUP_ENCODING, RK_GROUP_DEVICE, RK_GROUP_RUN),
        },
    [RK_COMMAND_RANGES] =
        {
            .description =
                {
                    .name = "ranges",
                    .usage = "MODEL --thresholds FILE -o FILE",
                    .summary = "Write binary range maps as .gpkg, .geojson, .shp, .tif or a .csv of H3 cells",
                    .details = "The extension of FILE selects the format. Polygons are split at the "
                               "antimeridian. A model fitted with --layers needs them again. If MODEL is an "
                               "output directory of map, --thresholds defaults to its species.csv.",
                    .example = "rangekit ranges model.safetensors --thresholds thresholds.csv -o ranges.gpkg",
                    .min_operand_count = 1,
                    .max_operand_count = 1,
                    .output_path = RK_OUTPUT_PATH_REQUIRED,
                    .is_distributed = true,
                },
            .accepted_options =
                RK_OPTION_SET(RK_GROUP_THRESHOLD_TABLE, RK_GROUP_RED_LIST, RK_GROUP_SPECIES, RK_GROUP_LAYERS,
                              RK_GROUP_EXTRAPOLATION, RK_GROUP_SCORE_RASTERS, RK_GROUP_MAXENT_SCORES,
                              RK_GROUP_MASK, RK_GROUP_REGION, RK_GROUP_RESOLUTION, RK_GROUP_RANGE_GENERATION,
                              RK_GROUP_OUTLINE, RK_GROUP_ENCODING, RK_GROUP_DEVICE, RK_GROUP_RUN),
        },
    [RK_COMMAND_RICHNESS] =
        {
            .description =
                {
                    .name = "richness",
                    .usage = "RANGES|MODEL -o FILE",
                    .summary = "Stack range maps into species richness, as a .tif or a .csv of H3 cells",
                    .details =
                        "RANGES are polygons with species names, from rangekit or an expert, or an output "
                        "directory of map. A MODEL needs --thresholds. Cells have resolution 5 unless "
                        "--resolution is given, and a species counts in each cell that its range intersects.",
                    .example = "rangekit richness out/ranges.gpkg -o richness.tif",
                    .min_operand_count = 1,
                    .max_operand_count = 1,
                    .output_path = RK_OUTPUT_PATH_REQUIRED,
                },
            .accepted_options = RK_OPTION_SET(
                RK_GROUP_THRESHOLD_TABLE, RK_GROUP_SPECIES, RK_GROUP_LAYERS, RK_GROUP_EXTRAPOLATION,
                RK_GROUP_SCORE_RASTERS, RK_GROUP_MAXENT_SCORES, RK_GROUP_MASK, RK_GROUP_REGION,
                RK_GROUP_RESOLUTION, RK_GROUP_OUTLINE, RK_GROUP_ENCODING, RK_GROUP_RUN),
        },
    [RK_COMMAND_PLOT] =
        {
            .description =
                {
                    .name = "plot",
                    .usage = "MAPS [RECORDS...] -o FILE|DIR",
                    .summary =
                        "Render range maps for print as .png, .svg or .pdf, on an equal-area projection",
                    .details = "MAPS is an output directory of map, or a file of ranges. The directory "
                               "includes the cells of the records; for a file, name the RECORDS to show. "
                               "--truth adds expert range outlines from a file of polygons. A .pdf gets a "
                               "page for each species, and a DIR a file for each.",
                    .example = "rangekit plot out/ --species \"Puma concolor\" -o puma.pdf",
                    .min_operand_count = 1,
                    .max_operand_count = SIZE_MAX,
                    .output_path = RK_OUTPUT_PATH_REQUIRED,
                },
            .accepted_options = RK_OPTION_SET(RK_GROUP_SPECIES, RK_GROUP_TRUTH, RK_GROUP_FIGURE,
                                              RK_GROUP_RECORDS, RK_GROUP_ENCODING, RK_GROUP_RUN),
        },
    [RK_COMMAND_ASSESS] =
        {
            .description =
                {
                    .name = "assess",
                    .usage = "RECORDS... [-o FILE.csv]",
                    .summary =
                        "Compute EOO and AOO, and compare them with IUCN Red List criterion B thresholds",
                    .details = ABOUT_RECORDS
                    " Extent of occurrence (EOO) is the area of the minimum convex polygon (MCP), and area "
                    "of occupancy (AOO) counts cells of 2 by 2 km. Records flagged as introduced or vagrant "
                    "are excluded. Meeting an area threshold is not sufficient for a category under "
                    "criterion B. Without -o it writes to standard output.",
                    .example = "rangekit assess gbif-download.zip --years 2000- -o assessment.csv",
                    .min_operand_count = 1,
                    .max_operand_count = SIZE_MAX,
                    .output_path = RK_OUTPUT_PATH_OPTIONAL,
                },
            .accepted_options = RK_OPTION_SET(RK_GROUP_SPECIES, RK_GROUP_OUTLIERS, RK_GROUP_DROPPED,
                                              RK_GROUP_RECORDS, RK_GROUP_ENCODING, RK_GROUP_RUN),
        },
    [RK_COMMAND_EVALUATE] =
        {
            .description =
                {
                    .name = "evaluate",
                    .usage = "RANGES|MODEL --truth FILE [-o FILE.csv]",
                    .summary = "Evaluate maps or a model against expert ranges or surveys: F1, AUC, TSS, "
                               "Boyce index",
                    .details =
                        "It prints the means over species, and -o adds a row for each. RANGES are "
                        "polygons, or an output directory of map. Species are matched by name. Polygons are "
                        "compared with polygons by area, unless --resolution is given. Other inputs are "
                        "compared at the centres of H3 cells, of resolution 5 by default. A MODEL also needs "
                        "--thresholds. If --truth is a csv table of presences and "
                        "absences, a MODEL is evaluated on its scores, with or without --thresholds.",
                    .example = "rangekit evaluate out/ranges.gpkg --truth iucn.shp",
                    .min_operand_count = 1,
                    .max_operand_count = 1,
                    .output_path = RK_OUTPUT_PATH_OPTIONAL,
                },
            .accepted_options = RK_OPTION_SET(
                RK_GROUP_TRUTH, RK_GROUP_RANGE_LAYER, RK_OPT_GROUPS, RK_OPT_TAXA, RK_GROUP_THRESHOLD_TABLE,
                RK_GROUP_SPECIES, RK_GROUP_LAYERS, RK_GROUP_EXTRAPOLATION, RK_GROUP_SCORE_RASTERS,
                RK_GROUP_MAXENT_SCORES, RK_GROUP_MASK, RK_GROUP_REGION, RK_GROUP_RESOLUTION, RK_GROUP_RECORDS,
                RK_GROUP_ENCODING, RK_GROUP_REPORT, RK_GROUP_DEVICE, RK_GROUP_RUN),
            .recorded_options = TABLE_REPORT_OPTIONS,
        },
    [RK_COMMAND_LAMBDAS] =
        {
            .description =
                {
                    .name = "lambdas",
                    .usage = "MODEL -o DIR",
                    .summary = "Export a maxent model as Maxent's .lambdas files",
                    .details =
                        "DIR gets NAME.lambdas and NAME_omission.csv for each species, and their gains in "
                        "maxent.csv. Any command accepts such a file, or a directory of them, as its MODEL.",
                    .example = "rangekit lambdas model.safetensors -o lambdas/",
                    .min_operand_count = 1,
                    .max_operand_count = 1,
                    .output_path = RK_OUTPUT_PATH_REQUIRED,
                },
            .accepted_options = RK_OPTION_SET(RK_GROUP_SPECIES, RK_GROUP_ENCODING, RK_GROUP_RUN),
        },
    [RK_COMMAND_COMPARE] =
        {
            .description =
                {
                    .name = "compare",
                    .usage = "RECORDS... [--models A,B] [--rules X,Y] [--truth FILE] -o DIR",
                    .summary =
                        "Compare models or threshold rules, by cross-validation or on independent data",
                    .details = "It prints a table of species by model for each of AUROC (AUC), AUPR and "
                               "CORR. DIR gets such a table for every metric, scores.csv with each result's "
                               "status, and report.html. With --rules it fits sinr, or --models, and prints "
                               "each rule's F1 on the expert maps of --truth.",
                    .example = "rangekit compare records.csv --layers worldclim/ --models maxent,hddt -o "
                               "comparison/",
                    .min_operand_count = 1,
                    .max_operand_count = SIZE_MAX,
                    .output_path = RK_OUTPUT_PATH_REQUIRED,
                },
            .accepted_options =
                RK_OPTION_SET(RK_AFFECTS_FIT, RK_GROUP_MODEL_COMPARISON, RK_GROUP_RULE_COMPARISON,
                              RK_GROUP_TRUTH, RK_GROUP_FOLDS, RK_GROUP_SPECIES, RK_GROUP_RULE, RK_GROUP_MASK,
                              RK_GROUP_NO_REPORT, RK_GROUP_DEVICE, RK_GROUP_RUN),
            .recorded_options =
                RK_OPTION_SET(RK_AFFECTS_FIT, RK_GROUP_MODEL_COMPARISON, RK_GROUP_RULE_COMPARISON,
                              RK_GROUP_TRUTH, RK_GROUP_FOLDS, RK_GROUP_SPECIES, RK_GROUP_RULE, RK_GROUP_MASK),
        },
    [RK_COMMAND_EXPLAIN] =
        {
            .description =
                {
                    .name = "explain",
                    .usage = "[MODEL] RECORDS... -o DIR",
                    .summary = "Variable importance, response curves and jackknife",
                    .details = "It fits a model to the records as fit does, unless a MODEL fitted on them is "
                               "given. DIR gets importance.csv, curves.csv, the correlations between "
                               "covariates in correlations.csv and, with --jackknife, jackknife.csv; "
                               "report.html shows them as charts.",
                    .example = "rangekit explain records.csv --layers worldclim/ --model maxent --jackknife "
                               "-o explained/",
                    .min_operand_count = 1,
                    .max_operand_count = SIZE_MAX,
                    .output_path = RK_OUTPUT_PATH_REQUIRED,
                },
            .accepted_options = RK_OPTION_SET(
                RK_GROUP_EXPLANATION, RK_OPT_FOLD_COUNT, RK_OPT_BLOCK_SIZE, RK_GROUP_SPECIES, RK_GROUP_MODEL,
                RK_GROUP_LAYERS, RK_GROUP_EXTRAPOLATION, RK_GROUP_REGION, RK_GROUP_RECORDS, RK_GROUP_ENCODING,
                RK_GROUP_SINR, RK_GROUP_NO_REPORT, RK_GROUP_RUN, RK_PER_SPECIES_ONLY),
            .recorded_options = RK_OPTION_SET(
                RK_GROUP_EXPLANATION, RK_GROUP_FOLDS, RK_GROUP_SPECIES, RK_GROUP_MODEL, RK_GROUP_LAYERS,
                RK_GROUP_REGION, RK_GROUP_RECORDS, RK_GROUP_ENCODING, RK_GROUP_SINR, RK_PER_SPECIES_ONLY),
        },
    [RK_COMMAND_PROJECT] =
        {
            .description =
                {
                    .name = "project",
                    .usage = "[MODEL] RECORDS... --layers PATH --onto PATH -o DIR",
                    .summary =
                        "Project range gain and loss onto other layers, such as a climate change scenario",
                    .details = "It fits a model to the records as map does, unless a MODEL fitted on them is "
                               "given. DIR gets the areas as change.csv, the maps as change.gpkg and "
                               "change.tif, scores.tif, and mess.tif and dissimilar.tif, which show where "
                               "the model extrapolates. auto and sinr use coordinates as predictors, and so "
                               "understate change: prefer maxent or ensemble.",
                    .example = "rangekit project records.csv --layers now/ --onto 2070/ --model maxent "
                               "--dispersal 200 -o out/",
                    .min_operand_count = 1,
                    .max_operand_count = SIZE_MAX,
                    .output_path = RK_OUTPUT_PATH_REQUIRED,
                },
            .accepted_options = RK_OPTION_SET(RK_AFFECTS_FIT, RK_GROUP_SCENARIO, RK_GROUP_THRESHOLD_TABLE,
                                              RK_GROUP_SPECIES, RK_GROUP_EXTRAPOLATION, RK_GROUP_RULE,
                                              RK_GROUP_MASK, RK_GROUP_RANGE_GENERATION, RK_GROUP_RUN),
            .recorded_options = RK_OPTION_SET(RK_AFFECTS_FIT, RK_GROUP_SPECIES),
        },
    [RK_COMMAND_PRIOR] =
        {
            .description =
                {
                    .name = "prior",
                    .usage = "MODEL PREDICTIONS [-o FILE.csv]",
                    .summary = "Re-rank an image classifier's top k predictions with a geographic prior",
                    .details = "PREDICTIONS is a table of photo, longitude, latitude, species and "
                               "probability, or an .npz whose coordinates --points gives. The prior is the "
                               "model's score or, with --thresholds, its binary range. With a column "
                               "true_species it prints top-1 accuracy.",
                    .example = "rangekit prior model.safetensors predictions.csv -o reranked.csv",
                    .min_operand_count = 2,
                    .max_operand_count = 2,
                    .output_path = RK_OUTPUT_PATH_OPTIONAL,
                },
            .accepted_options = RK_OPTION_SET(
                RK_GROUP_POINTS, RK_GROUP_THRESHOLD_TABLE, RK_GROUP_PRIOR, RK_GROUP_TOP, RK_GROUP_LAYERS,
                RK_GROUP_EXTRAPOLATION, RK_GROUP_SCORE_RASTERS, RK_GROUP_MAXENT_SCORES, RK_GROUP_MASK,
                RK_GROUP_REGION, RK_GROUP_RECORDS, RK_GROUP_ENCODING, RK_GROUP_REPORT, RK_GROUP_RUN),
            .recorded_options = TABLE_REPORT_OPTIONS,
        },
    [RK_COMMAND_CHECKLIST] =
        {
            .description =
                {
                    .name = "checklist",
                    .usage = "MODEL (--at LON,LAT | --area FILE) [-o FILE.csv]",
                    .summary = "List the species predicted to occur at a point or in polygons",
                    .details = "With --thresholds it lists the species whose ranges intersect the location; "
                               "without, all that have a score there, highest first. Without -o it writes to "
                               "standard output.",
                    .example = "rangekit checklist out/model.safetensors --thresholds out/species.csv --area "
                               "reserve.gpkg",
                    .min_operand_count = 1,
                    .max_operand_count = 1,
                    .output_path = RK_OUTPUT_PATH_OPTIONAL,
                },
            .accepted_options = RK_OPTION_SET(
                RK_GROUP_THRESHOLD_TABLE, RK_GROUP_LOCATION, RK_GROUP_TOP, RK_GROUP_SPECIES, RK_GROUP_LAYERS,
                RK_GROUP_EXTRAPOLATION, RK_GROUP_SCORE_RASTERS, RK_GROUP_MAXENT_SCORES, RK_GROUP_MASK,
                RK_GROUP_REGION, RK_GROUP_RESOLUTION, RK_GROUP_ENCODING, RK_GROUP_DEVICE, RK_GROUP_RUN),
        },
    [RK_COMMAND_SIMULATE] =
        {
            .description =
                {
                    .name = "simulate",
                    .usage = "[--species N] [--records N] -o DIR",
                    .summary = "Simulate virtual species, with their occurrence records and true ranges",
                    .details = "DIR gets occurrences.csv and ranges.gpkg, for trying map and evaluate.",
                    .example = "rangekit simulate --species 50 --records 20000 -o simulated/",
                    .output_path = RK_OUTPUT_PATH_REQUIRED,
                },
            .accepted_options = RK_OPTION_SET(RK_GROUP_SIMULATION, RK_GROUP_SPECIES, RK_GROUP_RUN),
        },
    [RK_COMMAND_INFO] =
        {
            .description =
                {
                    .name = "info",
                    .usage = "FILE",
                    .summary = "Summarize a model, or a file of records or ranges",
                    .details = "For records it also counts the rows that would be dropped, by reason.",
                    .example = "rangekit info out/model.safetensors",
                    .min_operand_count = 1,
                    .max_operand_count = 1,
                    .output_path = RK_OUTPUT_PATH_NONE,
                },
            .accepted_options =
                RK_OPTION_SET(RK_GROUP_SCORE_RASTERS, RK_GROUP_RECORDS, RK_GROUP_ENCODING, RK_GROUP_RUN),
        },
};

const rk_command_description *rk_command_describe(rk_command_id command) {
    return &COMMANDS[command].description;
}

bool rk_command_accepts_setting(rk_command_id command, size_t setting_index) {
    return setting_index < RK_OPTION_COUNT &&
           rk_option_set_contains(&COMMANDS[command].accepted_options, (rk_option_id)setting_index);
}

rk_option_set rk_command_get_recorded_options(rk_command_id command) {
    return COMMANDS[command].recorded_options;
}

static rk_status protect_option_inputs(rk_context *ctx, const rk_settings *settings, rk_option_id id) {
    RK_AUTO(rk_string_list) values = {};
    RK_TRY(rk_settings_format(ctx, settings, id, &values));
    for (size_t i = 0; i < values.count; i++)
        if (RK_OPTIONS[id].type == RK_TYPE_INPUT_PATH)
            RK_TRY(rk_protect_input(ctx, values.items[i]));
        else if ((RK_OPTIONS[id].flags & RK_ACCEPTS_LIST_FILE) && *values.items[i] == '@')
            RK_TRY(rk_protect_input(ctx, values.items[i] + 1));
    return RK_OK;
}

rk_status rk_command_begin(rk_context *ctx, rk_command_id command, const rk_settings *settings,
                           const char *path, rk_files files) {
    rk_context_begin(ctx, rk_get_count_or_default(settings->run.thread_count, 0), settings->run.memory_bytes);
    if (path)
        RK_TRY(rk_protect_input(ctx, path));
    for (size_t i = 0; i < files.count; i++)
        RK_TRY(rk_protect_input(ctx, files.paths[i]));
    for (rk_option_id id = 0; id < RK_OPTION_COUNT; id++)
        if (settings->is_given[id] && rk_command_accepts_setting(command, id))
            RK_TRY(protect_option_inputs(ctx, settings, id));
    return RK_OK;
}
