/* The interface through which models sample environmental predictors. src/io/raster implements it. */
#pragma once

#include "base/strings.h"
#include "data/legend.h"
#include "data/point.h"

typedef enum {
    /* Interpolates between the four nearest cell centers. As in SINR, a missing neighbor takes the layer's
       mean. */
    RK_SAMPLE_BILINEAR,
    /* The cell that contains the point or, if it has no value (as on coasts), the nearest valid cell within
       two cells. */
    RK_SAMPLE_NEAREST,
    /* The cell that contains the point. */
    RK_SAMPLE_CELL
} rk_sampling;

/* Statistics of a layer's valid cells. */
typedef struct {
    double mean, standard_deviation, min, max;
} rk_layer_summary;

/* Receives a batch of `count` raster cell centers. It may overwrite `points`. */
typedef rk_status rk_cell_center_visitor(rk_context *ctx, void *user, rk_point *points, size_t count);

/* A set of named predictors. All its functions are thread-safe. Predictors that are the columns of a table
 * have no extent, and their function pointers are nullptr. */
typedef struct rk_predictors rk_predictors;
struct rk_predictors {
    rk_string_list names;
    rk_layer_summary *summaries; /* by predictor */
    bool *is_categorical;        /* by predictor; these are always sampled with RK_SAMPLE_NEAREST */
    /* Fills values[layer * stride + point] for `count` points, with NaN where `sampling` finds no value. */
    rk_status (*sample)(rk_context *ctx, const rk_predictors *self, rk_sampling sampling,
                        const rk_point *points, size_t count, float *values, size_t stride);

    rk_box extent;
    /* Moves each point to the center of its cell in the finest layer. */
    rk_status (*snap_to_cell_centers)(rk_context *ctx, const rk_predictors *self, rk_point *points,
                                      size_t count);
    /* Calls `visit` on batches of the finest layer's cell centers, which include all those in `box`. */
    rk_status (*visit_cell_centers)(rk_context *ctx, const rk_predictors *self, rk_box box,
                                    rk_cell_center_visitor *visit, void *user);

    rk_legend legend;
};
