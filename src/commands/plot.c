/* The plot command: range maps as PNG, SVG or PDF figures. */
#include "base/parallel.h"
#include "commands/command_table.h"
#include "commands/stages/analysis/figure_source.h"
#include "commands/stages/species_option.h"
#include "io/species_file_names.h"
#include "io/staging/staging.h"
#include "report/figure/figure_writer.h"

#include <stdatomic.h>
#include <sys/stat.h>

static const char PROGRESS_STAGE[] = "Rendering figures";

typedef struct {
    const rk_settings *settings;
    rk_figure_format format;
    bool is_directory; /* the output is a directory with a file for each species */
    rk_figure_source source;
    rk_species_selection selection;
    rk_staging *staging;
    atomic_size_t missing_glyph_title_count;
} plot_run;

static void plot_run_free(plot_run *run) {
    rk_staging_free(run->staging);
    rk_species_selection_free(&run->selection);
    rk_figure_source_free(&run->source);
}

static const char *get_species_name(const plot_run *run, size_t index) {
    return rk_figure_source_get_species(&run->source)->items[run->selection.indexes[index]];
}

/* Sets run->is_directory and run->format: from --format for a directory, and else from the file's extension.
 */
static rk_status resolve_format(rk_context *ctx, plot_run *run, const char *output_path) {
    const char *slash = strrchr(output_path, '/'), *base_name = slash ? slash + 1 : output_path;
    struct stat file_status;
    run->format = (rk_figure_format)run->settings->figure.format;
    run->is_directory =
        !strchr(base_name, '.') || (stat(output_path, &file_status) == 0 && S_ISDIR(file_status.st_mode));
    if (run->is_directory)
        return RK_OK;
    rk_figure_format format = 0;
    while (format < RK_FIGURE_FORMAT_COUNT && !rk_has_extension(output_path, RK_FIGURE_EXTENSIONS[format]))
        format++;
    if (format == RK_FIGURE_FORMAT_COUNT)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "%s: expected the extension .png, .svg or .pdf, or a directory ending in /",
                       output_path);
    if (run->settings->is_given[RK_OPT_FORMAT] && format != run->format)
        return rk_fail(ctx, RK_ERROR_USAGE, "the extension of %s selects a different format; omit --format",
                       output_path);
    run->format = format;
    return RK_OK;
}

static rk_status stage_output(rk_context *ctx, plot_run *run, const char *output_path) {
    bool force = run->settings->run.force;
    if (!run->is_directory && run->format != RK_FIGURE_PDF && run->selection.count > 1)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "%s can contain one species, but %zu are selected; select one, as in --species '%s', "
                       "or write a .pdf or a directory",
                       output_path, run->selection.count, get_species_name(run, 0));
    if (!run->is_directory)
        return rk_staging_open_file(ctx, output_path, force, &run->staging);
    RK_AUTO(rk_string_list) file_names = {};
    for (size_t i = 0; i < run->selection.count; i++)
        RK_TRY(rk_add_species_file_name(ctx, get_species_name(run, i), RK_FIGURE_EXTENSIONS[run->format],
                                        &file_names));
    RK_TRY(rk_check_unique_file_names(ctx, &file_names));
    return rk_staging_open_directory(ctx, output_path, (const char *const *)file_names.items,
                                     file_names.count, force, &run->staging);
}

/* In a directory, file `file_index` has the figure of that selected species. A single file has all figures.
 */
static rk_status write_figure_file(rk_context *ctx, void *job, size_t file_index, size_t) {
    plot_run *run = job;
    size_t figure_count = run->is_directory ? 1 : run->selection.count;
    RK_AUTO_PTR(rk_figure_writer) writer = nullptr;
    RK_TRY(rk_figure_writer_open(ctx, rk_staging_get_path(run->staging, file_index), run->format,
                                 &run->settings->figure, &writer));
    for (size_t i = 0; i < figure_count; i++) {
        RK_AUTO(rk_figure) figure = {};
        bool has_missing_glyphs = false;
        RK_TRY(rk_figure_source_read(ctx, &run->source, run->selection.indexes[file_index + i], &figure));
        RK_TRY(rk_figure_writer_add(ctx, writer, &figure, &has_missing_glyphs));
        run->missing_glyph_title_count += has_missing_glyphs;
        if (!run->is_directory)
            RK_TRY(rk_report_progress(ctx, PROGRESS_STAGE, (double)(i + 1) / (double)figure_count));
    }
    return rk_figure_writer_finish(ctx, writer);
}

/* Notes, under `heading`, the selected species that are not in the sorted list `available`. */
static rk_status note_missing_species(rk_context *ctx, const plot_run *run, const rk_string_list *available,
                                      const char *heading) {
    RK_AUTO(rk_string_list) missing = {};
    for (size_t i = 0; i < run->selection.count; i++) {
        const char *name = get_species_name(run, i);
        if (!rk_string_list_find(available, name, &(size_t){}))
            RK_TRY(rk_string_list_add(ctx, &missing, name, strlen(name)));
    }
    return rk_note_names(ctx, heading, &missing);
}

rk_status rk_plot(rk_context *ctx, const rk_settings *settings, const char *maps_path, rk_files record_files,
                  const char *output_path) {
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_PLOT, settings, maps_path, record_files));
    RK_AUTO(plot_run) run = {.settings = settings};
    RK_TRY(resolve_format(ctx, &run, output_path));
    RK_TRY(rk_figure_source_open(ctx, settings, maps_path, record_files, &run.source));
    RK_TRY(rk_select_species(ctx, settings->command.species, settings->records.encoding,
                             rk_figure_source_get_species(&run.source), "the ranges", &run.selection));
    if (!run.selection.count)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s contains no range, so there is nothing to plot", maps_path);
    RK_TRY(stage_output(ctx, &run, output_path));
    RK_TRY(run.is_directory
               ? rk_parallel_for(ctx, PROGRESS_STAGE, run.selection.count, write_figure_file, &run)
               : write_figure_file(ctx, &run, 0, 0));
    if (run.source.expert_ranges)
        RK_TRY(note_missing_species(ctx, &run, rk_range_reader_get_species(run.source.expert_ranges),
                                    "No expert range"));
    if (record_files.count)
        RK_TRY(note_missing_species(ctx, &run, &run.source.model.species, "No usable records"));
    RK_TRY(rk_staging_commit(ctx, run.staging));
    if (run.missing_glyph_title_count)
        rk_emit_note(
            ctx, "Titles with characters that no installed font has: %zu. Install a font, or give --title.",
            (size_t)run.missing_glyph_title_count);
    rk_emit_completion(ctx, output_path, "Plotted %zu species", run.selection.count);
    return RK_OK;
}
