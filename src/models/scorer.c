#include "models/scorer.h"

#include "base/memory.h"
#include "models/interface.h"

#include <string.h>

constexpr size_t CACHE_LINE_BYTES = 64;

/* One allocation: this struct, followed by each thread's scratch memory. */
struct rk_scorer {
    const rk_model *model;
    alignas(CACHE_LINE_BYTES) rk_block blocks[]; /* one for each thread */
};

static size_t round_up_to_cache_line(size_t size) {
    return rk_divide_up(size, CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
}

rk_status rk_scorer_new(rk_context *ctx, const rk_model *model, rk_scorer **out) {
    size_t thread_count = rk_get_thread_count(ctx),
           scratch_size = round_up_to_cache_line(model->scratch_bytes),
           scratch_offset = round_up_to_cache_line(sizeof(rk_scorer) + thread_count * sizeof(rk_block));
    rk_scorer *scorer = *out = rk_allocate_aligned(ctx, scratch_offset + thread_count * scratch_size, 1);
    if (!scorer)
        return RK_ERROR_MEMORY;
    scorer->model = model;
    for (size_t i = 0; i < thread_count; i++)
        scorer->blocks[i].scratch = (char *)scorer + scratch_offset + i * scratch_size;
    return RK_OK;
}

void rk_scorer_free(rk_scorer *scorer) {
    free(scorer);
}

/* Loads and prepares `block`. `values` is as in rk_block. */
static rk_status prepare_block(rk_context *ctx, const rk_model *model, rk_block *block,
                               const rk_point *points, size_t point_count, const float *values) {
    block->point_count = point_count;
    block->values = values;
    memcpy(block->points, points, point_count * sizeof *points);
    return model->kind->prepare_block ? model->kind->prepare_block(ctx, model, block) : RK_OK;
}

rk_status rk_scorer_prepare_block(rk_context *ctx, rk_scorer *scorer, size_t thread, const rk_point *points,
                                  size_t point_count, rk_block **out) {
    *out = &scorer->blocks[thread];
    return prepare_block(ctx, scorer->model, *out, points, point_count, nullptr);
}

static rk_status score_sites(rk_context *ctx, const rk_model *model, rk_block *block, const rk_sites *sites,
                             const size_t *species, size_t species_count, float *scores, size_t stride) {
    for (size_t first = 0; first < sites->count; first += RK_BLOCK_POINTS) {
        RK_TRY(prepare_block(ctx, model, block, sites->points + first,
                             RK_MIN(RK_BLOCK_POINTS, sites->count - first),
                             sites->predictor_count ? rk_sites_get_values(sites, first) : nullptr));
        for (size_t i = 0; i < species_count; i++) {
            if (i % RK_BLOCK_SPECIES == 0)
                RK_TRY(model->kind->score_block(ctx, model, block, species + i,
                                                RK_MIN(RK_BLOCK_SPECIES, species_count - i)));
            memcpy(scores + i * stride + first, block->scores[i % RK_BLOCK_SPECIES],
                   block->point_count * sizeof *scores);
        }
    }
    return RK_OK;
}

rk_status rk_scorer_score_sites(rk_context *ctx, rk_scorer *scorer, size_t thread, const rk_sites *sites,
                                const size_t *species, size_t species_count, float *scores, size_t stride) {
    return score_sites(ctx, scorer->model, &scorer->blocks[thread], sites, species, species_count, scores,
                       stride);
}

rk_status rk_scorer_score_points(rk_context *ctx, rk_scorer *scorer, size_t thread, const rk_point *points,
                                 size_t point_count, const size_t *species, size_t species_count,
                                 float *scores, size_t stride) {
    rk_sites sites = {.count = point_count, .points = (rk_point *)points};
    return rk_scorer_score_sites(ctx, scorer, thread, &sites, species, species_count, scores, stride);
}

/* A decorator of `source` that alters the samples at and around one block of sites. */
typedef struct {
    rk_predictors base; /* first, so that its address is that of this struct */
    const rk_predictors *source;
    const float *original_values, *altered_values; /* [site][predictor] */
    size_t site_count;
} altered_layers;

/* Shifts numeric samples by the change at their site, and replaces samples of the site's original class. */
static rk_status sample_altered_layers(rk_context *ctx, const rk_predictors *self, rk_sampling sampling,
                                       const rk_point *points, size_t point_count, float *values,
                                       size_t stride) {
    const altered_layers *layers = (const altered_layers *)self;
    size_t predictor_count = self->names.count;
    if (point_count != layers->site_count)
        return rk_fail(
            ctx, RK_ERROR_USAGE,
            "cannot alter the predictors: the model sampled %zu points; expected %zu, one per site",
            point_count, layers->site_count);
    RK_TRY(layers->source->sample(ctx, layers->source, sampling, points, point_count, values, stride));
    for (size_t predictor = 0; predictor < predictor_count; predictor++, values += stride)
        for (size_t i = 0; i < point_count; i++) {
            float original = layers->original_values[i * predictor_count + predictor],
                  altered = layers->altered_values[i * predictor_count + predictor];
            if (!self->is_categorical[predictor])
                values[i] += altered - original;
            else if (values[i] == original)
                values[i] = altered;
        }
    return RK_OK;
}

rk_status rk_scorer_score_altered_sites(rk_context *ctx, rk_scorer *scorer, size_t thread,
                                        const rk_sites *sites, const float *altered_values, size_t species,
                                        float *scores) {
    if (rk_model_is_pointwise(scorer->model)) {
        rk_sites altered = *sites;
        altered.values = (float *)altered_values;
        return rk_scorer_score_sites(ctx, scorer, thread, &altered, &species, 1, scores, 0);
    }
    rk_model view = *scorer->model;
    altered_layers layers = {.source = view.layers};
    if (view.layers) {
        layers.base = *view.layers;
        layers.base.sample = sample_altered_layers;
        view.layers = &layers.base;
    }
    for (size_t first = 0; first < sites->count; first += RK_BLOCK_POINTS) {
        layers.original_values = rk_sites_get_values(sites, first);
        layers.altered_values = altered_values + first * sites->predictor_count;
        layers.site_count = RK_MIN(RK_BLOCK_POINTS, sites->count - first);
        RK_TRY(score_sites(ctx, &view, &scorer->blocks[thread],
                           &(rk_sites){.count = layers.site_count, .points = sites->points + first}, &species,
                           1, scores + first, 0));
    }
    return RK_OK;
}

/* Scores `count` (0 to RK_BLOCK_SPECIES) species on the prepared `block`, and passes each to `consume`. */
static rk_status score_batch(rk_context *ctx, const rk_model *model, rk_block *block,
                             const rk_block_request *request, const rk_species_request *batch, size_t count) {
    size_t species[RK_BLOCK_SPECIES];
    for (size_t i = 0; i < count; i++)
        species[i] = batch[i].species;
    if (count)
        RK_TRY(model->kind->score_block(ctx, model, block, species, count));
    for (size_t i = 0; i < count; i++) {
        if (request->is_confined)
            rk_model_confine_scores(model, species[i], block->points, block->point_count, block->scores[i]);
        RK_TRY(request->consume(ctx, request->user, &batch[i], block->scores[i]));
    }
    return RK_OK;
}

rk_status rk_scorer_score_block(rk_context *ctx, rk_scorer *scorer, size_t thread,
                                const rk_block_request *request) {
    const rk_model *model = scorer->model;
    const rk_model_kind *kind = model->kind;
    rk_block *block = nullptr;
    rk_species_request batch[RK_BLOCK_SPECIES];
    size_t batch_count = 0;
    RK_TRY(rk_scorer_prepare_block(ctx, scorer, thread, request->points, request->point_count, &block));
    for (rk_species_request next = {}; request->next_species(request->user, &next);
         next = (rk_species_request){}) {
        if (next.has_thresholds && kind->is_block_below &&
            kind->is_block_below(model, block, next.species, next.min_threshold))
            continue;
        if (request->get_cells) {
            next.cells = request->get_cells(request->user, next.tag);
            if (rk_tile_bitset_count_cells(next.cells) == 0)
                continue;
        }
        if (next.has_thresholds && request->get_cells && kind->score_cells) {
            rk_cell_query query = {.resolution = request->resolution,
                                   .slots = request->slots,
                                   .cells = next.cells,
                                   .min_threshold = next.min_threshold,
                                   .max_threshold = next.max_threshold};
            kind->score_cells(model, block, next.species, &query, block->scores[0]);
            RK_TRY(request->consume(ctx, request->user, &next, block->scores[0]));
            continue;
        }
        batch[batch_count++] = next;
        if (batch_count == RK_BLOCK_SPECIES) {
            RK_TRY(score_batch(ctx, model, block, request, batch, batch_count));
            batch_count = 0;
        }
    }
    return score_batch(ctx, model, block, request, batch, batch_count);
}

void rk_scorer_find_habitat(rk_scorer *scorer, size_t thread, size_t species, const bool *is_in_range,
                            bool *is_habitat) {
    rk_block *block = &scorer->blocks[thread];
    memset(is_habitat, 0, block->point_count * sizeof *is_habitat);
    scorer->model->kind->find_habitat(scorer->model, block, species, is_in_range, is_habitat);
}
