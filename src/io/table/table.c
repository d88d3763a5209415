#include "io/table/table.h"

#include "base/memory.h"
#include "io/table/block_reader.h"
#include "io/table/container.h"

#include <math.h>
#include <string.h>

struct rk_table {
    rk_container *container;
    size_t member;
    rk_column_request *requests;
    rk_string_list request_names;
    rk_block_reader reader;
    rk_row_block block;
};

static rk_status copy_requests(rk_context *ctx, rk_table *table, const rk_column_request *requests,
                               size_t request_count) {
    RK_TRY(RK_NEW(table->requests, request_count));
    for (size_t i = 0; i < request_count; i++) {
        RK_TRY(rk_string_list_add(ctx, &table->request_names, requests[i].names, strlen(requests[i].names)));
        table->requests[i] = (rk_column_request){table->request_names.items[i], requests[i].is_required};
    }
    return RK_OK;
}

static rk_status open_member(rk_context *ctx, rk_table *table, size_t member, const char *encoding,
                             bool *is_found) {
    rk_block_reader_free(&table->reader);
    table->member = member;
    RK_TRY(rk_container_open_member(ctx, table->container, member, encoding, &table->reader.stream));
    return rk_block_reader_find_header(
        ctx, &table->reader, (rk_column_requests){table->requests, table->request_names.count}, is_found);
}

/* Opens the only member that has the required columns. If there is none and `allows_plain_lines` is set, a
 * single file is read as a list of lines. */
static rk_status select_member(rk_context *ctx, rk_table *table, const char *encoding,
                               bool allows_plain_lines) {
    const rk_container *container = table->container;
    size_t selected = SIZE_MAX;
    bool is_found = false;
    for (size_t member = 0; member < container->members.count; member++) {
        if (!rk_container_is_table_candidate(container, member))
            continue;
        RK_TRY(open_member(ctx, table, member, encoding, &is_found));
        if (is_found && selected != SIZE_MAX)
            return rk_fail(
                ctx, RK_ERROR_INPUT,
                "%s has two tables with the required columns, %s and %s; save one as a separate file",
                container->path, container->members.items[selected], container->members.items[member]);
        selected = is_found ? member : selected;
    }
    if (!table->reader.stream)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s contains no table", container->path);
    if (selected == SIZE_MAX && allows_plain_lines && container->members.count == 1)
        return rk_block_reader_use_lines(ctx, &table->reader);
    if (selected == SIZE_MAX)
        return rk_block_reader_fail_header(ctx, &table->reader, "Add or rename that column");
    return selected == table->member ? RK_OK : open_member(ctx, table, selected, encoding, &is_found);
}

static rk_status open_table(rk_context *ctx, const char *path, const char *encoding,
                            rk_column_requests requests, bool allows_plain_lines, rk_table **out) {
    RK_AUTO_PTR(rk_table) table = *out = nullptr;
    RK_TRY(RK_NEW(table, 1));
    RK_TRY(copy_requests(ctx, table, requests.items, requests.count));
    RK_TRY(rk_container_open(ctx, path, &table->container));
    RK_TRY(select_member(ctx, table, encoding, allows_plain_lines));
    if (!table->reader.header.names.count)
        RK_TRY(rk_block_reader_fail_header(ctx, &table->reader, ""));
    *out = RK_MOVE(table);
    return RK_OK;
}

rk_status rk_table_open(rk_context *ctx, const char *path, const char *encoding,
                        const rk_column_request *requests, size_t request_count, rk_table **out) {
    return open_table(ctx, path, encoding, (rk_column_requests){requests, request_count}, false, out);
}

rk_status rk_table_open_list(rk_context *ctx, const char *path, const char *encoding,
                             const char *column_names, rk_table **out) {
    return open_table(ctx, path, encoding, (rk_column_requests){&(rk_column_request){column_names, true}, 1},
                      true, out);
}

void rk_table_free(rk_table *table) {
    if (!table)
        return;
    rk_row_block_free(&table->block);
    rk_block_reader_free(&table->reader);
    rk_container_free(table->container);
    rk_string_list_free(&table->request_names);
    free(table->requests);
    free(table);
}

rk_status rk_table_read_row(rk_context *ctx, rk_table *table, bool *has_row) {
    RK_TRY(rk_block_reader_read_row(ctx, &table->reader, &table->block, has_row));
    for (size_t i = 0; i < table->request_names.count && *has_row; i++)
        RK_TRY(rk_block_reader_check_utf8(ctx, &table->reader, &table->block, rk_table_get_field(table, i)));
    return RK_OK;
}

size_t rk_table_get_line(const rk_table *table) {
    return table->block.line;
}

const char *rk_table_get_name(const rk_table *table) {
    return table->reader.stream->name;
}

const rk_data_frame *rk_table_get_data_frame(const rk_table *table) {
    return rk_stream_get_data_frame(table->reader.stream);
}

bool rk_table_has_crs(const rk_table *table) {
    return rk_container_has_crs(table->container, table->member);
}

const rk_string_list *rk_table_get_header(const rk_table *table) {
    return &table->reader.header.names;
}

size_t rk_table_get_column(const rk_table *table, size_t request) {
    return table->reader.columns[request];
}

rk_field rk_table_get_column_field(const rk_table *table, size_t column) {
    return rk_row_block_get_field(&table->block, column);
}

rk_field rk_table_get_field(const rk_table *table, size_t request) {
    return rk_table_get_column_field(table, rk_table_get_column(table, request));
}

/* Returns whether the table is semicolon-separated and the current row has a number with a decimal comma. If
 * so, the point in 1.234 is a thousands separator. */
static bool has_decimal_comma(const rk_table *table) {
    for (size_t column = 0;
         table->reader.header.dialect.separator == ';' && column < table->block.field_count; column++) {
        rk_field field = rk_table_get_column_field(table, column);
        if (memchr(field.chars, ',', field.length) && rk_field_parse_number(field, ',', &(double){}))
            return true;
    }
    return false;
}

rk_status rk_table_parse_column_number(rk_context *ctx, rk_table *table, size_t column, double *out) {
    rk_field field = rk_table_get_column_field(table, column);
    if (rk_field_parse_number(field, has_decimal_comma(table) ? ',' : '\0', out))
        return RK_OK;
    *out = NAN;
    if (rk_field_is_missing(field))
        return RK_OK;
    const rk_string_list *names = rk_table_get_header(table);
    return rk_fail(ctx, RK_ERROR_INPUT, "%s:%zu: %s '%.*s' is not a number; expected a format such as 1234.5",
                   rk_table_get_name(table), table->block.line,
                   column < names->count ? names->items[column] : "", RK_FIELD_FORMAT_ARGS(field));
}

rk_status rk_table_parse_number(rk_context *ctx, rk_table *table, size_t request, double *out) {
    return rk_table_parse_column_number(ctx, table, rk_table_get_column(table, request), out);
}
