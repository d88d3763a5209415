#include "commands/stages/analysis/compare_rules.h"

#include "commands/command_table.h"
#include "commands/stages/background_inputs.h"
#include "commands/stages/fit_inputs.h"
#include "commands/stages/loaded_model.h"
#include "commands/stages/mask_options.h"
#include "commands/stages/option_validation.h"
#include "commands/stages/reporting.h"
#include "commands/stages/thresholding.h"
#include "io/records/read_records.h"
#include "io/records/sites/read_sites.h"
#include "io/results/evaluation/rule_comparison_tables.h"
#include "report/html/evaluation_payloads.h"

#include <stdcountof.h>

static const char *const OUTPUT_NAMES[] = {RK_RULE_TABLE_NAMES, RK_REPORT_FILE_NAME};
constexpr size_t REPORT_INDEX = RK_RULE_TABLE_COUNT;

/* A "configuration" is one --fitted model, one kind to fit, or one pair of a loss and inputs for a network.
 */
typedef struct {
    const rk_settings *settings;
    rk_string_list model_names, losses, input_kinds; /* empty with --fitted */
    const rk_model_kind *kinds[RK_MAX_COMPARED_MODELS];
    bool needs_background; /* some kind does */
    size_t configuration_count;
    rk_range_plan plan;
    rk_truth *truth;
    rk_string_list groups; /* by species of the truth, or empty */
    rk_fit_inputs inputs;
    rk_staging *staging;
    rk_rule_tables tables;
    rk_string_buffer *text;
    rk_page *page;       /* nullptr with --no-report */
    json_t *report_fits; /* an element for each configuration that the page has so far */
} compare_run;

static void compare_run_free(compare_run *run) {
    json_decref(run->report_fits);
    rk_page_free(run->page);
    rk_rule_tables_free(&run->tables);
    rk_staging_free(run->staging);
    rk_fit_inputs_free(&run->inputs);
    rk_string_list_free(&run->groups);
    rk_truth_free(run->truth);
    rk_range_plan_free(&run->plan);
    rk_string_list_free(&run->input_kinds);
    rk_string_list_free(&run->losses);
    rk_string_list_free(&run->model_names);
}

static rk_status parse_rules(rk_context *ctx, const rk_settings *settings, const rk_model_kind *kind,
                             rk_rule_comparison *out) {
    RK_TRY(rk_rule_comparison_init(ctx, &settings->rule_comparison, &settings->rule, kind, out));
    return rk_validate_rule_options(ctx, settings, out->rules, out->rule_names.count);
}

/* Fills `values` with the items of `list`, each a value of the network option `id`; or, if `list` is nullptr
 * or empty, with the option's own value. */
static rk_status list_option_values(rk_context *ctx, const rk_settings *settings, rk_option_id id,
                                    const char *list, rk_string_list *values) {
    rk_network_options network = settings->network;
    if (list && settings->is_given[id])
        return rk_fail(ctx, RK_ERROR_USAGE, "the list '%s' replaces --%s; omit one of them", list,
                       RK_OPTIONS[id].name);
    RK_TRY(rk_string_list_split(ctx, values, list ? list : ""));
    for (size_t i = 0; i < values->count; i++) {
        RK_TRY(rk_option_parse(ctx, &RK_OPTIONS[id], values->items[i], &network));
        if (network.inputs >= RK_INPUTS_LAYERS && settings->layers.paths.count == 0)
            return rk_fail(ctx, RK_ERROR_USAGE, "inputs that include layers need --layers");
    }
    return values->count ? RK_OK : rk_option_format(ctx, &RK_OPTIONS[id], &network, values);
}

/* Resolves and validates every configuration now, so that a usage error does not follow a long fit. */
static rk_status resolve_configurations(rk_context *ctx, compare_run *run) {
    const rk_settings *settings = run->settings;
    RK_TRY(rk_string_list_split(ctx, &run->model_names,
                                settings->is_given[RK_OPT_MODELS] ? settings->command.models : "sinr"));
    RK_TRY(rk_resolve_compared_models(ctx, settings, &run->model_names, run->kinds));
    for (size_t i = 0; i < run->model_names.count; i++) {
        RK_AUTO(rk_rule_comparison) comparison = {};
        RK_TRY(parse_rules(ctx, settings, run->kinds[i], &comparison));
        run->needs_background |= rk_model_kind_needs_background(run->kinds[i]);
    }
    if (run->needs_background && settings->layers.paths.count == 0)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "to be evaluated on expert maps, per-species models need --layers");
    RK_TRY(list_option_values(ctx, settings, RK_OPT_LOSS, settings->rule_comparison.losses, &run->losses));
    RK_TRY(list_option_values(ctx, settings, RK_OPT_INPUTS, settings->rule_comparison.input_kinds,
                              &run->input_kinds));
    for (size_t i = 0; i < run->model_names.count; i++)
        run->configuration_count += rk_model_kind_uses_network_options(run->kinds[i])
                                        ? run->losses.count * run->input_kinds.count
                                        : 1;
    return RK_OK;
}

static rk_status validate_options(rk_context *ctx, const rk_settings *settings) {
    const char *model_option = rk_settings_find_given(settings, RK_OPTION_SET(RK_GROUP_FOLDS, RK_OPT_RULE));
    const char *fit_option =
        rk_settings_find_given(settings, RK_OPTION_SET(RK_OPT_MODELS, RK_GROUP_MODEL, RK_GROUP_SINR,
                                                       RK_GROUP_LOGISTIC, RK_GROUP_MAXENT, RK_GROUP_TREES,
                                                       RK_OPT_LOSSES, RK_OPT_INPUT_KINDS, RK_OPT_SEEDS));
    if (!settings->command.truth_path)
        return rk_fail(ctx, RK_ERROR_USAGE, "rules are compared on expert maps; give them with --truth FILE");
    if (model_option)
        return rk_fail(ctx, RK_ERROR_USAGE, "--%s is for comparing models, without --rules", model_option);
    if (fit_option && settings->rule_comparison.model_paths.count)
        return rk_fail(ctx, RK_ERROR_USAGE, "--%s is for fitting, which --fitted replaces", fit_option);
    return RK_OK;
}

/* Restricts `selection` to the `species` that have an expert map. `list_name` describes `species` in notes.
 */
static rk_status match_truth(rk_context *ctx, const compare_run *run, const rk_string_list *species,
                             const char *list_name, rk_species_selection *selection) {
    RK_TRY(rk_check_truth_species(ctx, run->truth, species, list_name));
    return rk_select_species_in_truth(ctx, run->truth, species, selection);
}

static rk_status read_inputs(rk_context *ctx, compare_run *run, rk_files record_files) {
    const rk_settings *settings = run->settings;
    rk_fit_inputs *inputs = &run->inputs;
    RK_TRY(rk_open_truth_option(ctx, settings, &run->truth));
    if (settings->background.groups_path)
        RK_TRY(rk_read_group_names(ctx, settings->background.groups_path, settings->records.encoding,
                                   run->truth->species, &run->groups));
    RK_TRY(run->model_names.count
               ? rk_fit_inputs_read(ctx, settings, run->needs_background, record_files, nullptr, inputs)
               : rk_records_read(ctx, &settings->records, record_files, nullptr, &inputs->records,
                                 &inputs->cleaning_summary));
    RK_TRY(rk_note_cleaning_summary(ctx, &inputs->cleaning_summary));
    if (run->model_names.count)
        RK_TRY(match_truth(ctx, run, &inputs->records.species, "the usable records", &inputs->selection));
    inputs->request.selected_count = inputs->selection.count;
    return RK_OK;
}

/* Evaluates the first seed of a configuration, and adds its curves and maps to the report. */
static rk_status evaluate_and_report(rk_context *ctx, const compare_run *run, rk_threshold_request request,
                                     rk_rule_comparison *comparison) {
    size_t rule_count = comparison->rule_names.count;
    RK_AUTO(rk_species_payloads) payloads = {};
    RK_AUTO(rk_expert_evaluation) details = {};
    RK_TRY(rk_species_payloads_init(ctx, &request.model->species, request.species, request.species_count,
                                    request.species_count * run->configuration_count, &payloads));
    request.observer =
        &(rk_rule_observer){rk_species_payloads_observe_rule, &payloads, run->truth->resolution};
    RK_TRY(rk_rule_comparison_evaluate(ctx, comparison, &request, &run->groups, 0, &details));
    for (size_t i = 0; i < payloads.count; i++)
        RK_TRY(rk_payload_add_curve(ctx, &payloads.items[i].payload, &details.species[i].curve));
    RK_TRY(rk_species_payloads_add_ranges(ctx, &payloads, request.model, run->plan, comparison->rules,
                                          rule_count, run->truth));
    RK_TRY(rk_species_payloads_write(ctx, &payloads, json_array_size(run->report_fits), run->page));
    json_t *fit = json_pack("{s:I, s:I}", "rules", (json_int_t)rule_count, "species",
                            (json_int_t)request.species_count);
    return json_array_append_new(run->report_fits, fit) == 0
               ? RK_OK
               : rk_fail(ctx, RK_ERROR_MEMORY, "out of memory for the report");
}

static rk_status evaluate_seed(rk_context *ctx, const compare_run *run, const rk_model *model,
                               const rk_species_selection *selection, size_t seed_index,
                               rk_rule_comparison *comparison) {
    rk_threshold_request request = {.model = model,
                                    .species = selection->indexes,
                                    .species_count = selection->count,
                                    .records = &run->inputs.records,
                                    .resolution = run->settings->command.resolution,
                                    .seed = run->settings->run.seed + seed_index,
                                    .background_config = &run->inputs.background,
                                    .truth = run->truth,
                                    .mask = &run->plan.mask};
    RK_AUTO(rk_expert_evaluation) details = {};
    return seed_index == 0 && run->page
               ? evaluate_and_report(ctx, run, request, comparison)
               : rk_rule_comparison_evaluate(ctx, comparison, &request, &run->groups, seed_index, &details);
}

static rk_status write_results(rk_context *ctx, compare_run *run, const rk_rule_comparison *comparison,
                               rk_fit_labels labels) {
    RK_TRY(rk_rule_tables_add(ctx, &run->tables, comparison, labels, run->settings->run.seed));
    return rk_format_rule_comparison(ctx, comparison, labels, run->text);
}

/* Returns the fewest trailing components of `path` that distinguish it from the other `paths`. Reports embed
 * the tables and are shared, so a label should reveal no more directories than that. */
static const char *find_unique_suffix(const char *path, const rk_string_list *paths) {
    size_t length = strlen(path), max_common_length = length && path[length - 1] == '/';
    for (size_t i = 0; i < paths->count; i++) {
        size_t other_length = strlen(paths->items[i]), common_length = 0;
        while (common_length < RK_MIN(length, other_length) &&
               path[length - 1 - common_length] == paths->items[i][other_length - 1 - common_length])
            common_length++;
        if (common_length != length || common_length != other_length)
            max_common_length = RK_MAX(max_common_length, common_length);
    }
    const char *suffix = path + length - RK_MIN(max_common_length + 1, length);
    while (suffix > path && suffix[-1] != '/')
        suffix--;
    return suffix;
}

static rk_status evaluate_model_file(rk_context *ctx, compare_run *run, const char *path) {
    RK_AUTO(rk_loaded_model) loaded = {};
    RK_AUTO(rk_rule_comparison) comparison = {};
    RK_TRY(rk_loaded_model_open(ctx, run->settings, path, &loaded));
    RK_TRY(parse_rules(ctx, run->settings, loaded.model.kind, &comparison));
    RK_TRY(match_truth(ctx, run, &loaded.model.species, "the model", &loaded.selection));
    if (rk_model_kind_needs_background(loaded.model.kind) && !run->inputs.background.options)
        RK_TRY(rk_background_config_open(ctx, run->settings, loaded.layers, &run->inputs.records.species,
                                         &run->inputs.background));
    RK_TRY(evaluate_seed(ctx, run, &loaded.model, &loaded.selection, 0, &comparison));
    return write_results(
        ctx, run, &comparison,
        (rk_fit_labels){.model = find_unique_suffix(path, &run->settings->rule_comparison.model_paths)});
}

static rk_status fit_and_evaluate(rk_context *ctx, compare_run *run, rk_fit_request request,
                                  rk_fit_labels labels) {
    RK_AUTO(rk_rule_comparison) comparison = {};
    RK_TRY(parse_rules(ctx, run->settings, request.kind, &comparison));
    for (size_t seed_index = 0; seed_index < comparison.seed_count; seed_index++) {
        RK_AUTO(rk_model) model = {};
        RK_AUTO(rk_species_selection) all_species = {};
        /* The networks of an ensemble use consecutive seeds, which different fits must not share. */
        request.seed = run->settings->run.seed + seed_index * request.network->network_count;
        RK_TRY(rk_model_fit(ctx, &request, &model));
        if (model.fit_warning && seed_index == 0)
            rk_emit_note(ctx, "Warning: the model is %s.", model.fit_warning);
        RK_TRY(rk_select_all_species(ctx, model.species.count, &all_species));
        RK_TRY(evaluate_seed(ctx, run, &model, &all_species, seed_index, &comparison));
    }
    return write_results(ctx, run, &comparison, labels);
}

/* Evaluates every configuration of `kind`. */
static rk_status evaluate_kind(rk_context *ctx, compare_run *run, const rk_model_kind *kind) {
    rk_fit_labels labels = {.model = rk_model_kind_get_name(kind)};
    rk_fit_request request = run->inputs.request;
    request.kind = kind;
    request.layers = rk_model_kind_accepts_layers(kind) ? request.layers : nullptr;
    if (!rk_model_kind_uses_network_options(kind))
        return fit_and_evaluate(ctx, run, request, labels);
    rk_network_options network = run->settings->network;
    request.network = &network;
    for (size_t i = 0; i < run->losses.count * run->input_kinds.count; i++) {
        labels.loss = run->losses.items[i / run->input_kinds.count];
        labels.inputs = run->input_kinds.items[i % run->input_kinds.count];
        RK_TRY(rk_option_parse(ctx, &RK_OPTIONS[RK_OPT_LOSS], labels.loss, &network));
        RK_TRY(rk_option_parse(ctx, &RK_OPTIONS[RK_OPT_INPUTS], labels.inputs, &network));
        request.layers = network.inputs == RK_INPUTS_COORDINATES ? nullptr : run->inputs.layers;
        if (network.inputs == RK_INPUTS_AUTO)
            labels.inputs = request.layers ? "both" : "coordinates";
        RK_TRY(fit_and_evaluate(ctx, run, request, labels));
    }
    return RK_OK;
}

/* The page embeds the tables, so they must be finished first. */
static rk_status finish_report(rk_context *ctx, const compare_run *run) {
    for (size_t i = 0; i < RK_RULE_TABLE_COUNT; i++)
        RK_TRY(rk_page_add_file(ctx, run->page, OUTPUT_NAMES[i], rk_staging_get_path(run->staging, i)));
    RK_TRY(rk_page_add_basemap(ctx, run->page));
    return rk_report_finish(ctx, run->page, "compare rules", run->settings,
                            rk_command_get_recorded_options(RK_COMMAND_COMPARE),
                            json_pack("{s:O}", "fits", run->report_fits));
}

rk_status rk_compare_rules(rk_context *ctx, const rk_settings *settings, rk_files record_files,
                           const char *output_directory, rk_string_buffer *text) {
    const rk_string_list *model_paths = &settings->rule_comparison.model_paths;
    RK_AUTO(compare_run) run = {.settings = settings,
                                .configuration_count = model_paths->count,
                                .text = text,
                                .report_fits = json_array()};
    RK_TRY(validate_options(ctx, settings));
    if (model_paths->count == 0)
        RK_TRY(resolve_configurations(ctx, &run));
    RK_TRY(rk_range_plan_open(ctx, settings, &run.plan));
    RK_TRY(rk_staging_open_directory(ctx, output_directory, OUTPUT_NAMES, countof(OUTPUT_NAMES),
                                     settings->run.force, &run.staging));
    RK_TRY(rk_rule_tables_open(ctx, run.staging, &run.tables));
    if (!settings->command.no_report)
        RK_TRY(rk_page_open(ctx, rk_staging_get_path(run.staging, REPORT_INDEX), &run.page));
    RK_TRY(read_inputs(ctx, &run, record_files));
    for (size_t i = 0; i < model_paths->count; i++)
        RK_TRY(evaluate_model_file(ctx, &run, model_paths->items[i]));
    for (size_t i = 0; i < run.model_names.count; i++)
        RK_TRY(evaluate_kind(ctx, &run, run.kinds[i]));
    RK_TRY(rk_rule_tables_finish(ctx, &run.tables));
    if (run.page)
        RK_TRY(finish_report(ctx, &run));
    return rk_staging_commit(ctx, run.staging);
}
