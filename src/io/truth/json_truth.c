/* The published file has tens of millions of numbers, too many for a JSON tree in memory. This parser walks
 * the outer structure, and gives Jansson one small value at a time. */
#include "io/truth/json_truth.h"

#include "base/memory.h"
#include "io/file.h"
#include "io/json.h"

#include <string.h>

typedef struct {
    const char *path, *start, *next, *end;
    const char *deferred_species; /* the "taxa_presence" object, if it precedes "locs" */
    rk_cell_list cells;           /* the cell of each item of "locs" */
    rk_listed_truth *listed;
} json_parser;

static void json_parser_free(json_parser *parser) {
    rk_cell_list_free(&parser->cells);
}

static rk_status fail_syntax(rk_context *ctx, const json_parser *parser, const char *expected) {
    return rk_fail(ctx, RK_ERROR_INPUT, "%s: expected %s at byte %td", parser->path, expected,
                   parser->next - parser->start + 1);
}

/* Skips whitespace, and consumes `token` if it is next. */
static bool consume_token(json_parser *parser, char token) {
    while (parser->next < parser->end && *parser->next && strchr(" \t\r\n", *parser->next))
        parser->next++;
    bool is_match = parser->next < parser->end && *parser->next == token;
    parser->next += is_match;
    return is_match;
}

/* Parses and consumes the next value, which the caller releases. Returns nullptr on a syntax error. */
static json_t *consume_value(json_parser *parser) {
    json_error_t error;
    json_t *value = json_loadb(parser->next, (size_t)RK_MIN(parser->end - parser->next, INT32_MAX),
                               JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);
    parser->next += value ? error.position : 0;
    return value;
}

static rk_status read_locations(rk_context *ctx, json_parser *parser) {
    if (!consume_token(parser, '['))
        return fail_syntax(ctx, parser, "an array of locations");
    do {
        RK_AUTO_PTR(json_t) pair = consume_value(parser);
        rk_point point = {NAN, NAN};
        bool is_pair = pair && json_unpack(pair, "[FF!]", &point.longitude, &point.latitude) == 0;
        if (!is_pair || fabs(point.longitude) > 180 || fabs(point.latitude) > 90)
            return fail_syntax(ctx, parser, "[longitude, latitude] in degrees");
        rk_cell cell = rk_cell_from_point(point, parser->listed->truth.resolution);
        RK_TRY(rk_cell_list_add(ctx, &parser->cells, cell));
        RK_TRY(rk_cell_set_insert(ctx, &parser->listed->surveyed_for_all, cell));
    } while (consume_token(parser, ','));
    return consume_token(parser, ']') ? RK_OK : fail_syntax(ctx, parser, "',' or ']'");
}

typedef rk_status member_reader(rk_context *ctx, json_parser *parser, const char *key);

static rk_status read_object(rk_context *ctx, json_parser *parser, member_reader *read_member) {
    if (!consume_token(parser, '{'))
        return fail_syntax(ctx, parser, "'{'");
    if (consume_token(parser, '}'))
        return RK_OK;
    do {
        RK_AUTO_PTR(json_t) key = consume_value(parser);
        if (!json_is_string(key) || !consume_token(parser, ':'))
            return fail_syntax(ctx, parser, "a key and ':'");
        RK_TRY(read_member(ctx, parser, json_string_value(key)));
        RK_TRY(rk_poll_cancel(ctx));
    } while (consume_token(parser, ','));
    return consume_token(parser, '}') ? RK_OK : fail_syntax(ctx, parser, "',' or '}'");
}

static rk_status skip_value(rk_context *ctx, json_parser *parser, const char *) {
    RK_AUTO_PTR(json_t) value = consume_value(parser);
    return value ? RK_OK : fail_syntax(ctx, parser, "a value");
}

static rk_status read_species(rk_context *ctx, json_parser *parser, const char *key) {
    rk_listed_species *entry = nullptr;
    RK_AUTO_PTR(json_t) indexes = consume_value(parser);
    RK_TRY(rk_listed_truth_find_or_add(ctx, parser->listed, rk_field_from_string(key), &entry));
    if (!json_is_array(indexes) || !entry)
        return fail_syntax(ctx, parser, "a species and its list of indexes");
    for (size_t i = 0; i < json_array_size(indexes); i++) {
        const json_t *index = json_array_get(indexes, i);
        if (!json_is_integer(index) || (uint64_t)json_integer_value(index) >= parser->cells.count)
            return rk_fail(ctx, RK_ERROR_INPUT, "%s: item %zu of %s is not an index into the %zu locs",
                           parser->path, i + 1, key, parser->cells.count);
        RK_TRY(rk_cell_set_insert(ctx, &entry->present, parser->cells.cells[json_integer_value(index)]));
    }
    return RK_OK;
}

/* If "taxa_presence" precedes the "locs" that it indexes, it is skipped and read afterwards. */
static rk_status read_root_member(rk_context *ctx, json_parser *parser, const char *key) {
    if (strcmp(key, "locs") == 0 && parser->cells.count == 0)
        return read_locations(ctx, parser);
    if (strcmp(key, "taxa_presence") != 0)
        return skip_value(ctx, parser, key);
    parser->deferred_species = parser->cells.count ? nullptr : parser->next;
    return read_object(ctx, parser, parser->cells.count ? read_species : skip_value);
}

rk_status rk_json_truth_read(rk_context *ctx, const char *path, rk_listed_truth *listed) {
    RK_AUTO(json_parser) parser = {.path = path, .listed = listed};
    RK_AUTO_FREE void *bytes = nullptr;
    size_t size = 0;
    RK_TRY(rk_file_read(ctx, path, &bytes, &size));
    parser.start = parser.next = bytes;
    parser.end = parser.start + size;
    RK_TRY(read_object(ctx, &parser, read_root_member));
    if (parser.cells.count == 0)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s has no locs", path);
    parser.next = parser.deferred_species;
    if (parser.next)
        return read_object(ctx, &parser, read_species);
    return RK_OK;
}

bool rk_is_json_truth(const char *path) {
    char prefix[4096] = "";
    RK_AUTO_PTR(FILE) file = rk_has_extension(path, ".json") ? fopen(path, "rb") : nullptr;
    if (!file)
        return false;
    prefix[fread(prefix, 1, sizeof prefix - 1, file)] = '\0';
    return !strstr(prefix, "\"features\"") &&
           (strstr(prefix, "\"locs\"") || strstr(prefix, "\"taxa_presence\""));
}
