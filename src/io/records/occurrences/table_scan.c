#include "io/records/occurrences/table_scan.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    rk_record_reader *record_reader;
    const rk_record_source *source;
    size_t table_index;
    rk_species_column species_column;
    rk_point_layout layout;
    bool has_own_crs, has_checklist_groups, is_thinning;

    pthread_mutex_t lock; /* guards source->reader and is_stopped */
    bool is_stopped;
} scan_job;

/* Returns the number in eBird's ID of a shared checklist, such as G1234567, or 0 for any other text. */
static uint32_t parse_checklist_group(const rk_record_row *row) {
    rk_field text = rk_record_row_get_field(row, RK_COLUMN_CHECKLIST_GROUP);
    double number = 0;
    return rk_field_consume_prefix(&text, "G") && rk_field_parse_number(text, '.', &number) && number > 0 &&
                   number < UINT32_MAX
               ? (uint32_t)number
               : 0;
}

static bool contains_digit(rk_field text) {
    for (size_t i = 0; i < text.length; i++)
        if (rk_is_digit(text.chars[i]))
            return true;
    return false;
}

/* Parses the coordinates of `row`, and adds them to the scanner's diagnostics. */
static rk_status read_point(rk_context *ctx, const scan_job *job, rk_scanner *scanner,
                            const rk_record_row *row, rk_parsed_point *parsed) {
    static const rk_point_parser WGS84_PARSER = {};
    rk_field x = rk_record_row_get_field(row, RK_COLUMN_X), y = rk_record_row_get_field(row, RK_COLUMN_Y);
    if (job->layout.is_complex) {
        rk_field fields[RK_POINT_COLUMN_COUNT];
        for (size_t column = 0; column < RK_POINT_COLUMN_COUNT; column++)
            fields[column] = rk_record_row_get_field(row, column);
        RK_TRY(rk_parse_point_fields(ctx, &scanner->point_parser, &job->layout, fields, row->block->line,
                                     parsed));
    } else {
        rk_parse_point(job->has_own_crs ? &WGS84_PARSER : &scanner->point_parser, x, y, parsed);
    }
    bool is_invalid = parsed->drop_reason == RK_DROP_INVALID_COORDINATES;
    if (is_invalid) {
        RK_TRY(rk_block_reader_check_utf8(ctx, row->reader, row->block, x));
        RK_TRY(rk_block_reader_check_utf8(ctx, row->reader, row->block, y));
    }
    rk_coordinate_anomaly *anomaly = rk_coordinate_diagnostics_add(
        &scanner->diagnostics, parsed, is_invalid && contains_digit(x) && contains_digit(y));
    if (anomaly) {
        anomaly->line = row->block->line;
        snprintf(anomaly->x, sizeof anomaly->x, "%.*s", RK_FIELD_FORMAT_ARGS(x));
        snprintf(anomaly->y, sizeof anomaly->y, "%.*s", RK_FIELD_FORMAT_ARGS(y));
    }
    if (parsed->drop_reason == RK_DROP_ZERO_COORDINATES &&
        job->record_reader->filters.is_disabled[RK_DROP_ZERO_COORDINATES])
        parsed->drop_reason = RK_NOT_DROPPED;
    return RK_OK;
}

static rk_status scan_row(rk_context *ctx, const scan_job *job, rk_scanner *scanner,
                          const rk_record_row *row) {
    rk_species_entry species = {.drop_reason = RK_DROP_UNIDENTIFIED};
    rk_row_id row_id = rk_make_row_id(job->table_index, row->block->line);
    if (!scanner->row_filter.name_rule_count || !rk_row_filter_is_unidentified(&scanner->row_filter, row))
        RK_TRY(rk_species_column_read(ctx, &job->species_column, &scanner->species_cache, row, &species));
    if (species.drop_reason != RK_NOT_DROPPED)
        return rk_record_buffer_drop(ctx, &scanner->buffer, RK_NO_SPECIES_ID, row_id, species.drop_reason);

    rk_parsed_point parsed;
    RK_TRY(read_point(ctx, job, scanner, row, &parsed));
    rk_drop_reason reason = parsed.drop_reason;
    rk_record_flag flag = RK_RECORD_UNFLAGGED;
    if (reason == RK_NOT_DROPPED)
        RK_TRY(rk_row_filter_apply(ctx, &scanner->row_filter, row, parsed.point, &reason, &flag));
    if (reason != RK_NOT_DROPPED)
        return rk_record_buffer_drop(ctx, &scanner->buffer, species.id, row_id, reason);
    rk_realm_hints hints =
        scanner->realm_reader.has_columns ? rk_realm_reader_read_row(&scanner->realm_reader, row->block) : 0;
    if (hints)
        RK_TRY(rk_record_buffer_add_hints(ctx, &scanner->buffer, species.id, hints));
    uint32_t group = job->has_checklist_groups ? parse_checklist_group(row) : 0;
    if (group || job->is_thinning)
        return rk_record_buffer_defer(ctx, &scanner->buffer,
                                      (rk_deferred_record){.point = parsed.point,
                                                           .row_id = row_id,
                                                           .species_id = species.id,
                                                           .checklist_group = group,
                                                           .flag = flag});
    return rk_record_buffer_keep(ctx, &scanner->buffer, species.id, flag, parsed.point);
}

static rk_status scan_block(rk_context *ctx, const scan_job *job, rk_scanner *scanner) {
    const rk_record_source *source = job->source;
    rk_field inherited[RK_RECORD_COLUMN_COUNT];
    rk_record_row row = {source->reader, &scanner->block, source->events ? inherited : nullptr};
    for (bool has_row = true;;) {
        RK_TRY(rk_block_reader_parse_row(ctx, source->reader, &scanner->block, &has_row));
        if (!has_row)
            return RK_OK;
        if (source->events)
            rk_event_table_get_fields(
                source->events, rk_row_block_get_field(&scanner->block, source->event_column), inherited);
        RK_TRY(scan_row(ctx, job, scanner, &row));
    }
}

/* Reads the scanner's next block, and sets *progress from 0 to 1. Returns false at the end of the table, or
 * once any scanner has failed or passed `should_stop`. */
static bool read_next_block(scan_job *job, rk_scanner *scanner, bool should_stop, double *progress) {
    pthread_mutex_lock(&job->lock);
    job->is_stopped |= should_stop;
    if (!job->is_stopped) {
        scanner->status =
            rk_block_reader_read_block(scanner->error_context, job->source->reader, &scanner->block);
        job->is_stopped = scanner->status != RK_OK || !scanner->block.size;
    }
    bool has_block = !job->is_stopped;
    pthread_mutex_unlock(&job->lock);
    *progress =
        ((double)job->record_reader->file_index + 0.99 * rk_container_get_progress(job->source->container)) /
        (double)job->record_reader->file_count;
    return has_block;
}

/* An rk_task in which scanner number `index` reads and scans blocks until none remain. */
static rk_status run_scanner(rk_context *ctx, void *job_pointer, size_t index, size_t thread) {
    scan_job *job = job_pointer;
    rk_scanner *scanner = &job->record_reader->scanners[index];
    rk_status status = RK_OK;
    double progress = 0;
    while (read_next_block(job, scanner, status != RK_OK || scanner->status != RK_OK, &progress)) {
        scanner->status = scan_block(scanner->error_context, job, scanner);
        if (thread == 0)
            status = rk_report_progress(ctx, RK_READ_RECORDS_STAGE, progress);
    }
    return status;
}

/* Copies the scanners' error with the lowest line number, if there is one, to `ctx`. */
static rk_status report_first_error(rk_context *ctx, const rk_record_reader *record_reader) {
    const rk_scanner *first = nullptr;
    for (const rk_scanner *scanner = record_reader->scanners;
         scanner < record_reader->scanners + record_reader->scanner_count; scanner++)
        if (scanner->status != RK_OK && (!first || scanner->block.line < first->block.line))
            first = scanner;
    return first ? rk_fail(ctx, first->status, "%s", rk_context_error(first->error_context)) : RK_OK;
}

/* The axis order is trusted for projected coordinates, for publishers' downloads and marine data, and if the
 * user specified both columns. */
static rk_validation_level select_validation_level(const scan_job *job, rk_column_set columns) {
    const rk_record_options *options = job->record_reader->options;
    if (options->trust_coordinates)
        return RK_VALIDATE_NOTHING;
    bool is_projected = job->record_reader->scanners->point_parser.is_projected && !job->has_own_crs;
    bool is_order_known = rk_column_set_contains(columns, RK_COLUMN_PUBLISHER_MARKER) ||
                          (options->longitude_column && options->latitude_column);
    return is_projected || is_order_known ? RK_VALIDATE_BOUNDS : RK_VALIDATE_ALL;
}

/* Runs the scanners on the table, then validates their combined coordinate diagnostics. */
static rk_status run_scan(rk_context *ctx, scan_job *job, const rk_row_filter *row_filter) {
    rk_record_reader *record_reader = job->record_reader;
    size_t count = job->source->reader->is_at_end ? 1 : record_reader->scanner_count;
    for (size_t i = 0; i < count; i++) {
        record_reader->scanners[i].row_filter = *row_filter;
        rk_realm_reader_init(&record_reader->scanners[i].realm_reader, &job->source->reader->header);
        memset(&record_reader->scanners[i].diagnostics, 0, sizeof(rk_coordinate_diagnostics));
    }
    RK_TRY(rk_parallel_for(ctx, nullptr, count, run_scanner, job));
    RK_TRY(report_first_error(ctx, record_reader));
    for (size_t i = 1; i < count; i++)
        rk_coordinate_diagnostics_merge(&record_reader->scanners[0].diagnostics,
                                        &record_reader->scanners[i].diagnostics);
    return rk_validate_coordinates(ctx, record_reader->table_names.items[job->table_index],
                                   &record_reader->scanners[0].diagnostics,
                                   select_validation_level(job, row_filter->columns));
}

rk_status rk_scan_table(rk_context *ctx, rk_record_reader *record_reader, const rk_record_source *source) {
    const rk_record_options *options = record_reader->options;
    const char *name = source->reader->stream->name;
    rk_column_set columns =
        rk_get_record_columns(source->reader) | (source->events ? source->events->columns : 0);
    if (!rk_column_set_contains(columns, RK_COLUMN_X) || !rk_column_set_contains(columns, RK_COLUMN_Y))
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "%s has no decimalLongitude and decimalLatitude; specify other columns with --longitude and "
            "--latitude",
            name);
    if (record_reader->table_names.count == RK_MAX_INPUT_TABLES)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s: there are more tables than the limit of %zu; concatenate some", name,
                       RK_MAX_INPUT_TABLES);
    scan_job job = {.record_reader = record_reader,
                    .source = source,
                    .table_index = record_reader->table_names.count,
                    .lock = PTHREAD_MUTEX_INITIALIZER};
    job.has_own_crs = rk_container_has_crs(source->container, source->member) && !options->longitude_column;
    job.has_checklist_groups = rk_column_set_contains(columns, RK_COLUMN_CHECKLIST_GROUP) &&
                               !record_reader->filters.is_disabled[RK_DROP_SHARED_CHECKLIST];
    if (!job.has_own_crs)
        job.layout = rk_detect_point_layout(ctx, &record_reader->scanners->point_parser, name,
                                            &source->reader->header.names, source->reader->columns);
    job.is_thinning = !isnan(options->thinning_km);
    rk_row_filter row_filter;
    RK_TRY(rk_string_list_add(ctx, &record_reader->table_names, name, strlen(name)));
    RK_TRY(rk_row_filter_init(ctx, &record_reader->filters, source->reader, columns, &row_filter));
    RK_TRY(rk_species_column_select(ctx, options, &record_reader->dictionary, source->container,
                                    source->member, source->reader, columns, &job.species_column));
    rk_status status = run_scan(ctx, &job, &row_filter);
    pthread_mutex_destroy(&job.lock);
    return status;
}
