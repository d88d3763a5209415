#include "io/table/header.h"

#include "base/memory.h"

#include <string.h>

static constexpr size_t MAX_HEADER_LINE = 100;
static constexpr size_t SAMPLE_ROW_COUNT = 20;
static const char SEPARATORS[] = "\t,;| ";

/* Ranks how well a column's `name` matches `names`: lower is better, and RK_NO_COLUMN is no match. A single
 * capital ranks below its lowercase form, because R names its row number column X. */
static size_t rank_column_name(rk_field name, const char *names) {
    size_t position = rk_field_match(name, names), length = 0;
    if (position)
        return 4 * position + (name.length == 1 && *name.chars != rk_to_lowercase(*name.chars));
    rk_field bare_name = name;
    if (!rk_field_consume_prefix(&bare_name, "dwc:"))
        rk_field_consume_prefix(&bare_name, "gbif:");
    while (length < bare_name.length && bare_name.chars[length] != '(' && bare_name.chars[length] != '[')
        length++;
    bare_name = rk_field_trim((rk_field){bare_name.chars, length});
    if (bare_name.length < name.length)
        position = rk_field_match(bare_name, names);
    return position ? 4 * position + 2 : RK_NO_COLUMN;
}

size_t rk_header_find_column(const rk_header *header, const char *names, size_t *tied_column) {
    size_t best = RK_NO_COLUMN, best_rank = RK_NO_COLUMN;
    *tied_column = RK_NO_COLUMN;
    for (size_t column = 0; column < header->names.count; column++) {
        size_t rank = rank_column_name(rk_field_from_string(header->names.items[column]), names);
        if (rank < best_rank) {
            best = column;
            best_rank = rank;
            *tied_column = RK_NO_COLUMN;
        } else if (rank == best_rank && best != RK_NO_COLUMN) {
            *tied_column = column;
        }
    }
    return best;
}

static bool row_has_column_name(const rk_row_block *block, const char *names) {
    for (size_t column = 0; column < block->field_count; column++) {
        rk_field field = rk_row_block_get_field(block, column);
        if (field.length && rank_column_name(field, names) != RK_NO_COLUMN)
            return true;
    }
    return false;
}

/* Returns the number of requests that the current row matches, or 0 if it lacks a required one. */
static size_t count_matched_requests(const rk_row_block *block, rk_column_requests requests,
                                     bool required_only) {
    size_t count = 0;
    for (size_t i = 0; i < requests.count; i++) {
        if (required_only && !requests.items[i].is_required)
            continue;
        bool is_matched = row_has_column_name(block, requests.items[i].names);
        if (!is_matched && requests.items[i].is_required)
            return 0;
        count += is_matched;
    }
    return count;
}

rk_row_kind rk_header_classify_row(const rk_header *header, rk_column_requests requests,
                                   const rk_row_block *block) {
    size_t column = header->has_row_names;
    for (; column < header->names.count; column++) {
        const char *name = header->names.items[column];
        rk_field field = rk_row_block_get_field(block, column - header->has_row_names);
        if (!rk_field_equals(field, rk_field_from_string(name)) && !rk_field_match(field, name))
            break;
    }
    if (column == header->names.count)
        return RK_ROW_SAME_HEADER;
    return count_matched_requests(block, requests, true) >= 2 ? RK_ROW_OTHER_HEADER : RK_ROW_DATA;
}

/* The confidence that a line is the header, in increasing order. */
typedef enum { SCORE_NONE, SCORE_NO_MATCH, SCORE_ONE_MATCH, SCORE_CERTAIN } header_score;

typedef struct {
    header_score score;
    size_t offset, line, field_count;
    char separator;
} header_candidate;

static rk_dialect make_dialect(char separator, size_t column_count) {
    return (rk_dialect){.separator = separator,
                        .quote = '"',
                        .allows_stray_quotes = separator == '\t',
                        .column_count = column_count};
}

/* Splits the first row of `text`, which may have quoted line breaks. Sets block->field_count to 0 if a quote
 * is not closed. */
static rk_status split_first_row(rk_context *ctx, rk_field text, char separator, rk_row_block *block) {
    const char *line_end = memchr(text.chars, '\n', text.length);
    size_t size = RK_MIN(text.length, (line_end ? (size_t)(line_end - text.chars) : text.length) + 4096);
    rk_dialect dialect = {
        .separator = separator, .quote = '"', .column_count = RK_MIN(size + 1, RK_MAX_TABLE_COLUMNS)};
    RK_TRY(rk_row_block_load(ctx, block, &dialect, (rk_field){text.chars, size}, 0));
    if (!rk_row_block_split_row(block, &dialect))
        block->field_count = 0;
    return RK_OK;
}

/* Scores the line at candidate.offset with each separator, and updates *best. */
static rk_status score_line(rk_context *ctx, rk_field text, header_candidate candidate,
                            rk_column_requests requests, rk_row_block *block, header_candidate *best) {
    rk_field remaining = {text.chars + candidate.offset, text.length - candidate.offset};
    for (const char *separator = SEPARATORS; *separator; separator++) {
        /* Column names contain spaces, so a space is a separator only in the quoted output of R's
         * write.table. */
        if (*separator == ' ' && *remaining.chars != '"')
            continue;
        RK_TRY(split_first_row(ctx, remaining, *separator, block));
        if (!block->field_count || (block->field_count == 1 && !rk_row_block_get_field(block, 0).length))
            continue;
        size_t match_count = count_matched_requests(block, requests, false);
        candidate.score = match_count >= RK_CLAMP(requests.count, 1, 2) ? SCORE_CERTAIN
                          : match_count                                 ? SCORE_ONE_MATCH
                                                                        : SCORE_NO_MATCH;
        candidate.field_count = block->field_count;
        candidate.separator = *separator;
        bool is_wider = candidate.field_count > best->field_count &&
                        (candidate.line == best->line || best->score == SCORE_NO_MATCH);
        if (candidate.score > best->score || (candidate.score == best->score && is_wider))
            *best = candidate;
    }
    return RK_OK;
}

static bool is_unsigned_integer(rk_field field) {
    size_t digit_count = 0;
    while (digit_count < field.length && rk_is_digit(field.chars[digit_count]))
        digit_count++;
    return digit_count && digit_count == field.length;
}

/* Adds an unnamed first column to `header` if the rows in `body` have R's row names. write.table starts every
 * row except the header with its number or quoted name. */
static rk_status detect_row_names(rk_context *ctx, rk_field body, bool is_header_quoted, rk_row_block *block,
                                  rk_header *header) {
    rk_dialect widened = make_dialect(header->dialect.separator, header->dialect.column_count + 1);
    RK_TRY(rk_row_block_load(ctx, block, &widened, body, 0));
    bool has_row_names = true, is_last_column_used = false;
    size_t row_count = 0;
    while (has_row_names && row_count < SAMPLE_ROW_COUNT && block->next_offset < block->size) {
        bool is_quoted = is_header_quoted && block->text[block->next_offset] == '"';
        if (!rk_row_block_split_row(block, &widened) || (row_count && block->next_offset > block->size))
            break;
        if (block->field_count == 1 ||
            rk_header_classify_row(header, (rk_column_requests){}, block) == RK_ROW_SAME_HEADER)
            continue;
        has_row_names = block->field_count == widened.column_count &&
                        (is_quoted || is_unsigned_integer(rk_row_block_get_field(block, 0)));
        is_last_column_used |= rk_row_block_get_field(block, widened.column_count - 1).length > 0;
        row_count++;
    }
    /* If the first column has a name such as id, the numbers belong to it, and the extra field is due to an
     * unquoted comma. */
    const char *first_name = header->names.count ? header->names.items[0] : "";
    bool has_id_column =
        !is_header_quoted && header->dialect.separator == ',' &&
        (rk_has_extension(first_name, "id") ||
         rk_field_match(rk_field_from_string(first_name), "n|no|nr|number|row|record|index|key|year"));
    if (!has_row_names || !is_last_column_used || has_id_column)
        return RK_OK;
    rk_string_list *names = &header->names;
    RK_TRY(rk_string_list_add(ctx, names, "", 0));
    char *empty_name = names->items[names->count - 1];
    memmove(names->items + 1, names->items, (names->count - 1) * sizeof *names->items);
    names->items[0] = empty_name;
    header->dialect.column_count = widened.column_count;
    header->has_row_names = true;
    return RK_OK;
}

/* Fills `header` from the selected line of `text`, and sets *end_offset to the end of that row. */
static rk_status parse_header_row(rk_context *ctx, rk_field text, header_candidate selected,
                                  rk_row_block *block, rk_header *header, size_t *end_offset) {
    rk_field remaining = {text.chars + selected.offset, text.length - selected.offset};
    RK_TRY(split_first_row(ctx, remaining, selected.separator, block));
    size_t count = block->field_count;
    while (count && !rk_row_block_get_field(block, count - 1).length)
        count--;
    for (size_t column = 0; column < count; column++) {
        rk_field name = rk_row_block_get_field(block, column);
        RK_TRY(rk_string_list_add(ctx, &header->names, name.chars, name.length));
    }
    header->dialect = make_dialect(selected.separator, block->field_count);
    /* A program that quotes the header also quotes the other rows correctly. */
    header->dialect.allows_stray_quotes &= *remaining.chars != '"';
    header->line = selected.line;
    *end_offset = RK_MIN(selected.offset + block->next_offset, text.length);
    rk_field body = {text.chars + *end_offset, text.length - *end_offset};
    return detect_row_names(ctx, body, *remaining.chars == '"', block, header);
}

rk_status rk_header_find(rk_context *ctx, rk_field text, rk_column_requests requests, rk_header *header,
                         size_t *end_offset) {
    RK_AUTO(rk_row_block) block = {};
    header_candidate best = {}, candidate = {.line = 1};
    *end_offset = 0;
    for (; candidate.offset < text.length && candidate.line <= MAX_HEADER_LINE && best.score < SCORE_CERTAIN;
         candidate.line++) {
        RK_TRY(score_line(ctx, text, candidate, requests, &block, &best));
        const char *line_end = memchr(text.chars + candidate.offset, '\n', text.length - candidate.offset);
        candidate.offset = line_end ? (size_t)(line_end - text.chars) + 1 : text.length;
    }
    if (best.score)
        RK_TRY(parse_header_row(ctx, text, best, &block, header, end_offset));
    for (size_t i = 0; i < requests.count; i++)
        if (requests.items[i].is_required && best.score < SCORE_ONE_MATCH)
            *end_offset = 0;
    return RK_OK;
}

void rk_header_free(rk_header *header) {
    rk_string_list_free(&header->names);
    rk_string_list_free(&header->defaults);
}
