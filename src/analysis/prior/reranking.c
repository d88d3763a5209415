#include "analysis/prior/reranking.h"

#include "base/memory.h"
#include "base/parallel.h"

constexpr size_t PHOTOS_PER_TASK = 1024;

typedef struct {
    double weight;
    rk_candidate candidate;
} weighted_candidate;

typedef struct {
    rk_predictions *predictions;
    double delta;
} reranking_job;

static weighted_candidate make_weighted_candidate(rk_candidate candidate, double delta) {
    return (weighted_candidate){rk_candidate_get_weight(candidate, delta), candidate};
}

static int compare_candidates(const void *a, const void *b) {
    const weighted_candidate *left = a, *right = b;
    if (left->weight != right->weight)
        return RK_COMPARE(right->weight, left->weight);
    if (left->candidate.probability != right->candidate.probability)
        return RK_COMPARE(right->candidate.probability, left->candidate.probability);
    return RK_COMPARE(left->candidate.class_index, right->candidate.class_index);
}

static rk_status rerank_photos(rk_context *ctx, void *data, size_t index, size_t) {
    const reranking_job *job = data;
    size_t first_photo = index * PHOTOS_PER_TASK,
           photo_count = RK_MIN(PHOTOS_PER_TASK, job->predictions->photo_ids.count - first_photo);
    const size_t *offsets = job->predictions->offsets + first_photo;
    rk_candidate *candidates = job->predictions->candidates + offsets[0];
    size_t candidate_count = offsets[photo_count] - offsets[0];
    RK_AUTO_FREE weighted_candidate *ranked = nullptr;
    RK_TRY(RK_NEW(ranked, candidate_count));
    for (size_t i = 0; i < candidate_count; i++)
        ranked[i] = make_weighted_candidate(candidates[i], job->delta);
    for (size_t p = 0; p < photo_count; p++)
        qsort(ranked + (offsets[p] - offsets[0]), offsets[p + 1] - offsets[p], sizeof *ranked,
              compare_candidates);
    for (size_t i = 0; i < candidate_count; i++)
        candidates[i] = ranked[i].candidate;
    return RK_OK;
}

rk_status rk_rerank_candidates(rk_context *ctx, rk_predictions *predictions, double delta) {
    return rk_parallel_for(ctx, nullptr, rk_divide_up(predictions->photo_ids.count, PHOTOS_PER_TASK),
                           rerank_photos, &(reranking_job){predictions, delta});
}

static uint32_t find_best_class(const rk_predictions *predictions, size_t photo, double delta) {
    weighted_candidate best = {};
    for (size_t i = predictions->offsets[photo]; i < predictions->offsets[photo + 1]; i++) {
        weighted_candidate next = make_weighted_candidate(predictions->candidates[i], delta);
        if (compare_candidates(&next, &best) < 0)
            best = next;
    }
    return best.weight > 0 ? best.candidate.class_index : RK_NO_CLASS;
}

void rk_count_top1_correct(const rk_predictions *predictions, double delta, rk_top1_counts *by_class,
                           rk_top1_counts *overall) {
    /* A delta of 1 raises every prior to 1. */
    const double deltas[RK_RANKING_COUNT] = {[RK_RANKING_CLASSIFIER_ONLY] = 1,
                                             [RK_RANKING_WITH_PRIOR] = delta};
    for (size_t photo = 0; photo < predictions->photo_ids.count; photo++) {
        uint32_t true_class = predictions->true_classes[photo];
        if (true_class == RK_NO_CLASS)
            continue;
        by_class[true_class].photo_count++;
        overall->photo_count++;
        for (size_t ranking = 0; ranking < RK_RANKING_COUNT; ranking++) {
            bool is_correct = find_best_class(predictions, photo, deltas[ranking]) == true_class;
            by_class[true_class].correct_counts[ranking] += is_correct;
            overall->correct_counts[ranking] += is_correct;
        }
    }
}
