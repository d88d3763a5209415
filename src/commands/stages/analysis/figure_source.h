/* The inputs of the plot command: a map directory or a file of ranges, records, and expert ranges. */
#pragma once

#include "io/vector/range_reader.h"
#include "models/model.h"
#include "options/settings.h"
#include "rangekit/rangekit.h"
#include "report/figure/figure.h"

/* Zero-initialize it. Every member but levels[RK_LAYER_RANGES] may be null or empty. */
typedef struct {
    rk_range_reader *levels[RK_LAYER_COUNT], *expert_ranges;
    rk_model model;          /* the map's model; or, from record files, only the species and footprints */
    rk_string_list statuses; /* by species of the ranges; nullptr where the status is "ok" */
    rk_box extent;
    bool has_extent;
} rk_figure_source;

/* `maps_path` is a map directory or a file of ranges. `record_files` may be empty. The caller frees `source`,
 * even on failure. */
rk_status rk_figure_source_open(rk_context *ctx, const rk_settings *settings, const char *maps_path,
                                rk_files record_files, rk_figure_source *source);
void rk_figure_source_free(rk_figure_source *source);

/* Returns the sorted species of the ranges. */
const rk_string_list *rk_figure_source_get_species(const rk_figure_source *source);

/* Reads the figure of `species`, an index in that list. Thread-safe. *out borrows from `source`, and the
 * caller frees it, even on failure. */
rk_status rk_figure_source_read(rk_context *ctx, const rk_figure_source *source, size_t species,
                                rk_figure *out);
