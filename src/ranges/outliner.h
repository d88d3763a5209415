/* Conversion of ranges to polygons: the edges of their cells, or smooth outlines that are clipped to the
 * shore. */
#pragma once

#include "ranges/range_generation.h"

/* The indexed boundaries to which smooth outlines are clipped. */
typedef struct rk_outliner rk_outliner;

/* The user's limits on every range. The polygons of each are valid and share no more than points. */
typedef struct {
    rk_shape allowed_area, study_area; /* an empty shape sets no limit */
} rk_outline_limits;

/* Prepares smooth outlines for the species of `model`, in the realms that `mask` selects. Borrows `mask`. The
 * caller releases *out with rk_outliner_free. */
rk_status rk_outliner_new(rk_context *ctx, const rk_model *model, const rk_mask *mask,
                          const rk_outline_limits *limits, rk_outliner **out);
/* `outliner` may be nullptr. */
void rk_outliner_free(rk_outliner *outliner);
RK_DEFINE_CLEANUP(rk_outliner, rk_outliner_free);

/* Fills the zeroed shapes[i] with the polygons of range->sets[i], for each i below `set_count`. They follow
 * the cells' edges if `outliner` is nullptr. The core and the habitat lie in the range, and that lies in the
 * possible range unless the latter has no cells. The range does not depend on the other sets. `footprint` is
 * the species'. Thread-safe. The caller frees the shapes, even on failure. */
rk_status rk_outline_range(rk_context *ctx, const rk_outliner *outliner, rk_footprint footprint,
                           const rk_range *range, size_t set_count, rk_shape *shapes);
