#include "io/truth/table_truth.h"

#include "io/records/coordinates/point_table.h"
#include "io/records/species/species_name.h"

#include <stdcountof.h>

enum { SPECIES = RK_POINT_REQUEST_COUNT, PRESENT };

static rk_status add_row(rk_context *ctx, const rk_point_table *points, rk_listed_species *entry) {
    rk_table *table = points->table;
    rk_field presence = rk_table_get_field(table, PRESENT);
    rk_point point;
    RK_TRY(rk_point_table_read_point(ctx, points, &point));
    if (rk_field_is_missing(presence))
        return RK_OK;
    /* 1-based, so the odd matches are the digits. Matching ignores punctuation, so their length is checked
     * too. */
    size_t match = rk_field_match(presence, "0|false|1|true");
    if (!match || !entry || isnan(point.longitude) || (match % 2 && presence.length > 1))
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s:%zu: a row of truth needs a species, coordinates, and 1 or 0 as present",
                       rk_table_get_name(table), rk_table_get_line(table));
    rk_cell cell = rk_cell_from_point(point, entry->present.resolution);
    RK_TRY(rk_cell_set_insert(ctx, &entry->surveyed, cell));
    return match > 2 ? rk_cell_set_insert(ctx, &entry->present, cell) : RK_OK;
}

rk_status rk_table_truth_read(rk_context *ctx, const rk_record_options *options, const char *path,
                              rk_listed_truth *listed) {
    static const rk_column_request COLUMNS[] = {{RK_SPECIES_COLUMN_NAMES "|taxon_id", true},
                                                {"present|presence", true}};
    RK_AUTO(rk_point_table) points = {};
    rk_listed_species *entry = nullptr;
    RK_AUTO(rk_string_buffer) previous_label = {};
    RK_TRY(rk_point_table_open(ctx, options, path, COLUMNS, countof(COLUMNS), &points));
    for (bool has_row;;) {
        RK_TRY(rk_table_read_row(ctx, points.table, &has_row));
        if (!has_row)
            return RK_OK;
        rk_field label = rk_table_get_field(points.table, SPECIES);
        if (!entry || !rk_field_equals(label, (rk_field){previous_label.chars, previous_label.length})) {
            previous_label.length = 0;
            RK_TRY(rk_string_buffer_append(ctx, &previous_label, label.chars, label.length));
            RK_TRY(rk_listed_truth_find_or_add(ctx, listed, label, &entry));
        }
        RK_TRY(add_row(ctx, &points, entry));
    }
}
