/* Detects a table whose coordinates are systematically wrong: swapped, projected or unparsable. */
#pragma once

#include "base/context.h"
#include "cleaning/parsed_point.h"

#include <stdint.h>

constexpr size_t RK_DIAGNOSTIC_SAMPLE_SIZE = 400;

enum {
    RK_ANOMALY_LATITUDE_TOO_LARGE, /* would be in range with the axes swapped */
    RK_ANOMALY_PROJECTED,          /* large enough to be metres */
    RK_ANOMALY_INVALID,            /* contains digits, but cannot be parsed */
    RK_ANOMALY_WRONG_AXIS,         /* each coordinate has the other's hemisphere letter */
    RK_ANOMALY_TYPE_COUNT
};

/* The rows that have one type of anomaly. */
typedef struct {
    size_t count;
    size_t line;       /* of the first such row */
    char x[64], y[64]; /* its coordinate fields */
} rk_coordinate_anomaly;

typedef struct {
    uint64_t hash;
    rk_point point;
} rk_sampled_point;

/* Statistics of the rows of one table that one thread has read. Zero-initialize it. */
typedef struct {
    size_t row_count;         /* rows with two coordinate fields, valid or not */
    size_t unswappable_count; /* valid rows whose longitude would be out of range as a latitude */
    size_t wrapped_count;
    rk_coordinate_anomaly anomalies[RK_ANOMALY_TYPE_COUNT];
    /* The distinct points with the highest hashes: a random sample that does not depend on row order. */
    rk_sampled_point sample[2 * RK_DIAGNOSTIC_SAMPLE_SIZE];
    size_t sample_count, sorted_count;
    uint64_t min_hash; /* a point must exceed this to enter the sample */
} rk_coordinate_diagnostics;

/* Adds one row. `has_digits` applies only to unparsable coordinates, and means that both fields contain a
 * digit. If the row is the first with its type of anomaly, returns that anomaly, whose line, x and y the
 * caller must set. Otherwise returns nullptr. */
rk_coordinate_anomaly *rk_coordinate_diagnostics_add(rk_coordinate_diagnostics *diagnostics,
                                                     const rk_parsed_point *parsed, bool has_digits);
/* Adds the rows of `source` to `diagnostics`. */
void rk_coordinate_diagnostics_merge(rk_coordinate_diagnostics *diagnostics,
                                     const rk_coordinate_diagnostics *source);

typedef enum {
    RK_VALIDATE_NOTHING,
    RK_VALIDATE_BOUNDS, /* the axis order is reliable, so points at sea alone do not indicate a swap */
    RK_VALIDATE_ALL
} rk_validation_level;

/* Returns RK_ERROR_INPUT, with a remedy, if the table's coordinates appear systematically wrong. Otherwise
 * emits notes about anomalies and wrapped longitudes. */
rk_status rk_validate_coordinates(rk_context *ctx, const char *table_name,
                                  rk_coordinate_diagnostics *diagnostics, rk_validation_level level);
