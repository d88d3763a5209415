#include "evaluation/comparison/range_scores.h"

#include "base/memory.h"

#include <stdcountof.h>
#include <strings.h>

rk_range_score rk_make_empty_range_score(const char *name, const char *group, size_t record_count) {
    return (rk_range_score){.name = name,
                            .group = group,
                            .record_count = record_count,
                            .threshold = NAN,
                            .oracle_threshold = NAN,
                            .oracle_f1 = NAN,
                            .average_precision = NAN};
}

rk_range_accuracy rk_range_score_get_accuracy(const rk_range_score *score) {
    rk_overlap_sizes sizes = score->sizes;
    if (sizes.actual == 0)
        return (rk_range_accuracy){NAN, NAN, NAN};
    return (rk_range_accuracy){.f1 = 2 * sizes.shared / (sizes.predicted + sizes.actual),
                               .precision = sizes.predicted > 0 ? sizes.shared / sizes.predicted : NAN,
                               .recall = sizes.shared / sizes.actual};
}

void rk_range_score_fill(rk_range_score *score, const rk_expert_evaluation *evaluation,
                         const rk_thresholds *sets, size_t set_index, size_t row) {
    const rk_expert_metrics *metrics = &evaluation->species[row];
    score->sizes = rk_overlap_to_sizes(evaluation->overlaps[set_index * sets[set_index].count + row]);
    score->threshold = sets[set_index].rows[row].levels[RK_LEVEL_RANGE];
    score->is_threshold_missing = isnan(score->threshold);
    if (!metrics->has_truth)
        return;
    score->oracle_threshold = metrics->oracle_threshold;
    score->oracle_f1 = rk_compute_f1(metrics->oracle_overlap);
    score->average_precision = metrics->average_precision;
}

/* Matches the species of `group` (any group, if it is nullptr) whose record count is within the bounds. */
typedef struct {
    const char *group;
    size_t min_record_count, max_record_count;
} species_filter;

static bool matches_filter(const rk_range_score *score, species_filter filter) {
    return score->record_count >= filter.min_record_count && score->record_count <= filter.max_record_count &&
           (!filter.group || (score->group && strcasecmp(score->group, filter.group) == 0));
}

static rk_range_means compute_filtered_means(const rk_range_score *scores, size_t score_count,
                                             species_filter filter) {
    rk_range_means sums = {};
    size_t nonempty_count = 0;
    for (const rk_range_score *score = scores; score < scores + score_count; score++) {
        rk_range_accuracy accuracy = rk_range_score_get_accuracy(score);
        if (isnan(accuracy.f1) || !matches_filter(score, filter))
            continue;
        sums.species_count++;
        sums.missing_threshold_count += score->is_threshold_missing;
        sums.f1 += accuracy.f1;
        sums.recall += accuracy.recall;
        sums.precision += isnan(accuracy.precision) ? 0 : accuracy.precision;
        sums.oracle_f1 += score->oracle_f1;
        sums.average_precision += score->average_precision;
        nonempty_count += score->sizes.predicted > 0;
    }
    double weight = rk_compute_fraction(1, sums.species_count);
    return (rk_range_means){.species_count = sums.species_count,
                            .missing_threshold_count = sums.missing_threshold_count,
                            .f1 = sums.f1 * weight,
                            .precision = sums.precision * rk_compute_fraction(1, nonempty_count),
                            .recall = sums.recall * weight,
                            .oracle_f1 = sums.oracle_f1 * weight,
                            .average_precision = sums.average_precision * weight};
}

rk_range_means rk_compute_range_means(const rk_range_score *scores, size_t score_count) {
    return compute_filtered_means(scores, score_count, (species_filter){nullptr, 0, SIZE_MAX});
}

/* Returns the group that follows `previous` in case-insensitive order (the first group, if `previous` is
 * nullptr), or nullptr after the last. */
static const char *find_next_group(const rk_range_score *scores, size_t score_count, const char *previous) {
    const char *next = nullptr;
    for (const rk_range_score *score = scores; score < scores + score_count; score++)
        if (score->group && (!previous || strcasecmp(score->group, previous) > 0) &&
            (!next || strcasecmp(score->group, next) < 0))
            next = score->group;
    return next;
}

rk_status rk_compute_class_means(rk_context *ctx, const rk_range_score *scores, size_t score_count,
                                 rk_class_means **out, size_t *class_count) {
    static const struct {
        const char *name;
        species_filter filter;
    } INTERVALS[] = {{"1 to 9", {nullptr, 1, 9}},         {"10 to 49", {nullptr, 10, 49}},
                     {"50 to 99", {nullptr, 50, 99}},     {"100 to 249", {nullptr, 100, 249}},
                     {"250 to 999", {nullptr, 250, 999}}, {"1000 or more", {nullptr, 1000, SIZE_MAX}}};
    RK_TRY(RK_NEW(*out, score_count + countof(INTERVALS)));
    rk_class_means *next = *out;
    for (const char *group = nullptr; (group = find_next_group(scores, score_count, group));) {
        *next = (rk_class_means){
            "group", group,
            compute_filtered_means(scores, score_count, (species_filter){group, 0, SIZE_MAX})};
        next += next->means.species_count > 0;
    }
    for (size_t i = 0; i < countof(INTERVALS); i++) {
        *next = (rk_class_means){"records", INTERVALS[i].name,
                                 compute_filtered_means(scores, score_count, INTERVALS[i].filter)};
        next += next->means.species_count > 0;
    }
    *class_count = (size_t)(next - *out);
    return RK_OK;
}
