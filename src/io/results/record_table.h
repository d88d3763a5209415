/* Writes occurrence records as CSV with the columns species, longitude and latitude. */
#pragma once

#include "data/records.h"
#include "io/table/csv_writer.h"
#include "simulate/simulation.h"

#define RK_RECORD_TABLE_HEADER "species,longitude,latitude"

/* Writes `records` at full precision to `path`, or to standard output if that is nullptr. If the records have
 * flags, the table also has the columns establishmentMeans and coordinates_obscured. */
rk_status rk_record_table_write(rk_context *ctx, const rk_records *records, const char *path);

/* Appends to `csv` the records of the simulation's current batch, rounded to five decimal places. */
rk_status rk_record_table_add_simulated(rk_context *ctx, rk_csv *csv, const rk_simulation *simulation);
