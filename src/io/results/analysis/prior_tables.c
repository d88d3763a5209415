#include "io/results/analysis/prior_tables.h"

#include "base/memory.h"
#include "io/table/csv_writer.h"

#include <math.h>

constexpr size_t PHOTOS_PER_BLOCK = 256;
constexpr int SIGNIFICANT_DIGITS = 6;

typedef struct {
    const rk_predictions *predictions;
    double delta;
    size_t max_rank;
} ranking_table;

static void write_photo(rk_csv *csv, const ranking_table *table, size_t photo) {
    const rk_predictions *predictions = table->predictions;
    const rk_candidate *candidates = predictions->candidates + predictions->offsets[photo];
    size_t candidate_count = predictions->offsets[photo + 1] - predictions->offsets[photo];
    double total_weight = 0;
    for (size_t i = 0; i < candidate_count; i++)
        total_weight += rk_candidate_get_weight(candidates[i], table->delta);
    for (size_t i = 0; i < RK_MIN(candidate_count, table->max_rank); i++) {
        rk_csv_write_string(csv, predictions->photo_ids.items[photo]);
        rk_csv_write_count(csv, i + 1);
        rk_csv_write_string(csv, predictions->classes.items[candidates[i].class_index]);
        rk_csv_write_number(csv, candidates[i].probability, SIGNIFICANT_DIGITS);
        rk_csv_write_number(csv, rk_candidate_get_smoothed_prior(candidates[i], table->delta),
                            SIGNIFICANT_DIGITS);
        rk_csv_write_number(
            csv, total_weight > 0 ? rk_candidate_get_weight(candidates[i], table->delta) / total_weight : NAN,
            SIGNIFICANT_DIGITS);
        rk_csv_end_row(csv);
    }
}

static void write_photo_block(rk_csv *csv, const void *data, size_t block) {
    const ranking_table *table = data;
    size_t end = RK_MIN((block + 1) * PHOTOS_PER_BLOCK, table->predictions->photo_ids.count);
    for (size_t photo = block * PHOTOS_PER_BLOCK; photo < end; photo++)
        write_photo(csv, table, photo);
}

rk_status rk_write_ranking_table(rk_context *ctx, const rk_predictions *predictions, double delta,
                                 size_t max_rank, const char *path) {
    RK_AUTO_PTR(rk_csv) csv = nullptr;
    RK_TRY(rk_csv_open(ctx, path, "photo,rank,species,probability,prior,posterior", &csv));
    RK_TRY(rk_csv_write_blocks(ctx, csv, "Writing",
                               rk_divide_up(predictions->photo_ids.count, PHOTOS_PER_BLOCK),
                               write_photo_block, &(ranking_table){predictions, delta, max_rank}));
    return rk_csv_finish(ctx, csv);
}

rk_status rk_write_accuracy_table(rk_context *ctx, const rk_string_list *classes,
                                  const rk_top1_counts *class_counts, const char *path) {
    RK_AUTO_PTR(rk_csv) csv = nullptr;
    RK_TRY(
        rk_csv_open(ctx, path, "species,photos,top1_classifier,top1_prior,top1_prior_no_delta,gain", &csv));
    for (size_t class_index = 0; class_index < classes->count; class_index++) {
        const size_t *correct_counts = class_counts[class_index].correct_counts;
        double photo_count = (double)class_counts[class_index].photo_count;
        if (photo_count == 0)
            continue;
        rk_csv_write_string(csv, classes->items[class_index]);
        rk_csv_write_count(csv, class_counts[class_index].photo_count);
        for (size_t ranking = 0; ranking < RK_RANKING_COUNT; ranking++)
            rk_csv_write_number(csv, (double)correct_counts[ranking] / photo_count, SIGNIFICANT_DIGITS);
        rk_csv_write_number(csv,
                            ((double)correct_counts[RK_RANKING_WITH_PRIOR] -
                             (double)correct_counts[RK_RANKING_CLASSIFIER_ONLY]) /
                                photo_count,
                            SIGNIFICANT_DIGITS);
        rk_csv_end_row(csv);
    }
    return rk_csv_finish(ctx, csv);
}
