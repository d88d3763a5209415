/* The command clean: writes the records that pass the filters. */
#include "commands/command_table.h"
#include "commands/stages/fit_inputs.h"
#include "commands/stages/option_validation.h"
#include "io/records/read_records.h"
#include "io/results/record_table.h"
#include "io/staging/staging.h"

rk_status rk_clean(rk_context *ctx, const rk_settings *settings, rk_files files, const char *table_path) {
    RK_AUTO_PTR(rk_staging) table_staging = nullptr;
    RK_AUTO_PTR(rk_staging) dropped_staging = nullptr;
    RK_AUTO(rk_records) records = {};
    RK_AUTO(rk_cleaning_summary) summary = {};
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_CLEAN, settings, nullptr, files));
    RK_TRY(rk_validate_table_path(ctx, table_path));
    if (table_path)
        RK_TRY(rk_staging_open_file(ctx, table_path, settings->run.force, &table_staging));
    if (settings->command.dropped_path)
        RK_TRY(
            rk_staging_open_file(ctx, settings->command.dropped_path, settings->run.force, &dropped_staging));

    RK_TRY(rk_records_read(ctx, &settings->records, files,
                           dropped_staging ? rk_staging_get_path(dropped_staging, 0) : nullptr, &records,
                           &summary));
    RK_TRY(rk_record_table_write(ctx, &records,
                                 table_staging ? rk_staging_get_path(table_staging, 0) : nullptr));
    if (dropped_staging)
        RK_TRY(rk_staging_commit(ctx, dropped_staging));
    if (table_staging)
        RK_TRY(rk_staging_commit(ctx, table_staging));
    return rk_note_cleaning_summary(ctx, &summary);
}
