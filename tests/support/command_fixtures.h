/* Writes occurrence records for tests of commands, and reads the outputs of those commands. */
#pragma once

#include "support/gis_fixtures.h"

#include "models/model.h"

#include <stdcountof.h>

/* A network that trains quickly, and can still learn a compact range. */
#define TINY_SINR                                                                                            \
    "--model sinr --width 24 --blocks 1 --epochs 20 --batch-size 32 --learning-rate 0.01 --positive-weight " \
    "4"

/* The command-line options of each model that needs no layers, for tests that all of them must pass. */
constexpr size_t MODEL_COUNT = 4;
extern const char *const MODELS[MODEL_COUNT];

/* These append to the table of records at `path`, and create it if it does not exist. Longitudes may exceed
 * 180.
 */
void add_records(const char *path, const char *species, const rk_point *points, size_t count);
void add_random_records(const char *path, const char *species, rk_box box, size_t count);
#define ADD_RECORDS(path, species, ...)                                                                      \
    add_records(path, species, (rk_point[]){__VA_ARGS__}, countof(((rk_point[]){__VA_ARGS__})))
/* Writes records.csv, with 60 records each of "Alpha a" in 20..24 E, 0..4 N, "Beta b" in 26..29 E, 14..11 S
 * and "Gamma c" in 62..60 W, 6..4 S. */
void write_three_species(void);
/* Writes `box` as a GeoJSON polygon. */
void write_box(const char *path, rk_box box);

/* These return the field of a CSV table in `column` and in the row whose first field is `key`. The number for
 * NA is NaN. */
const char *read_table_text(const char *path, const char *key, const char *column);
double read_table_number(const char *path, const char *key, const char *column);

/* These query a species' polygons in a file of ranges, using GDAL. The area is geodesic, and the test fails
 * if the geometry is invalid. */
bool range_contains(const char *path, const char *species, rk_point point);
double read_range_area_km2(const char *path, const char *species);

/* The caller frees the model. */
rk_model load_model(const char *path);
/* Returns the unmasked score of `species` at `point`. */
float score_point(const rk_model *model, const char *species, rk_point point);
