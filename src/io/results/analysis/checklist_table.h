/* Writes the table of the checklist command. */
#pragma once

#include "ranges/checklist.h"

/* Writes a row for each of `entries`, which rk_compute_checklist returned for `request`. A null `path` is
 * standard output. */
rk_status rk_write_checklist_table(rk_context *ctx, const rk_checklist_request *request,
                                   const rk_checklist_entry *entries, size_t entry_count, const char *path);
