#include "io/results/analysis/checklist_table.h"

#include "io/table/csv_writer.h"

#include <float.h>

rk_status rk_write_checklist_table(rk_context *ctx, const rk_checklist_request *request,
                                   const rk_checklist_entry *entries, size_t entry_count, const char *path) {
    RK_AUTO_PTR(rk_csv) csv = nullptr;
    RK_TRY(rk_csv_open(
        ctx, path, request->thresholds ? "species,score,threshold,share_in_range" : "species,score", &csv));
    for (const rk_checklist_entry *entry = entries; entry < entries + entry_count; entry++) {
        rk_csv_write_string(csv, request->model->species.items[entry->species]);
        rk_csv_write_number(csv, entry->max_score, FLT_DECIMAL_DIG);
        if (request->thresholds) {
            rk_csv_write_number(csv, entry->threshold, FLT_DECIMAL_DIG);
            rk_csv_write_number(csv, (double)entry->in_range_count / (double)request->point_count, FLT_DIG);
        }
        rk_csv_end_row(csv);
    }
    return rk_csv_finish(ctx, csv);
}
