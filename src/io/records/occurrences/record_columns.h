/* The columns of an occurrence table, and access to their fields. */
#pragma once

#include "io/records/coordinates/point_columns.h"
#include "io/table/block_reader.h"

typedef enum {
    /* The coordinate columns of point_columns.h come first. */
    RK_COLUMN_X = RK_POINT_COLUMN_X,
    RK_COLUMN_Y = RK_POINT_COLUMN_Y,
    /* Sources of the species name, in order of preference. */
    RK_COLUMN_SPECIES = RK_POINT_COLUMN_COUNT,
    RK_COLUMN_SCIENTIFIC_NAME,
    RK_COLUMN_EPITHET,
    RK_COLUMN_SPECIES_CODE,
    RK_COLUMN_TAXON_ID,
    RK_COLUMN_NAME, /* a species name in some files, and a site name in others */

    RK_COLUMN_GENUS,
    RK_COLUMN_RANK,
    RK_COLUMN_CATEGORY,
    RK_COLUMN_PRESENCE,
    RK_COLUMN_RED_LIST_PRESENCE,
    /* Truncated Shapefile names, either of which may be occurrenceStatus. */
    RK_COLUMN_TRUNCATED_OCCURRENCE_1,
    RK_COLUMN_TRUNCATED_OCCURRENCE_2,
    RK_COLUMN_STATUS,
    RK_COLUMN_INDIVIDUAL_COUNT,
    RK_COLUMN_BASIS,
    RK_COLUMN_CAPTIVE,
    RK_COLUMN_ESTABLISHMENT,
    RK_COLUMN_DEGREE_OF_ESTABLISHMENT,
    RK_COLUMN_ORIGIN,
    RK_COLUMN_INTRODUCED,
    RK_COLUMN_NATIVE,
    RK_COLUMN_EXOTIC,
    RK_COLUMN_QUALITY_GRADE,
    RK_COLUMN_APPROVED,
    RK_COLUMN_UNCERTAINTY,
    /* Likewise, these may be coordinateUncertaintyInMeters, coordinatePrecision or coordinates_obscured. */
    RK_COLUMN_TRUNCATED_COORDINATE,
    RK_COLUMN_TRUNCATED_COORDINATE_1,
    RK_COLUMN_OBSCURED,
    RK_COLUMN_GEOPRIVACY,
    RK_COLUMN_TAXON_GEOPRIVACY,
    RK_COLUMN_WITHHELD,
    RK_COLUMN_GENERALIZATIONS,
    RK_COLUMN_YEAR,
    RK_COLUMN_MONTH,
    RK_COLUMN_DATE,
    RK_COLUMN_CHECKLIST_GROUP,
    RK_COLUMN_EVENT,
    RK_COLUMN_PARENT_EVENT,
    RK_COLUMN_PUBLISHER_MARKER, /* implies a publisher's download or marine data */
    RK_RECORD_COLUMN_COUNT
} rk_record_column;

/* Fills `requests`, which borrow column names from `options`. */
void rk_init_record_requests(const rk_record_options *options,
                             rk_column_request requests[RK_RECORD_COLUMN_COUNT]);

/* The current row of `block`. */
typedef struct {
    const rk_block_reader *reader;
    const rk_row_block *block;
    const rk_field *inherited; /* by column, the value for an empty field; or nullptr */
} rk_record_row;

/* `column` is an rk_record_column. Returns an empty field if the table lacks it. */
static inline rk_field rk_record_row_get_field(const rk_record_row *row, size_t column) {
    rk_field field = rk_block_reader_get_field(row->reader, row->block, column);
    return !field.length && row->inherited ? row->inherited[column] : field;
}

/* A bitset of rk_record_column values. */
typedef uint64_t rk_column_set;
static_assert(RK_RECORD_COLUMN_COUNT <= 64, "rk_column_set needs one bit per column");

/* Returns the columns present in a table that was opened with rk_init_record_requests' requests. */
rk_column_set rk_get_record_columns(const rk_block_reader *reader);

static inline bool rk_column_set_contains(rk_column_set set, rk_record_column column) {
    return set >> column & 1;
}
