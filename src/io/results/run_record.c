#include "io/results/run_record.h"

#include "io/checksum.h"
#include "io/file.h"
#include "io/json.h"

#include <sys/stat.h>

rk_status rk_append_file_checksum(rk_context *ctx, json_t *list, const char *name, const char *path,
                                  const char *known_checksum) {
    rk_checksum checksum = {};
    struct stat file_status;
    /* A directory, such as an unpacked archive, has no checksum. */
    if (!*known_checksum && stat(path, &file_status) == 0 && S_ISREG(file_status.st_mode))
        RK_TRY(rk_checksum_compute_file(ctx, path, &checksum));
    const char *hex = *known_checksum ? known_checksum : checksum.hex;
    if (json_array_append_new(list, json_pack("{s:o, s:s?}", "file", rk_json_from_string(name), "sha256",
                                              *hex ? hex : nullptr)))
        return rk_fail(ctx, RK_ERROR_MEMORY, "out of memory for the list of files");
    return RK_OK;
}

static json_t *drop_counts_to_json(const rk_cleaning_summary *summary) {
    json_t *counts = json_object();
    for (rk_drop_reason reason = 0; reason < RK_DROP_REASON_COUNT; reason++)
        if (summary->drop_counts[reason])
            json_object_set_new(counts, rk_drop_reason_get_label(reason),
                                json_integer((json_int_t)summary->drop_counts[reason]));
    return counts;
}

rk_status rk_run_record_write(rk_context *ctx, const rk_run_record *record, const char *path) {
    const rk_cleaning_summary *summary = record->cleaning_summary;
    RK_AUTO_FREE char *text = nullptr;
    FILE *file = nullptr;
    json_t *document =
        json_pack("{s:s, s:I, s:O, s:O, s:O, s:I, s:I, s:I, s:o}", "version", rk_version(), "seed",
                  (json_int_t)record->seed, "settings", record->settings, "inputs", record->inputs, "outputs",
                  record->outputs, "rows_read", (json_int_t)summary->rows_read, "rows_used",
                  (json_int_t)summary->rows_used, "rows_dropped", (json_int_t)summary->rows_dropped,
                  "dropped_by_reason", drop_counts_to_json(summary));
    RK_TRY(rk_json_dump(ctx, document, JSON_INDENT(2), &text));
    RK_TRY(rk_file_open(ctx, path, "w", &file));
    fprintf(file, "%s\n", text);
    return rk_file_finish(ctx, path, &file);
}
