/* Reads a table whose rows are sites, with predictor values as in Maxent's SWD (samples with data) format, or
 * with coordinates only. */
#pragma once

#include "data/predictors.h"
#include "io/records/coordinates/point_table.h"

typedef enum {
    RK_COORDINATES_IGNORED,
    RK_COORDINATES_ANY_UNITS, /* plain numbers, neither transformed nor range-checked */
    RK_COORDINATES_GEOGRAPHIC /* parsed as for records, into WGS 84 degrees */
} rk_coordinate_mode;

typedef struct {
    rk_coordinate_mode coordinate_mode;
    bool needs_species; /* the species column is required, unless --species-name is set */
    /* The predictors to read, or nullptr for every column except coordinates, species and presence. */
    const rk_predictors *predictors;
    /* Comma-separated names of categorical predictors, in addition to a data frame's factors; or nullptr. */
    const char *categorical;
} rk_site_request;

/* Zero-initialize it. */
typedef struct {
    rk_point_table points;
    rk_coordinate_mode coordinate_mode;
    const rk_record_options *options; /* borrowed */
    rk_string_list predictors;        /* their names; sorted, if the request specified none */
    size_t *columns;                  /* the column index of each predictor */
    size_t presence_column;           /* or RK_NO_COLUMN */
    bool *is_categorical;             /* by predictor */
    rk_legend legend;                 /* borrowed from the request's predictors */
    const rk_data_frame *frame;       /* nullptr unless the table is a serialized data frame */

    /* The current row. A value is NaN if its field is empty, NA or -9999. */
    rk_point point;
    float *values; /* by predictor */
} rk_site_table;

/* Returns RK_ERROR_INPUT if a requested column is missing or duplicated. The caller frees `table`, even after
 * a failure. */
rk_status rk_site_table_open(rk_context *ctx, const rk_record_options *options, const char *path,
                             rk_site_request request, rk_site_table *table);
void rk_site_table_free(rk_site_table *table);
/* Parses the next row into table->point and table->values, or sets *has_row to false at the end. */
rk_status rk_site_table_read_row(rk_context *ctx, rk_site_table *table, bool *has_row);

/* Adds the class names of the categorical predictors to `legend`. May consume all remaining rows. */
rk_status rk_site_table_list_classes(rk_context *ctx, rk_site_table *table, rk_legend *legend);
/* Returns RK_ERROR_INPUT if a data frame has a factor column for a continuous predictor. */
rk_status rk_site_table_check_factors(rk_context *ctx, const rk_site_table *table);

/* Returns whether the current row is a spreadsheet's totals row. */
bool rk_site_table_is_totals_row(const rk_site_table *table);

/* Returns whether the table has a species column. */
bool rk_site_table_has_species(const rk_site_table *table);
/* Sets `name` to the current row's normalized species name, which is empty if it is missing. */
rk_status rk_site_table_get_species(rk_context *ctx, const rk_site_table *table, rk_string_buffer *name);

typedef enum { RK_UNSURVEYED, RK_ABSENT, RK_PRESENT } rk_detection;
/* Parses the current row's field in `column`: 0, a positive count, or a term such as "present" or "no". A
 * missing value is RK_UNSURVEYED. Returns RK_ERROR_INPUT for any other text. */
rk_status rk_site_table_get_detection(rk_context *ctx, const rk_site_table *table, size_t column,
                                      rk_detection *out);
