/* Parses and filters the rows of one occurrence table in parallel, into per-thread record buffers. */
#pragma once

#include "cleaning/coordinate_diagnostics.h"
#include "cleaning/record_buffer.h"
#include "io/records/occurrences/event_table.h"
#include "io/records/occurrences/realm_columns.h"
#include "io/records/occurrences/row_filter.h"
#include "io/records/occurrences/species_column.h"

/* One thread's state, reused for all tables. It is aligned so that threads share no cache line. */
typedef struct {
    alignas(64) rk_record_buffer buffer;
    rk_species_cache species_cache;
    rk_point_parser point_parser; /* for --crs */
    rk_row_block block;
    rk_row_filter row_filter;
    rk_realm_reader realm_reader;
    rk_coordinate_diagnostics diagnostics;
    /* Errors are stored per thread, so that the one with the lowest line number is reported. */
    rk_context *error_context;
    rk_status status;
} rk_scanner;

/* The state shared by all input files. */
typedef struct {
    const rk_record_options *options;
    rk_column_request requests[RK_RECORD_COLUMN_COUNT];
    rk_record_filters filters;
    rk_species_dictionary dictionary;
    rk_scanner *scanners;
    size_t scanner_count;
    rk_string_list table_names;    /* of the tables read so far, by the table index of rk_row_id */
    size_t file_index, file_count; /* for progress reports */
} rk_record_reader;

/* One table, whose header has been read. */
typedef struct {
    const rk_container *container;
    size_t member;
    rk_block_reader *reader;
    const rk_event_table *events; /* the events that rows inherit fields from, or nullptr */
    size_t event_column;          /* the index of the column that refers to `events` */
} rk_record_source;

#define RK_READ_RECORDS_STAGE "Reading records"

/* Adds every row of `source` to a scanner's buffer. Returns RK_ERROR_INPUT if a row is malformed, a required
 * column is missing, or the coordinates fail rk_validate_coordinates. */
rk_status rk_scan_table(rk_context *ctx, rk_record_reader *record_reader, const rk_record_source *source);
