#include "report/html/map_report.h"

#include "base/memory.h"
#include "distributed/communicator.h"
#include "io/json.h"
#include "report/html/generalization.h"
#include "report/html/outline_payload.h"
#include "report/html/run_metadata.h"
#include "report/html/score_sample.h"

#include <stdcountof.h>
#include <stdio.h>

/* More cells would cost scoring time, and the areas estimated from these are already within about 1%. */
constexpr size_t MAX_SAMPLED_CELLS = 700;

static const char *const SET_NAMES[] = {[RK_LEVEL_RANGE] = "range",
                                        [RK_LEVEL_CORE] = "core",
                                        [RK_LEVEL_POSSIBLE] = "possible",
                                        [RK_RANGE_SET_HABITAT] = "habitat"};

/* The three arrays have an item for each task. */
typedef struct {
    const rk_map_report *report;
    const rk_threshold_row *rows;
    const rk_range *ranges;
    const rk_species_payloads *payloads;
} block_job;

static rk_status add_expert_range(rk_context *ctx, const rk_truth *truth, rk_species_payload *item,
                                  size_t byte_budget) {
    RK_AUTO(rk_species_truth) expert = {};
    size_t truth_index = 0;
    if (!truth || !rk_string_list_find(truth->species, item->species, &truth_index))
        return RK_OK;
    RK_TRY(truth->read(ctx, truth, truth_index, &expert));
    return rk_payload_add_areas(ctx, &item->payload, (const char *[]){"expert"}, &expert.present, 1,
                                byte_budget);
}

static rk_status fill_species_payload(rk_context *ctx, void *data, size_t index, size_t) {
    const block_job *job = data;
    const rk_model *model = job->report->model;
    const rk_threshold_row *row = &job->rows[index];
    const rk_cell_set *levels = job->ranges[index].levels;
    rk_species_payload *item = &job->payloads->items[index];
    size_t byte_budget = job->payloads->byte_budget;
    item->species = model->species.items[row->species];
    for (size_t level = 0; level < RK_LEVEL_COUNT; level++) {
        char entry_name[32];
        snprintf(entry_name, sizeof entry_name, "%s figures", SET_NAMES[level]);
        double values[] = {row->levels[level], (double)rk_cell_set_count_cells(&levels[level])};
        RK_TRY(rk_payload_add_doubles(ctx, &item->payload, entry_name, values, countof(values)));
    }
    RK_TRY(rk_payload_add_areas(ctx, &item->payload, SET_NAMES, levels, RK_LEVEL_COUNT, byte_budget / 2));
    RK_TRY(rk_payload_add_footprint(ctx, &item->payload, rk_footprints_get(&model->footprints, row->species),
                                    levels->resolution, byte_budget / 4));
    return add_expert_range(ctx, job->report->truth, item, byte_budget / 4);
}

static rk_status add_to_richness(rk_context *ctx, void *data, size_t index, size_t) {
    const block_job *job = data;
    return rk_richness_map_add_range(ctx, &job->report->richness, &job->ranges[index].levels[RK_LEVEL_RANGE]);
}

rk_status rk_map_report_add_ranges(rk_context *ctx, void *user, size_t first_row, size_t range_count,
                                   const rk_range *ranges) {
    const rk_map_report *report = user;
    if (report->page)
        RK_TRY(rk_parallel_for(ctx, nullptr, range_count, add_to_richness,
                               &(block_job){.report = report, .ranges = ranges}));
    rk_span partition = rk_comm_get_partition(ctx, range_count);
    RK_AUTO(rk_species_payloads) payloads = {};
    block_job job = {.report = report,
                     .rows = report->thresholds.rows + first_row + partition.first,
                     .ranges = ranges + partition.first,
                     .payloads = &payloads};
    RK_TRY(rk_species_payloads_init(ctx, nullptr, nullptr, partition.count, report->thresholds.count,
                                    &payloads));
    RK_TRY(rk_parallel_for(ctx, "Writing the report", partition.count, fill_species_payload, &job));
    RK_TRY(rk_species_payloads_add_scores(ctx, &payloads, report->model, job.rows, job.ranges,
                                          RK_MIN(payloads.byte_budget / 4, MAX_SAMPLED_CELLS)));
    return rk_species_payloads_write(ctx, &payloads, 0, report->page);
}

rk_status rk_map_report_add_outlines(rk_context *ctx, void *user, size_t row, const rk_shape *shapes) {
    const rk_map_report *report = user;
    RK_AUTO(rk_payload) payload = {};
    RK_AUTO_FREE char *name = nullptr;
    RK_TRY(rk_payload_add_outlines(ctx, &payload, SET_NAMES, shapes, RK_RANGE_SET_COUNT,
                                   rk_get_payload_byte_budget(report->thresholds.count) / 2));
    RK_TRY(rk_format_string(ctx, &name, "outlines/%s",
                            report->model->species.items[report->thresholds.rows[row].species]));
    return rk_page_add_data(ctx, report->page, name, payload.chars, payload.length);
}

rk_status rk_map_report_open(rk_context *ctx, const char *path, const rk_range_results *ranges,
                             const rk_truth *truth, rk_map_report *out) {
    int max_resolution = RK_TILE_DEPTH;
    *out = (rk_map_report){.model = ranges->model, .truth = truth, .thresholds = *ranges->thresholds};
    RK_TRY(RK_NEW(out->thresholds.rows, out->thresholds.count));
    for (size_t i = 0; i < out->thresholds.count; i++) {
        rk_threshold_row *row = &out->thresholds.rows[i];
        *row = ranges->thresholds->rows[i];
        rk_fill_missing_levels(row->levels);
        int resolution = rk_model_get_map_resolution(ranges->model, row->species, ranges->plan->resolution);
        max_resolution = RK_MAX(max_resolution, resolution);
    }
    if (!rk_comm_is_root(ctx))
        return RK_OK;
    RK_TRY(rk_richness_map_init(ctx, max_resolution, &out->richness));
    return rk_page_open(ctx, path, &out->page);
}

rk_status rk_map_report_add_overview(rk_context *ctx, const rk_map_report *report,
                                     const char *species_table_path) {
    RK_TRY(rk_page_add_file(ctx, report->page, "species.csv", species_table_path));
    RK_TRY(rk_page_add_basemap(ctx, report->page));
    return rk_richness_map_write(ctx, &report->richness, report->page);
}

json_t *rk_map_report_make_metadata(const rk_map_report *report,
                                    const rk_cleaning_summary *cleaning_summary) {
    return json_pack("{s:s, s:s, s:o, s:o}", "model", rk_model_get_name(report->model), "rule",
                     report->thresholds.rule->name, "predictors",
                     rk_json_from_string_list(&report->model->predictors), "account",
                     rk_cleaning_summary_to_report_json(cleaning_summary));
}

void rk_map_report_free(rk_map_report *report) {
    rk_page_free(report->page);
    rk_richness_map_free(&report->richness);
    rk_thresholds_free(&report->thresholds);
}
