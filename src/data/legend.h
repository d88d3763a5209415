/* Numeric codes for the named classes of categorical predictors. A model stores its legend, so that classes
 * are matched by name between training and prediction. */
#pragma once

#include "base/strings.h"

#include <stdint.h>

/* One row of the model's legend tensor. Names are stored only as hashes. */
typedef struct {
    uint32_t predictor_hash, name_hash[2];
    float code;
} rk_legend_entry;

/* Entries sorted by hash; zero-initialize it. A legend that borrows its entries has a capacity of 0. */
typedef struct {
    rk_legend_entry *entries;
    size_t count, capacity;
} rk_legend;

/* Returns the code of a class name that is in no legend. It is a case-insensitive hash of the `length` bytes
 * of `name`, so it is the same in every file. */
float rk_hash_class_name(const char *name, size_t length);
/* Returns whether `code` is in the range of rk_hash_class_name, which is far below any usual code. */
bool rk_is_hashed_class_code(double code);
/* Returns whether every name parses as a number. */
bool rk_are_class_names_numeric(const rk_string_list *names);

/* Gives each distinct class name of `predictor` a distinct code. `codes` has one code for each name, or is
 * nullptr; it is ignored if all the names are numeric. */
rk_status rk_legend_add_classes(rk_context *ctx, rk_legend *legend, const char *predictor,
                                const rk_string_list *names, const float *codes);

/* Looks up the `length` bytes of `name`, first exactly and then ignoring case. Sets *out if it returns true.
 */
bool rk_legend_find_code(const rk_legend *legend, const char *predictor, const char *name, size_t length,
                         float *out);
/* Returns the code of `name`. If the legend lacks it, the code is its numeric value, or else its hash. */
float rk_legend_get_code(const rk_legend *legend, const char *predictor, const char *name);

/* Returns whether `entry` is a class of `predictor`. */
bool rk_legend_entry_has_predictor(const rk_legend_entry *entry, const char *predictor);
/* Returns whether `predictor` has any named class. */
bool rk_legend_has_predictor(const rk_legend *legend, const char *predictor);

/* Releases the entries unless they are borrowed. */
void rk_legend_free(rk_legend *legend);
