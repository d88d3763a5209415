/* Accumulates rk_predictions for the table and archive readers. Classes are identified by their dictionary
 * ids until rk_prediction_builder_finish. */
#pragma once

#include "base/hash_map.h"
#include "data/predictions.h"
#include "io/records/species/species_dictionary.h"
#include "io/table/field.h"

/* The names of the column that identifies a photo, for an rk_column_request. */
#define RK_PHOTO_COLUMNS                                                                                     \
    "photo|photo_id|image|image_id|file|filename|file_name|path|image_path|observation|observation_id|"      \
    "observation_uuid|id"

/* Initialize `dictionary` and `predictions`, and zero the rest. */
typedef struct {
    rk_species_dictionary dictionary;
    rk_hash_map class_by_spelling; /* caches rk_prediction_builder_find_class */
    rk_predictions *predictions;   /* borrowed */
    size_t location_capacity, truth_capacity;
} rk_prediction_builder;

/* Does not free the predictions. */
void rk_prediction_builder_free(rk_prediction_builder *builder);

/* Sets *out to the id of the class with the name or taxon id `label`, adding it if it is new; or to
 * RK_NO_CLASS if `label` is empty. */
rk_status rk_prediction_builder_find_class(rk_context *ctx, rk_prediction_builder *builder, rk_field label,
                                           uint32_t *out);
/* Appends a photo without a true class. If `id` is empty, the photo's 1-based index becomes its id. */
rk_status rk_prediction_builder_add_photo(rk_context *ctx, rk_prediction_builder *builder, rk_field id,
                                          rk_point location);
/* Renumbers the classes in the order of their names, so that the result does not depend on row order. */
rk_status rk_prediction_builder_finish(rk_context *ctx, rk_prediction_builder *builder);

/* Tolerates a softmax output that rounding took slightly above 1. */
static inline bool rk_is_probability(double value) {
    return value >= 0 && value <= 1.001;
}
