#include "io/records/species/species_list.h"

#include "io/records/species/species_name.h"
#include "io/table/table.h"

/* Removes the trailing separators and enclosing quotes that a spreadsheet adds to a line of a headerless
 * list. */
static rk_field strip_csv_syntax(rk_field line) {
    while (line.length && (line.chars[line.length - 1] == ',' || line.chars[line.length - 1] == ';'))
        line.length--;
    line = rk_field_trim(line);
    bool is_quoted = line.length >= 2 && line.chars[0] == '"' && line.chars[line.length - 1] == '"';
    return is_quoted ? (rk_field){line.chars + 1, line.length - 2} : line;
}

rk_status rk_species_list_read(rk_context *ctx, const char *path, const char *encoding,
                               rk_string_list *names) {
    RK_AUTO_PTR(rk_table) table = nullptr;
    /* R's write.csv names the column of a vector x. */
    RK_TRY(rk_table_open_list(ctx, path, encoding, RK_SPECIES_COLUMN_NAMES "|scientificName|taxon|name|x",
                              &table));
    for (bool has_row = true;;) {
        RK_TRY(rk_table_read_row(ctx, table, &has_row));
        if (!has_row)
            return RK_OK;
        rk_field name = strip_csv_syntax(rk_table_get_field(table, 0));
        if (!rk_field_is_missing(name))
            RK_TRY(rk_string_list_add(ctx, names, name.chars, name.length));
    }
}
