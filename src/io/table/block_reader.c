#include "io/table/block_reader.h"

#include "base/memory.h"

#include <cpl_string.h>
#include <string.h>

/* Small enough that a block stays in a core's cache between reading and parsing. */
static constexpr size_t BLOCK_SIZE = 256 << 10;

/* Replaces each carriage return that no newline follows with a newline. The last byte is left unchanged,
 * because its successor is unknown. */
static void convert_bare_returns(char *text, size_t size) {
    for (char *cursor = text;
         cursor < text + size && (cursor = memchr(cursor, '\r', (size_t)(text + size - cursor))); cursor++)
        if (cursor + 1 < text + size && cursor[1] != '\n')
            *cursor = '\n';
}

/* Appends bytes from the stream to `text`, until *size reaches `target_size` or the stream ends. */
static rk_status append_from_stream(rk_context *ctx, rk_block_reader *reader, char *text, size_t *size,
                                    size_t target_size) {
    size_t read_size = 0;
    if (*size > RK_MAX_ROW_BYTES)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s:%zu: the row is longer than the limit of %zu MB; look for an unclosed quote, and "
                       "check that the file is a table",
                       reader->stream->name, reader->line, RK_MAX_ROW_BYTES >> 20);
    if (!reader->is_at_end)
        RK_TRY(rk_stream_read(ctx, reader->stream, text + *size, target_size - *size, &read_size));
    size_t converted_size = *size - (*size > 0);
    if (reader->converts_bare_returns)
        convert_bare_returns(text + converted_size, *size + read_size - converted_size);
    *size += read_size;
    reader->is_at_end = *size < target_size;
    return RK_OK;
}

static size_t get_next_read_size(size_t size) {
    return RK_MAX(RK_MIN(2 * size, RK_MAX_ROW_BYTES + 1), size + BLOCK_SIZE);
}

static void discard_lookahead(rk_block_reader *reader, size_t size) {
    rk_string_buffer *lookahead = &reader->lookahead;
    reader->line += rk_count_lines(lookahead->chars, size);
    lookahead->length -= size;
    memmove(lookahead->chars, lookahead->chars + size, lookahead->length);
}

/* Fills the lookahead with a few complete lines, and skips a byte order mark. The first line ending
 * determines converts_bare_returns. */
static rk_status read_first_lines(rk_context *ctx, rk_block_reader *reader) {
    rk_string_buffer *lookahead = &reader->lookahead;
    reader->line = 1;
    do {
        size_t target_size = get_next_read_size(lookahead->length), line_end = 0;
        RK_TRY(RK_RESERVE(lookahead->chars, lookahead->capacity, target_size + 1));
        RK_TRY(append_from_stream(ctx, reader, lookahead->chars, &lookahead->length, target_size));
        lookahead->chars[lookahead->length] = '\0';
        line_end = strcspn(lookahead->chars, "\r\n");
        line_end += strspn(lookahead->chars + line_end, "\r");
        if (line_end && lookahead->chars[line_end - 1] == '\r' && lookahead->chars[line_end] != '\n') {
            reader->converts_bare_returns = true;
            convert_bare_returns(lookahead->chars, lookahead->length);
        }
    } while (!reader->is_at_end && rk_count_lines(lookahead->chars, lookahead->length) <
                                       (lookahead->length < RK_MAX_ROW_BYTES / 4 ? 4 : 1));
    if (strncmp(lookahead->chars, "\ufeff", 3) == 0)
        discard_lookahead(reader, 3);
    return RK_OK;
}

/* Fills reader->columns. Returns RK_ERROR_INPUT if two columns match a required request equally well. */
static rk_status match_columns(rk_context *ctx, rk_block_reader *reader) {
    const rk_header *header = &reader->header;
    if (header->dialect.column_count > RK_MAX_TABLE_COLUMNS)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s:%zu: there are more columns than the limit of %zu; remove some",
                       reader->stream->name, header->line, RK_MAX_TABLE_COLUMNS);
    RK_TRY(RK_NEW(reader->columns, reader->requests.count));
    for (size_t i = 0; i < reader->requests.count; i++) {
        size_t tied_column = 0,
               column = rk_header_find_column(header, reader->requests.items[i].names, &tied_column);
        reader->columns[i] = column;
        if (!reader->requests.items[i].is_required || column == RK_NO_COLUMN)
            continue;
        reader->probe_column = column;
        if (tied_column != RK_NO_COLUMN)
            return rk_fail(
                ctx, RK_ERROR_INPUT, "%s:%zu: columns %zu and %zu are both called '%s'; rename one",
                reader->stream->name, header->line, column + 1, tied_column + 1, header->names.items[column]);
    }
    return RK_OK;
}

rk_status rk_block_reader_find_header(rk_context *ctx, rk_block_reader *reader, rk_column_requests requests,
                                      bool *is_found) {
    size_t header_end = 0;
    reader->requests = requests;
    RK_TRY(read_first_lines(ctx, reader));
    rk_field text = {reader->lookahead.chars, reader->lookahead.length};
    RK_TRY(rk_header_find(ctx, text, requests, &reader->header, &header_end));
    /* Null bytes indicate UTF-16 or binary data. */
    *is_found = header_end > 0 && !memchr(text.chars, '\0', RK_MIN(header_end, RK_STREAM_PEEK_SIZE));
    discard_lookahead(reader, *is_found ? header_end : 0);
    /* Concatenated files may mix line endings. Only tab-separated files have carriage returns inside unquoted
     * fields. */
    reader->converts_bare_returns |= reader->header.dialect.separator != '\t';
    if (reader->converts_bare_returns)
        convert_bare_returns(reader->lookahead.chars, reader->lookahead.length);
    return *is_found ? match_columns(ctx, reader) : RK_OK;
}

static rk_status copy_header(rk_context *ctx, const rk_header *source, rk_header *copy) {
    *copy =
        (rk_header){.dialect = source->dialect, .line = source->line, .stored_count = source->stored_count};
    for (size_t i = 0; i < source->names.count; i++) {
        RK_TRY(rk_string_list_add(ctx, &copy->names, source->names.items[i], strlen(source->names.items[i])));
        RK_TRY(rk_string_list_add(ctx, &copy->defaults, source->defaults.items[i],
                                  strlen(source->defaults.items[i])));
    }
    return RK_OK;
}

/* External metadata may omit trailing columns, so this raises dialect->column_count to the field count of the
 * first line of `text`. */
static void widen_to_first_line(const rk_string_buffer *text, rk_dialect *dialect) {
    size_t field_count = 1;
    bool is_quoted = false;
    for (const char *c = text->chars; c < text->chars + text->length && (is_quoted || *c != '\n'); c++) {
        is_quoted ^= dialect->quote && !dialect->allows_stray_quotes && *c == dialect->quote;
        field_count += !is_quoted && *c == dialect->separator;
    }
    dialect->column_count = RK_MAX(dialect->column_count, field_count);
}

rk_status rk_block_reader_set_header(rk_context *ctx, rk_block_reader *reader, rk_column_requests requests,
                                     const rk_header *header, size_t header_line_count) {
    reader->requests = requests;
    RK_TRY(copy_header(ctx, header, &reader->header));
    RK_TRY(read_first_lines(ctx, reader));
    for (rk_string_buffer *lookahead = &reader->lookahead; lookahead->length;) {
        widen_to_first_line(lookahead, &reader->header.dialect);
        if (reader->line > header_line_count)
            break;
        const char *end = memchr(lookahead->chars, '\n', lookahead->length);
        if (!end && !reader->is_at_end)
            return rk_fail(ctx, RK_ERROR_INPUT,
                           "%s: its %zu header lines are too long; extract the file and remove them",
                           reader->stream->name, header_line_count);
        discard_lookahead(reader, end ? (size_t)(end - lookahead->chars) + 1 : lookahead->length);
    }
    return match_columns(ctx, reader);
}

static bool is_binary(const rk_string_buffer *text) {
    return memchr(text->chars, '\0', RK_MIN(text->length, RK_STREAM_PEEK_SIZE));
}

rk_status rk_block_reader_use_lines(rk_context *ctx, rk_block_reader *reader) {
    if (is_binary(&reader->lookahead) || !reader->header.names.count)
        return rk_block_reader_fail_header(ctx, reader, "");
    rk_header_free(&reader->header);
    reader->header = (rk_header){.dialect = {.separator = '\t', .column_count = 1}};
    RK_TRY(RK_NEW(reader->columns, 1));
    return rk_string_list_add(ctx, &reader->header.names, "", 0);
}

rk_status rk_block_reader_fail_header(rk_context *ctx, const rk_block_reader *reader, const char *remedy) {
    const char *name = reader->stream->name, *missing_names = "";
    if (is_binary(&reader->lookahead))
        return rk_fail(
            ctx, RK_ERROR_INPUT,
            "%s:1: this is not UTF-8 text. If it was saved as Unicode text, add --encoding UTF-16; "
            "otherwise decompress it, or save it as CSV or XLSX",
            name);
    if (!reader->header.names.count)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s is empty; export or download it again", name);
    for (size_t i = reader->requests.count, tied_column = 0; i-- > 0;)
        if (reader->requests.items[i].is_required &&
            rk_header_find_column(&reader->header, reader->requests.items[i].names, &tied_column) ==
                RK_NO_COLUMN)
            missing_names = reader->requests.items[i].names;
    RK_AUTO(rk_string_buffer) column_names = {};
    RK_TRY(rk_string_list_summarize(ctx, &reader->header.names, 12, &column_names));
    return rk_fail(ctx, RK_ERROR_INPUT, "%s:%zu: there is no '%.*s' column among: %.300s. %s", name,
                   reader->header.line, (int)strcspn(missing_names, "|"), missing_names, column_names.chars,
                   remedy);
}

void rk_block_reader_free(rk_block_reader *reader) {
    rk_stream_free(reader->stream);
    rk_header_free(&reader->header);
    free(reader->columns);
    rk_string_buffer_free(&reader->lookahead);
    *reader = (rk_block_reader){};
}

static rk_status copy_lookahead(rk_context *ctx, const rk_block_reader *reader, rk_row_block *block) {
    return rk_row_block_load(ctx, block, &reader->header.dialect,
                             (rk_field){reader->lookahead.chars, reader->lookahead.length}, reader->line);
}

static size_t measure_complete_rows(const rk_block_reader *reader, rk_row_block *block) {
    return reader->is_at_end ? block->size
                             : rk_row_block_measure_complete_rows(block, &reader->header.dialect);
}

rk_status rk_block_reader_peek_block(rk_context *ctx, const rk_block_reader *reader, rk_row_block *block) {
    RK_TRY(copy_lookahead(ctx, reader, block));
    rk_row_block_reset(block, measure_complete_rows(reader, block), reader->line);
    return RK_OK;
}

rk_status rk_block_reader_read_block(rk_context *ctx, rk_block_reader *reader, rk_row_block *block) {
    size_t complete_size = 0;
    RK_TRY(copy_lookahead(ctx, reader, block));
    do {
        size_t target_size = get_next_read_size(block->size);
        RK_TRY(rk_row_block_reserve(ctx, block, &reader->header.dialect, target_size));
        RK_TRY(append_from_stream(ctx, reader, block->text, &block->size, target_size));
        rk_row_block_reset(block, block->size, reader->line);
        complete_size = measure_complete_rows(reader, block);
    } while (!complete_size && !reader->is_at_end);
    reader->lookahead.length = 0;
    RK_TRY(rk_string_buffer_append(ctx, &reader->lookahead, block->text + complete_size,
                                   block->size - complete_size));
    rk_row_block_reset(block, complete_size, reader->line);
    reader->line += rk_count_lines(block->text, complete_size);
    return RK_OK;
}

/* Returns whether all fields of the current row from `first_field` on are blank. */
static bool is_blank_from(const rk_row_block *block, size_t first_field, const rk_dialect *dialect) {
    const char *cursor = block->text + block->field_starts[first_field],
               *end = block->text + block->field_starts[block->field_count] - 1;
    for (size_t step = 1; cursor < end && step; cursor += step)
        step = *cursor == dialect->separator || *cursor == dialect->quote
                   ? 1
                   : rk_measure_space(cursor, (size_t)(end - cursor));
    return cursor >= end;
}

static rk_status check_field_count(rk_context *ctx, const rk_block_reader *reader,
                                   const rk_row_block *block) {
    const rk_dialect *dialect = &reader->header.dialect;
    if (block->field_count > dialect->column_count && !is_blank_from(block, dialect->column_count, dialect))
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s:%zu: the row has more fields than the header's %zu, so its columns are ambiguous; "
                       "quote the fields that contain the separator",
                       reader->stream->name, block->line, dialect->column_count);
    /* A short last row without a newline indicates truncation: few programs omit trailing empty fields, and
     * those that do end their last line. */
    if (block->next_offset > block->size && block->field_count > 1 &&
        block->field_count + 3 <= reader->header.names.count && !reader->header.defaults.count &&
        !is_blank_from(block, 0, dialect))
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s:%zu: the file ends after %zu of the row's %zu fields, so it appears truncated; "
                       "download it again or, if it is complete, add a final newline",
                       reader->stream->name, block->line, block->field_count, dialect->column_count);
    return RK_OK;
}

/* Returns whether a multiline field is really several rows between two stray quotes: it has one row's
 * separators per line break, and at least two numeric values. */
static bool encloses_rows(rk_field text, const rk_dialect *dialect) {
    size_t line_count = rk_count_lines(text.chars, text.length), separator_count = 0, number_count = 0;
    for (size_t i = 0, end = 0; line_count && i < text.length; i++) {
        if (text.chars[i] != dialect->separator)
            continue;
        for (end = i + 1;
             end < text.length && text.chars[end] != dialect->separator && text.chars[end] != '\n';)
            end++;
        double number = 0;
        separator_count++;
        number_count +=
            rk_field_parse_number(rk_field_trim((rk_field){text.chars + i + 1, end - i - 1}), '.', &number);
    }
    return number_count >= 2 && separator_count == line_count * (dialect->column_count - 1);
}

/* Advances to the next row. Returns false if a quote is not closed, or encloses other rows. */
static bool split_row(rk_row_block *block, const rk_dialect *dialect) {
    if (!rk_row_block_split_row(block, dialect))
        return false;
    for (size_t i = 0; block->next_line > block->line + 1 && i < block->field_count; i++)
        if (encloses_rows(rk_row_block_get_field(block, i), dialect))
            return false;
    return true;
}

rk_status rk_block_reader_parse_row(rk_context *ctx, const rk_block_reader *reader, rk_row_block *block,
                                    bool *has_row) {
    const rk_header *header = &reader->header;
    while ((*has_row = block->next_offset < block->size)) {
        if (!split_row(block, &header->dialect))
            return rk_fail(
                ctx, RK_ERROR_INPUT,
                "%s:%zu: a quote opens here and is not closed; close or remove it, or download the "
                "file again if it is truncated",
                reader->stream->name, block->line);
        rk_field probe = rk_row_block_get_field(block, reader->probe_column);
        bool is_number = probe.length && (rk_is_digit(*probe.chars) | (*probe.chars == '-'));
        rk_row_kind kind = RK_ROW_DATA;
        bool is_comment = block->field_count == 1 && header->dialect.column_count > 1 &&
                          block->text[block->field_starts[0]] == '#';
        if (is_comment || (!is_number && is_blank_from(block, 0, &header->dialect)))
            continue;
        if (!is_number && (probe.length || block->field_count != header->dialect.column_count))
            kind = rk_header_classify_row(header, reader->requests, block);
        /* External metadata may fail to declare the file's header line, so skip that line. */
        if (kind == RK_ROW_OTHER_HEADER && !header->defaults.count)
            return rk_fail(
                ctx, RK_ERROR_INPUT,
                "%s:%zu: a second header starts here, with other columns; pass the tables as separate files",
                reader->stream->name, block->line);
        if (kind == RK_ROW_DATA)
            return block->field_count == header->dialect.column_count ? RK_OK
                                                                      : check_field_count(ctx, reader, block);
    }
    return RK_OK;
}

rk_status rk_block_reader_read_row(rk_context *ctx, rk_block_reader *reader, rk_row_block *block,
                                   bool *has_row) {
    RK_TRY(rk_block_reader_parse_row(ctx, reader, block, has_row));
    while (!*has_row) {
        RK_TRY(rk_poll_cancel(ctx));
        RK_TRY(rk_block_reader_read_block(ctx, reader, block));
        if (!block->size)
            break;
        RK_TRY(rk_block_reader_parse_row(ctx, reader, block, has_row));
    }
    return RK_OK;
}

rk_status rk_block_reader_check_utf8(rk_context *ctx, const rk_block_reader *reader,
                                     const rk_row_block *block, rk_field field) {
    if (CPLIsUTF8(field.chars, (int)field.length))
        return RK_OK;
    return rk_fail(
        ctx, RK_ERROR_INPUT,
        "%s:%zu: the text is not UTF-8; specify the file's encoding, such as --encoding WINDOWS-1252",
        reader->stream->name, block->line);
}
