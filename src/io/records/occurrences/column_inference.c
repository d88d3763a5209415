#include "io/records/occurrences/column_inference.h"

#include "base/memory.h"
#include "io/records/species/species_name.h"

#include <math.h>

static constexpr size_t MAX_SAMPLE_ROWS = 1000;
static constexpr size_t MAX_SAMPLE_COLUMNS = 100;

typedef struct {
    size_t binomials;
    rk_field first_binomial; /* points into the sampled block */
    bool has_distinct_binomials;
    size_t zeros, ones, larger_integers, others;
} value_counts;

static void count_value(value_counts *counts, rk_field field) {
    double number = 0;
    if (rk_species_name_is_binomial(field)) {
        counts->first_binomial = counts->binomials++ ? counts->first_binomial : field;
        counts->has_distinct_binomials |= !rk_field_equals(counts->first_binomial, field);
    }
    if (rk_field_parse_number(field, '\0', &number) && number >= 0 && number == floor(number))
        ++*(number == 0 ? &counts->zeros : number == 1 ? &counts->ones : &counts->larger_integers);
    else
        counts->others += !rk_field_is_missing(field);
}

static bool is_presence_like(const value_counts *counts) {
    size_t presence_count = counts->ones + counts->larger_integers;
    return counts->zeros && presence_count && !counts->others &&
           (!counts->larger_integers || counts->zeros >= presence_count);
}

static bool is_recognized_column(const rk_block_reader *reader, size_t column) {
    for (size_t request = 0; request < RK_RECORD_COLUMN_COUNT; request++)
        if (reader->columns[request] == column)
            return true;
    rk_field name = rk_field_from_string(reader->header.names.items[column]);
    return !name.length || rk_field_match(name, "id|fid|objectid|index|elevation|ele|altitude|fold");
}

rk_status rk_infer_columns(rk_context *ctx, const rk_block_reader *reader, rk_inferred_columns *out) {
    RK_AUTO(rk_row_block) block = {};
    value_counts counts[MAX_SAMPLE_COLUMNS] = {};
    size_t row_count = 0, column_count = RK_MIN(reader->header.names.count, MAX_SAMPLE_COLUMNS);
    *out = (rk_inferred_columns){RK_NO_COLUMN, RK_NO_COLUMN};
    RK_TRY(rk_block_reader_peek_block(ctx, reader, &block));
    for (bool has_row = true; row_count < MAX_SAMPLE_ROWS; row_count++) {
        RK_TRY(rk_block_reader_parse_row(ctx, reader, &block, &has_row));
        if (!has_row)
            break;
        for (size_t column = 0; column < column_count; column++)
            count_value(&counts[column], rk_row_block_get_field(&block, column));
    }
    bool has_absence_column = reader->columns[RK_COLUMN_PRESENCE] != RK_NO_COLUMN ||
                              reader->columns[RK_COLUMN_INDIVIDUAL_COUNT] != RK_NO_COLUMN;
    for (size_t column = 0; column < column_count; column++) {
        if (2 * counts[column].binomials > row_count &&
            (column == reader->columns[RK_COLUMN_NAME] ||
             (counts[column].has_distinct_binomials && out->binomial_column == RK_NO_COLUMN)))
            out->binomial_column = column;
        if (!has_absence_column && out->presence_column == RK_NO_COLUMN &&
            is_presence_like(&counts[column]) && !is_recognized_column(reader, column))
            out->presence_column = column;
    }
    return RK_OK;
}
