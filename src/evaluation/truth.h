/* The interface to expert range maps, read one species at a time. src/io/truth implements it. */
#pragma once

#include "base/random.h"
#include "base/strings.h"
#include "data/shape.h"
#include "evaluation/metrics.h"

/* The expert range of one species. Zero-initialize it. */
typedef struct {
    rk_cell_set present;
    /* Borrowed: the cells that are evaluated, which include `present`. nullptr means the whole globe. */
    const rk_cell_set *surveyed;
    bool is_subcell; /* the range contains no cell's center, so `present` has the cells that it intersects */
} rk_species_truth;

static inline void rk_species_truth_free(rk_species_truth *truth) {
    rk_cell_set_free(&truth->present);
}

typedef struct rk_truth rk_truth;
struct rk_truth {
    const rk_string_list *species; /* sorted by strcmp */
    int resolution;
    /* Fills a zeroed *out, which the caller frees even on failure. `species` indexes self->species.
     * Thread-safe. */
    rk_status (*read)(rk_context *ctx, const rk_truth *self, size_t species, rk_species_truth *out);
    /* Like `read`, but gives the polygons, which may overlap. nullptr if the source has none. */
    rk_status (*read_shape)(rk_context *ctx, const rk_truth *self, size_t species, rk_shape *out);
    /* Emits notes about the geometries that `read` repaired. May be nullptr. */
    void (*report_repairs)(rk_context *ctx, const rk_truth *self);
    void (*destroy)(rk_truth *self);
};

/* Returns the stream that assigns a species' cells to subsamples, for the rule subsample. */
static inline rk_random rk_make_subsample_stream(size_t seed, const char *species) {
    return rk_random_stream(seed, species, "truth sample");
}

/* Returns a uniform value in [0, 100) that depends only on `stream` and `cell`. The cell is in a subsample of
 * P percent if the value is below P. */
static inline double rk_get_subsample_percentile(rk_random stream, rk_cell cell) {
    stream.state += (uint64_t)cell * 0x9e3779b97f4a7c15U;
    return 100 * rk_random_uniform(&stream);
}
