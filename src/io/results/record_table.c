#include "io/results/record_table.h"

#include "base/memory.h"

constexpr size_t ROWS_PER_BLOCK = 4096;

static size_t find_record_species(const rk_records *records, size_t record) {
    size_t species = 0;
    RK_BISECT(species, 0, records->species.count, records->offsets[species + 1] <= record);
    return species;
}

static void write_record_block(rk_csv *csv, const void *job, size_t block) {
    const rk_records *records = job;
    size_t start = block * ROWS_PER_BLOCK, species = find_record_species(records, start);
    size_t end = RK_MIN(start + ROWS_PER_BLOCK, records->offsets[records->species.count]);
    for (size_t i = start; i < end; i++) {
        species += i == records->offsets[species + 1];
        if (i == start || i == records->offsets[species])
            rk_csv_write_string(csv, records->species.items[species]);
        else
            rk_csv_repeat_first_field(csv);
        rk_csv_write_exact(csv, records->points[i].longitude);
        rk_csv_write_exact(csv, records->points[i].latitude);
        if (records->flags) {
            rk_csv_write_string(csv, records->flags[i] == RK_RECORD_INTRODUCED ? "introduced" : "NA");
            rk_csv_write_string(csv, records->flags[i] == RK_RECORD_OBSCURED ? "true" : "NA");
        }
        rk_csv_end_row(csv);
    }
}

rk_status rk_record_table_write(rk_context *ctx, const rk_records *records, const char *path) {
    RK_AUTO_PTR(rk_csv) csv = nullptr;
    size_t block_count = rk_divide_up(records->offsets[records->species.count], ROWS_PER_BLOCK);
    /* Without the flags, assess would treat every record as exact and native. */
    RK_TRY(rk_csv_open(ctx, path,
                       records->flags ? RK_RECORD_TABLE_HEADER ",establishmentMeans,coordinates_obscured"
                                      : RK_RECORD_TABLE_HEADER,
                       &csv));
    RK_TRY(rk_csv_write_blocks(ctx, csv, path ? "Writing records" : nullptr, block_count, write_record_block,
                               records));
    return rk_csv_finish(ctx, csv);
}

static void write_simulated_block(rk_csv *csv, const void *job, size_t index) {
    const rk_simulated_species *species = &((const rk_simulation *)job)->batch[index];
    for (size_t i = 0; i < species->record_count; i++) {
        rk_csv_write_string(csv, species->name);
        rk_csv_write_exact(csv, round(species->records[i].longitude * 1e5) / 1e5);
        rk_csv_write_exact(csv, round(species->records[i].latitude * 1e5) / 1e5);
        rk_csv_end_row(csv);
    }
}

rk_status rk_record_table_add_simulated(rk_context *ctx, rk_csv *csv, const rk_simulation *simulation) {
    return rk_csv_write_blocks(ctx, csv, nullptr, simulation->batch_size, write_simulated_block, simulation);
}
