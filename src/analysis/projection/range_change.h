/* The change in a species' range between present layers and a scenario, such as a future climate. */
#pragma once

#include "analysis/projection/mess.h"
#include "grid/cell_set.h"

typedef enum {
    RK_CHANGE_PROJECTED, /* the projected range, where all scenario layers have values */
    RK_CHANGE_PRESENT,
    /* The next four partition the union of those two ranges. */
    RK_CHANGE_LOSS,
    RK_CHANGE_STABLE,
    RK_CHANGE_GAIN,
    RK_CHANGE_UNKNOWN,      /* a present or scenario layer has no value */
    RK_CHANGE_NOVEL,        /* in either range, with a negative MESS in the scenario */
    RK_CHANGE_SUITABLE_NOW, /* gained cells that are already suitable, and so are due to dispersal alone */
    RK_CHANGE_CATEGORY_COUNT
} rk_change_category;

typedef struct {
    rk_cell_set cells[RK_CHANGE_CATEGORY_COUNT];
} rk_range_change;

/* All members are borrowed, and the cell sets have one resolution. */
typedef struct {
    const rk_cell_set *present, *projected;
    const rk_cell_set
        *suitable_now; /* the range on the present layers, with the projection's dispersal limit */
    const rk_predictors *layers, *scenario_layers;
    const rk_mess_reference *reference;
} rk_range_change_request;

/* Fills a zeroed *out, which the caller frees even on failure. */
rk_status rk_compute_range_change(rk_context *ctx, const rk_range_change_request *request,
                                  rk_range_change *out);
void rk_range_change_free(rk_range_change *change);
