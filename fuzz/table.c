/* Fuzzes the readers of records, plain tables and species lists. The input's length selects the options. */
#include "io/table/table.h"
#include "io/file.h"
#include "io/records/read_records.h"
#include "io/records/species/species_list.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void check_records(const rk_records *records, const rk_cleaning_summary *summary) {
    if (summary->rows_read != summary->rows_used + summary->rows_dropped)
        abort();
    for (size_t species = 0; species < records->species.count; species++) {
        const rk_point *points = records->points + records->offsets[species];
        for (size_t i = 0; i < rk_records_get_count(records, species); i++)
            if (!(fabs(points[i].longitude) <= 180 && fabs(points[i].latitude) <= 90) ||
                (i && points[i].longitude < points[i - 1].longitude))
                abort();
    }
}

static void read_as_records(rk_context *ctx, const char *path, size_t variant) {
    rk_record_options options = {.max_uncertainty_m = 50000, .thinning_km = variant % 7 == 0 ? 500 : NAN};
    options.years = variant % 3 == 0 ? "1990-" : nullptr;
    options.months = variant % 5 == 0 ? "nov-may" : nullptr;
    options.encoding = variant % 16 == 1 ? "WINDOWS-1252" : nullptr;
    RK_AUTO(rk_records) records = {};
    RK_AUTO(rk_cleaning_summary) summary = {};
    if (rk_records_read(ctx, &options, (rk_files){&path, 1}, nullptr, &records, &summary) == RK_OK)
        check_records(&records, &summary);
    else if (!*rk_context_error(ctx))
        abort();
}

static void read_as_table(rk_context *ctx, const char *path) {
    static const rk_column_request COLUMNS[] = {{"species", false}, {"x|longitude", false}};
    RK_AUTO_PTR(rk_table) table = nullptr;
    bool has_row = rk_table_open(ctx, path, nullptr, COLUMNS, 2, &table) == RK_OK;
    while (has_row && rk_table_read_row(ctx, table, &has_row) == RK_OK && has_row) {
        double number = 0;
        for (size_t column = 0; column < rk_table_get_header(table)->count; column++)
            (void)rk_table_parse_column_number(ctx, table, column, &number);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char path[32];
    RK_AUTO_PTR(FILE) file = tmpfile();
    RK_AUTO_PTR(rk_context) ctx = rk_context_new();
    if (!ctx || !file || fwrite(bytes, 1, size, file) != size || fseek(file, 0, SEEK_SET) != 0)
        abort();
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    rk_context_begin(ctx, 1, 1 << 28);
    read_as_records(ctx, path, size);
    lseek(fileno(file), 0, SEEK_SET);
    read_as_table(ctx, path);
    lseek(fileno(file), 0, SEEK_SET);
    RK_AUTO(rk_string_list) names = {};
    (void)rk_species_list_read(ctx, path, nullptr, &names);

    return 0;
}
