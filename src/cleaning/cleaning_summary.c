#include "cleaning/cleaning_summary.h"

rk_status rk_cleaning_summary_format(rk_context *ctx, const rk_cleaning_summary *summary,
                                     rk_string_buffer *buffer) {
    RK_TRY(rk_string_buffer_printf(ctx, buffer, "%zu row%s read: %zu used, of %zu species, and %zu dropped",
                                   summary->rows_read, summary->rows_read == 1 ? "" : "s", summary->rows_used,
                                   summary->species_used, summary->rows_dropped));
    for (rk_drop_reason reason = 0; reason < RK_DROP_REASON_COUNT; reason++) {
        if (!summary->drop_counts[reason])
            continue;
        RK_TRY(rk_string_buffer_printf(ctx, buffer, "\n%10zu  %s", summary->drop_counts[reason],
                                       rk_drop_reason_get_label(reason)));
        const char *keyword = rk_drop_reason_get_keyword(reason);
        if (keyword)
            RK_TRY(rk_string_buffer_printf(ctx, buffer, " (--keep %s)", keyword));
    }
    if (summary->introduced_used)
        RK_TRY(rk_string_buffer_printf(
            ctx, buffer,
            "\nFlagged as introduced or vagrant: %zu of those used. EOO and AOO leave them "
            "out; maps and clean do so with --drop-introduced",
            summary->introduced_used));
    if (!summary->lost_species.count)
        return RK_OK;
    RK_TRY(rk_string_buffer_printf(ctx, buffer,
                                   "\n%zu species left with no record: ", summary->lost_species.count));
    return rk_string_list_summarize(ctx, &summary->lost_species, 5, buffer);
}

void rk_cleaning_summary_free(rk_cleaning_summary *summary) {
    rk_string_list_free(&summary->lost_species);
    rk_string_list_free(&summary->lost_reasons);
    rk_string_list_free(&summary->pipe_checksums);
    *summary = (rk_cleaning_summary){};
}
