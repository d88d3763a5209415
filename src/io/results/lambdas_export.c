#include "io/results/lambdas_export.h"

#include "data/name_notes.h"
#include "io/file.h"
#include "io/model/lambdas_model.h"
#include "io/species_file_names.h"
#include "io/table/csv_writer.h"
#include "models/maxent/options.h"
#include "models/maxent/parameters.h"
#include "models/maxent/view.h"

#include <math.h>
#include <string.h>

static const char SUMMARY_FILE_NAME[] = "maxent.csv";
constexpr int SUMMARY_DIGITS = 9;

/* The order of each species' files in the list of names. The summary comes after all of them. */
enum { LAMBDAS_FILE, CURVE_FILE, FILES_PER_SPECIES };

rk_status rk_lambdas_list_file_names(rk_context *ctx, const rk_model *model,
                                     const rk_species_selection *selection, rk_string_list *file_names) {
    for (size_t i = 0; i < selection->count; i++) {
        const char *species = model->species.items[selection->indexes[i]];
        RK_TRY(rk_add_species_file_name(ctx, species, RK_LAMBDAS_EXTENSION, file_names));
        RK_TRY(rk_add_species_file_name(ctx, species, RK_OMISSION_CURVE_SUFFIX, file_names));
    }
    RK_TRY(rk_check_unique_file_names(ctx, file_names));
    return rk_string_list_add(ctx, file_names, SUMMARY_FILE_NAME, strlen(SUMMARY_FILE_NAME));
}

typedef rk_status format_callback(rk_context *ctx, rk_schema schema, const rk_parameter *parameters,
                                  rk_string_buffer *contents);

static rk_status write_species_file(rk_context *ctx, const rk_maxent_view *view,
                                    const rk_parameter *parameters, format_callback *format,
                                    const char *path) {
    RK_AUTO(rk_string_buffer) contents = {};
    RK_AUTO_PTR(FILE) file = nullptr;
    RK_TRY(format(ctx, (rk_schema){view->variables, view->model->predictors.count}, parameters, &contents));
    RK_TRY(rk_file_open(ctx, path, "wb", &file));
    fwrite(contents.chars, 1, contents.length, file);
    return rk_file_finish(ctx, path, &file);
}

static void write_summary_row(rk_csv *csv, const char *species, const char *file_name,
                              rk_maxent_header header) {
    char feature_letters[sizeof RK_FEATURE_LETTERS] = "";
    for (size_t i = 0, length = 0; RK_FEATURE_LETTERS[i]; i++)
        if (header.feature_classes >> i & 1)
            feature_letters[length++] = RK_FEATURE_LETTERS[i];
    /* A model that was read from .lambdas files has no record of its fit. */
    bool has_fit_metadata = header.regularization_multiplier > 0;
    rk_csv_write_string(csv, species);
    rk_csv_write_string(csv, file_name);
    rk_csv_write_string(csv, has_fit_metadata ? feature_letters : "NA");
    rk_csv_write_number(csv, has_fit_metadata ? header.regularization_multiplier : NAN, SUMMARY_DIGITS);
    rk_csv_write_number(csv, has_fit_metadata ? header.gain : NAN, SUMMARY_DIGITS);
    rk_csv_write_number(csv, header.entropy, SUMMARY_DIGITS);
    rk_csv_write_number(csv, header.background_size, SUMMARY_DIGITS);
    rk_csv_write_count(csv, header.feature_count);
    rk_csv_end_row(csv);
}

rk_status rk_lambdas_export(rk_context *ctx, const rk_model *model, const rk_species_selection *selection,
                            const rk_string_list *file_names, const rk_staging *staging) {
    RK_AUTO(rk_maxent_view) view = {};
    RK_AUTO_PTR(rk_csv) summary = nullptr;
    RK_AUTO(rk_string_list) failed_species = {};
    RK_TRY(rk_maxent_view_open(ctx, model, &view));
    RK_TRY(rk_csv_open(ctx, rk_staging_get_path(staging, file_names->count - 1),
                       "species,file,features,regularisation,gain,entropy,background,weights", &summary));
    for (size_t i = 0; i < selection->count; i++) {
        const char *species = model->species.items[selection->indexes[i]];
        const rk_parameter *parameters = rk_maxent_view_select_species(&view, selection->indexes[i]);
        if (!parameters) {
            RK_TRY(rk_string_list_add(ctx, &failed_species, species, strlen(species)));
            continue;
        }
        size_t first_file = i * FILES_PER_SPECIES;
        rk_maxent_header header = rk_maxent_get_header(parameters);
        RK_TRY(write_species_file(ctx, &view, parameters, rk_lambdas_format,
                                  rk_staging_get_path(staging, first_file + LAMBDAS_FILE)));
        if (header.curve_length)
            RK_TRY(write_species_file(ctx, &view, parameters, rk_lambdas_format_curve,
                                      rk_staging_get_path(staging, first_file + CURVE_FILE)));
        write_summary_row(summary, species, file_names->items[first_file + LAMBDAS_FILE], header);
    }
    RK_TRY(rk_csv_finish(ctx, summary));
    return rk_note_names(ctx, "Failed, so without a file", &failed_species);
}
