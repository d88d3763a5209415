#include "io/records/read_records.h"

#include "base/memory.h"
#include "cleaning/record_assembly.h"
#include "cleaning/thinning.h"
#include "io/records/occurrences/container_scan.h"
#include "io/records/occurrences/filter_options.h"
#include "io/table/csv_writer.h"
#include "io/vector/shape_reader.h"

#include <string.h>

/* Reading the stream is serial, so more threads than this would only wait for it. */
static constexpr size_t MAX_SCANNER_COUNT = 16;

static rk_status init_record_reader(rk_context *ctx, rk_record_reader *reader, bool logs_dropped_rows) {
    const rk_record_options *options = reader->options;
    size_t scanner_count = RK_MIN(rk_get_thread_count(ctx), MAX_SCANNER_COUNT);
    rk_init_record_requests(options, reader->requests);
    RK_TRY(rk_parse_record_filters(ctx, options, &reader->filters));
    if (options->within_path)
        RK_TRY(rk_region_read(ctx, options->within_path, &reader->filters.region));
    reader->dictionary.keeps_unidentified = reader->filters.is_disabled[RK_DROP_UNIDENTIFIED];
    RK_TRY(rk_species_dictionary_read_synonyms(ctx, &reader->dictionary, options));
    if (options->taxa_path)
        RK_TRY(rk_species_dictionary_read_taxa(ctx, &reader->dictionary, options->taxa_path));
    RK_TRY(RK_NEW_ALIGNED(reader->scanners, scanner_count));
    reader->scanner_count = scanner_count;
    for (rk_scanner *scanner = reader->scanners; scanner < reader->scanners + scanner_count; scanner++) {
        scanner->buffer.logs_dropped_rows = logs_dropped_rows;
        scanner->error_context = rk_context_new();
        if (!scanner->error_context)
            return rk_fail(ctx, RK_ERROR_MEMORY, "out of memory");
        RK_TRY(rk_point_parser_init(ctx, options->crs, &scanner->point_parser));
    }
    return RK_OK;
}

static void rk_record_reader_free(rk_record_reader *reader) {
    for (size_t i = 0; i < reader->scanner_count; i++) {
        rk_scanner *scanner = &reader->scanners[i];
        rk_record_buffer_free(&scanner->buffer);
        rk_species_cache_free(&scanner->species_cache);
        rk_point_parser_free(&scanner->point_parser);
        rk_row_block_free(&scanner->block);
        rk_context_free(scanner->error_context);
    }
    free(reader->scanners);
    rk_record_filters_free(&reader->filters);
    rk_species_dictionary_free(&reader->dictionary);
    rk_string_list_free(&reader->table_names);
}

/* Scans the file at `path`, and appends its entry to `pipe_checksums`. */
static rk_status read_file(rk_context *ctx, rk_record_reader *reader, const char *path,
                           rk_string_list *pipe_checksums) {
    RK_AUTO_PTR(rk_container) container = nullptr;
    rk_checksum checksum = {};
    RK_TRY(rk_container_open(ctx, path, &container));
    RK_TRY(rk_scan_container(ctx, reader, container));
    if (container->hash)
        RK_TRY(rk_sha256_finish(ctx, container->hash, &checksum));
    return rk_string_list_add(ctx, pipe_checksums, checksum.hex, strlen(checksum.hex));
}

/* Combines the scanners' buffers into `records`. All dropped rows end up in the first scanner's buffer. */
static rk_status merge_buffers(rk_context *ctx, rk_record_reader *reader, rk_records *records,
                               rk_cleaning_summary *summary) {
    rk_record_buffer *buffers[MAX_SCANNER_COUNT] = {&reader->scanners[0].buffer};
    for (size_t i = 1; i < reader->scanner_count; i++) {
        buffers[i] = &reader->scanners[i].buffer;
        RK_TRY(rk_record_buffer_merge(ctx, buffers[0], buffers[i]));
    }
    RK_TRY(rk_resolve_deferred_records(ctx, buffers[0], reader->options->thinning_km));
    return rk_assemble_records(ctx, buffers, reader->scanner_count, &reader->dictionary.names, records,
                               summary);
}

static rk_status fail_without_records(rk_context *ctx, const rk_string_list *table_names,
                                      const rk_cleaning_summary *summary) {
    RK_AUTO(rk_string_buffer) message = {};
    RK_TRY(rk_string_list_summarize(ctx, table_names, 3, &message));
    if (!summary->rows_read)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s: there is a header but no row; export it again",
                       message.chars);
    RK_TRY(rk_string_buffer_printf(ctx, &message, ": no row is usable. "));
    RK_TRY(rk_cleaning_summary_format(ctx, summary, &message));
    return rk_fail(ctx, RK_ERROR_INPUT, "%s", message.chars);
}

static rk_status write_dropped_rows(rk_context *ctx, rk_record_buffer *buffer,
                                    const rk_string_list *table_names, const char *path) {
    RK_AUTO_PTR(rk_csv) csv = nullptr;
    RK_TRY(rk_csv_open(ctx, path, "file,line,reason", &csv));
    rk_record_buffer_sort_dropped_rows(buffer);
    for (size_t i = 0; i < buffer->dropped_row_count; i++) {
        rk_dropped_row row = rk_unpack_row_id(buffer->dropped_rows[i]);
        rk_csv_write_string(csv, table_names->items[row.table_index]);
        rk_csv_write_count(csv, row.line);
        rk_csv_write_string(csv, rk_drop_reason_get_label(row.reason));
        rk_csv_end_row(csv);
    }
    return rk_csv_finish(ctx, csv);
}

rk_status rk_records_read(rk_context *ctx, const rk_record_options *options, rk_files files,
                          const char *dropped_path, rk_records *records, rk_cleaning_summary *summary) {
    if (files.count == 0)
        return rk_fail(ctx, RK_ERROR_USAGE, "expected at least one file of records");
    RK_AUTO(rk_record_reader) reader = {
        .options = options, .dictionary = RK_SPECIES_DICTIONARY_INITIALIZER, .file_count = files.count};
    RK_TRY(init_record_reader(ctx, &reader, dropped_path));
    for (; reader.file_index < files.count; reader.file_index++)
        RK_TRY(read_file(ctx, &reader, files.paths[reader.file_index], &summary->pipe_checksums));
    RK_TRY(rk_report_progress(ctx, RK_READ_RECORDS_STAGE, 1));
    RK_TRY(merge_buffers(ctx, &reader, records, summary));
    if (!summary->rows_used)
        return fail_without_records(ctx, &reader.table_names, summary);
    RK_TRY(rk_species_dictionary_report_merges(ctx, &reader.dictionary));
    return dropped_path
               ? write_dropped_rows(ctx, &reader.scanners[0].buffer, &reader.table_names, dropped_path)
               : RK_OK;
}
