#include "report/html/evaluation_payloads.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "ranges/range_generation.h"
#include "report/html/generalization.h"

#include <stdcountof.h>
#include <stdio.h>

/* The assumed memory use of one range, and the limit on the species whose ranges are held at once. */
constexpr size_t BYTES_PER_RANGE = 128 << 10;
constexpr size_t MAX_BATCH_SPECIES = 4096;
constexpr size_t THRESHOLDS_PER_PASS = 32;
/* The limits on a rule's presences, and on its absences, in one payload. */
constexpr size_t MAX_RULE_CELLS = 1500;
constexpr size_t BUDGET_BYTES_PER_RULE_CELL = 48;

typedef struct {
    char chars[48];
} entry_name;

static entry_name make_entry_name(const char *prefix, size_t set_index) {
    entry_name name;
    snprintf(name.chars, sizeof name.chars, "%s %zu", prefix, set_index);
    return name;
}

rk_status rk_payload_add_curve(rk_context *ctx, rk_payload *payload, const rk_roc_curve *curve) {
    uint32_t values[2 * RK_MAX_ROC_POINTS];
    for (size_t i = 0; i < curve->count; i++) {
        values[2 * i] = curve->points[i].true_positives;
        values[2 * i + 1] = curve->points[i].false_positives;
    }
    return curve->count ? rk_payload_add_integers(ctx, payload, "curve", values, 2 * curve->count) : RK_OK;
}

rk_confusion_cells rk_confusion_cells_make(int resolution) {
    rk_cell_set empty = {.resolution = resolution};
    return (rk_confusion_cells){{{empty, empty}, {empty, empty}}};
}

void rk_confusion_cells_free(rk_confusion_cells *confusion) {
    for (size_t observed = 0; observed < 2; observed++)
        for (size_t predicted = 0; predicted < 2; predicted++)
            rk_cell_set_free(&confusion->cells[observed][predicted]);
}

rk_status rk_payload_add_confusion_cells(rk_context *ctx, rk_payload *payload, size_t set_index,
                                         const rk_confusion_cells *confusion, size_t byte_budget) {
    /* The page's names for true negatives, false positives, false negatives and true positives. */
    static const char *const NAMES[2][2] = {{"rejections", "false alarms"}, {"misses", "hits"}};
    for (size_t observed = 0; observed < 2; observed++)
        for (size_t predicted = 0; predicted < 2; predicted++)
            RK_TRY(rk_payload_add_point_cells(ctx, payload,
                                              make_entry_name(NAMES[observed][predicted], set_index).chars,
                                              &confusion->cells[observed][predicted], byte_budget / 4));
    return RK_OK;
}

/* Returns the cells of `tile` that are in `set` if `is_member`, and otherwise those that are not. */
static rk_tile filter_tile(rk_tile tile, const rk_cell_set *set, bool is_member) {
    const rk_tile *set_tile = rk_cell_set_find_tile(set, tile.id);
    for (size_t word = 0; word < RK_TILE_WORD_COUNT; word++) {
        uint64_t bits = set_tile ? set_tile->bits.words[word] : 0;
        tile.bits.words[word] &= is_member ? bits : ~bits;
    }
    return tile;
}

static rk_status add_surveyed_cells(rk_context *ctx, rk_payload *payload, size_t set_index,
                                    const rk_cell_set *range, const rk_species_truth *truth,
                                    size_t byte_budget) {
    RK_AUTO(rk_confusion_cells) confusion = rk_confusion_cells_make(range->resolution);
    for (size_t t = 0; t < truth->surveyed->tile_count; t++)
        for (size_t observed = 0; observed < 2; observed++) {
            rk_tile tile = filter_tile(truth->surveyed->tiles[t], &truth->present, observed);
            for (size_t predicted = 0; predicted < 2; predicted++)
                RK_TRY(rk_cell_set_append_tile(ctx, &confusion.cells[observed][predicted],
                                               filter_tile(tile, range, predicted)));
        }
    return rk_payload_add_confusion_cells(ctx, payload, set_index, &confusion, byte_budget);
}

rk_status rk_payload_add_ranges(rk_context *ctx, rk_payload *payload, const rk_cell_set *ranges,
                                size_t range_count, const rk_species_truth *truth, size_t byte_budget) {
    size_t range_budget = byte_budget / (range_count + 1);
    if (truth && !truth->surveyed)
        RK_TRY(rk_payload_add_areas(ctx, payload, (const char *[]){"expert"}, &truth->present, 1,
                                    2 * range_budget));
    for (size_t i = 0; i < range_count; i++) {
        entry_name name = make_entry_name("range", i);
        if (truth && truth->surveyed)
            RK_TRY(add_surveyed_cells(ctx, payload, i, &ranges[i], truth, range_budget));
        else
            RK_TRY(rk_payload_add_areas(ctx, payload, (const char *[]){name.chars}, &ranges[i], 1,
                                        range_budget));
    }
    return RK_OK;
}

/* The ranges of consecutive payloads. It owns only the last two members. */
typedef struct {
    rk_species_payloads *payloads;
    const rk_model *model;
    const rk_thresholds *sets;
    size_t set_count;
    const rk_truth *truth;
    size_t first_payload, species_count;
    rk_cell_set *ranges; /* [species in the batch][set] */
    float *thresholds;   /* [species in the batch][set] */
} range_batch;

static void range_batch_free(range_batch *batch) {
    for (size_t i = 0; batch->ranges && i < batch->species_count * batch->set_count; i++)
        rk_cell_set_free(&batch->ranges[i]);
    free(batch->ranges);
    free(batch->thresholds);
}

static rk_status add_scanned_tile(rk_context *ctx, void *user, const rk_scanned_tile *scanned) {
    const range_batch *batch = user;
    rk_status status = RK_OK;
    for (size_t first_set = 0; first_set < batch->set_count; first_set += THRESHOLDS_PER_PASS) {
        rk_tile_bitset cells[THRESHOLDS_PER_PASS] = {};
        size_t offset = scanned->target_index * batch->set_count + first_set;
        size_t threshold_count = RK_MIN(THRESHOLDS_PER_PASS, batch->set_count - first_set);
        if (!rk_binarize_tile(scanned, batch->thresholds + offset, threshold_count, cells))
            continue;
#pragma omp critical(rk_report_ranges)
        for (size_t i = 0; i < threshold_count && status == RK_OK; i++)
            status =
                rk_cell_set_append_tile(ctx, &batch->ranges[offset + i], (rk_tile){scanned->tile, cells[i]});
    }
    return status;
}

static rk_status fill_species_payload(rk_context *ctx, void *job, size_t index, size_t) {
    const range_batch *batch = job;
    rk_species_payload *item = &batch->payloads->items[batch->first_payload + index];
    rk_cell_set *ranges = batch->ranges + index * batch->set_count;
    RK_AUTO(rk_species_truth) species_truth = {};
    size_t truth_index = 0, species = batch->sets->rows[batch->first_payload + index].species;
    bool has_truth = batch->truth && rk_string_list_find(batch->truth->species, item->species, &truth_index);
    for (size_t set = 0; set < batch->set_count; set++)
        rk_cell_set_sort(&ranges[set]);
    if (has_truth)
        RK_TRY(batch->truth->read(ctx, batch->truth, truth_index, &species_truth));
    RK_TRY(rk_payload_add_ranges(ctx, &item->payload, ranges, batch->set_count,
                                 has_truth ? &species_truth : nullptr, batch->payloads->byte_budget));
    return rk_payload_add_footprint(ctx, &item->payload,
                                    rk_footprints_get(&batch->model->footprints, species), ranges->resolution,
                                    batch->payloads->byte_budget / 4);
}

static rk_status generate_batch(rk_context *ctx, range_batch *batch, const rk_range_plan *plan) {
    RK_AUTO_FREE rk_scan_target *targets = nullptr;
    RK_TRY(RK_NEW(targets, batch->species_count));
    RK_TRY(RK_NEW(batch->thresholds, batch->species_count * batch->set_count));
    RK_TRY(RK_NEW(batch->ranges, batch->species_count * batch->set_count));
    for (size_t i = 0; i < batch->species_count; i++) {
        size_t row = batch->first_payload + i;
        targets[i].species = batch->sets->rows[row].species;
        int resolution = rk_model_get_map_resolution(batch->model, targets[i].species, plan->resolution);
        for (size_t set = 0; set < batch->set_count; set++) {
            float threshold = batch->sets[set].rows[row].levels[RK_LEVEL_RANGE];
            targets[i].includes_zero_scores |= threshold <= 0;
            batch->thresholds[i * batch->set_count + set] = threshold;
            batch->ranges[i * batch->set_count + set].resolution = resolution;
        }
    }
    return rk_scan_tiles(ctx, batch->model, plan, targets, batch->species_count,
                         "Generating the report's ranges", add_scanned_tile, batch);
}

rk_status rk_species_payloads_add_ranges(rk_context *ctx, rk_species_payloads *payloads,
                                         const rk_model *model, rk_range_plan plan, const rk_thresholds *sets,
                                         size_t set_count, const rk_truth *truth) {
    size_t batch_size = RK_CLAMP(rk_get_memory_budget(ctx) / BYTES_PER_RANGE / set_count, 1,
                                 rk_model_limit_batch_size(model, MAX_BATCH_SPECIES));
    plan.resolution = truth ? (size_t)truth->resolution : plan.resolution;
    for (size_t first = 0; first < payloads->count; first += batch_size) {
        RK_AUTO(range_batch) batch = {.payloads = payloads,
                                      .model = model,
                                      .sets = sets,
                                      .set_count = set_count,
                                      .truth = truth,
                                      .first_payload = first,
                                      .species_count = RK_MIN(batch_size, payloads->count - first)};
        RK_TRY(generate_batch(ctx, &batch, &plan));
        RK_TRY(rk_parallel_for(ctx, nullptr, batch.species_count, fill_species_payload, &batch));
    }
    return RK_OK;
}

/* Appends up to `max_count` of the `cell_count` cells, evenly spaced in the array. */
static rk_status add_cell_sample(rk_context *ctx, rk_payload *payload, entry_name name, int resolution,
                                 const rk_cell *cells, size_t cell_count, size_t max_count) {
    RK_AUTO(rk_cell_set) sample = {.resolution = resolution};
    size_t sample_size = RK_MIN(cell_count, max_count);
    for (size_t i = 0; i < sample_size; i++)
        RK_TRY(rk_cell_set_insert(ctx, &sample, cells[i * cell_count / sample_size]));
    return rk_payload_add_cell_set(ctx, payload, name.chars, &sample);
}

rk_status rk_species_payloads_observe_rule(rk_context *ctx, void *user, const rk_rule_cells *cells) {
    const rk_species_payloads *payloads = user;
    rk_payload *payload = &payloads->items[cells->species_index].payload;
    size_t max_count = RK_MIN(payloads->byte_budget / BUDGET_BYTES_PER_RULE_CELL, MAX_RULE_CELLS);
    uint32_t counts[] = {(uint32_t)cells->presence_count, (uint32_t)cells->absence_count};
    /* Pools other than the target group are in random order, so a prefix is a fair sample. Rules that share a
     * pool then have the same sample, which compresses to almost nothing. */
    size_t absence_count =
        cells->pool == RK_POOL_TARGET_GROUP ? cells->absence_count : RK_MIN(cells->absence_count, max_count);
    RK_TRY(rk_payload_add_integers(ctx, payload, make_entry_name("counts", cells->set_index).chars, counts,
                                   countof(counts)));
    RK_TRY(add_cell_sample(ctx, payload, make_entry_name("presences", cells->set_index), cells->resolution,
                           cells->presences, cells->presence_count, max_count));
    return add_cell_sample(ctx, payload, make_entry_name("absences", cells->set_index), cells->resolution,
                           cells->absences, absence_count, max_count);
}
