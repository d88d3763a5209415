/* The assess command: the Red List's extent of occurrence (EOO) and area of occupancy (AOO), from records. */
#include "commands/command_table.h"
#include "commands/stages/fit_inputs.h"
#include "commands/stages/option_validation.h"
#include "commands/stages/species_option.h"
#include "io/records/read_records.h"
#include "io/results/analysis/assessment_tables.h"
#include "io/staging/staging.h"

enum { ASSESSMENT_TABLE, DROPPED_TABLE, OUTLIER_TABLE, OUTPUT_COUNT };

/* Both members are nullptr for a table that has no output path. */
typedef struct {
    rk_staging *stagings[OUTPUT_COUNT];
    const char *paths[OUTPUT_COUNT];
} staged_tables;

static void staged_tables_free(staged_tables *tables) {
    for (size_t i = 0; i < OUTPUT_COUNT; i++)
        rk_staging_free(tables->stagings[i]);
}

static rk_status stage_tables(rk_context *ctx, const rk_settings *settings, const char *table_path,
                              staged_tables *out) {
    const char *paths[OUTPUT_COUNT] = {table_path, settings->command.dropped_path,
                                       settings->command.outliers_path};
    for (size_t i = 0; i < OUTPUT_COUNT; i++) {
        if (!paths[i])
            continue;
        RK_TRY(rk_validate_table_path(ctx, paths[i]));
        RK_TRY(rk_staging_open_file(ctx, paths[i], settings->run.force, &out->stagings[i]));
        out->paths[i] = rk_staging_get_path(out->stagings[i], 0);
    }
    return RK_OK;
}

rk_status rk_assess(rk_context *ctx, const rk_settings *settings, rk_files record_files,
                    const char *table_path) {
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_ASSESS, settings, nullptr, record_files));
    if (!isnan(settings->records.thinning_km))
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "thinned records would underestimate EOO and AOO; leave --thin out");
    RK_AUTO(staged_tables) tables = {};
    RK_TRY(stage_tables(ctx, settings, table_path, &tables));

    RK_AUTO(rk_records) records = {};
    RK_AUTO(rk_cleaning_summary) summary = {};
    RK_AUTO(rk_string_list) names = {};
    RK_AUTO(rk_species_selection) selection = {};
    RK_AUTO_FREE rk_species_assessment *rows = nullptr;
    RK_TRY(rk_records_read(ctx, &settings->records, record_files, tables.paths[DROPPED_TABLE], &records,
                           &summary));
    RK_TRY(rk_list_input_species(ctx, &records, &summary, &names));
    RK_TRY(rk_select_species(ctx, settings->command.species, settings->records.encoding, &names,
                             "the records", &selection));
    RK_TRY(rk_assess_input_species(ctx, &records, &summary, &names, &selection, &rows));

    if (tables.paths[OUTLIER_TABLE])
        RK_TRY(rk_write_outlier_table(ctx, &records, rows, selection.count, tables.paths[OUTLIER_TABLE]));
    RK_TRY(rk_write_assessment_table(ctx, rows, selection.count, tables.paths[ASSESSMENT_TABLE]));
    for (size_t i = OUTPUT_COUNT; i-- > 0;)
        if (tables.stagings[i])
            RK_TRY(rk_staging_commit(ctx, tables.stagings[i]));
    RK_TRY(rk_note_cleaning_summary(ctx, &summary));
    rk_emit_note(ctx,
                 "Areas from records are only as complete as the survey, and a Red List category takes more "
                 "than an area limit.");
    return RK_OK;
}
