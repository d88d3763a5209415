#include "data/name_notes.h"

constexpr size_t MAX_NAMES_SHOWN = 10;

rk_status rk_note_names(rk_context *ctx, const char *heading, const rk_string_list *names) {
    RK_AUTO(rk_string_buffer) summary = {};
    RK_TRY(rk_string_list_summarize(ctx, names, MAX_NAMES_SHOWN, &summary));
    if (names->count)
        rk_emit_note(ctx, "%s (%zu): %s.", heading, names->count, summary.chars);
    return RK_OK;
}
