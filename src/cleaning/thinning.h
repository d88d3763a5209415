/* Deduplication of shared checklists and spatial thinning. The kept points do not depend on row order. */
#pragma once

#include "cleaning/record_buffer.h"

/* Keeps or drops every deferred record of `buffer`. Keeps one record per species from each shared checklist.
 * Then, unless `thinning_km` is NaN, visits each species' records from south to north, and keeps those that
 * are at least `thinning_km` from every record already kept. */
rk_status rk_resolve_deferred_records(rk_context *ctx, rk_record_buffer *buffer, double thinning_km);
