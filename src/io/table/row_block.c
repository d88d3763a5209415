#include "io/table/row_block.h"

#include "base/memory.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Text is scanned WINDOW_SIZE bytes at a time. That many newlines pad it, so scans need no bounds check. */
static constexpr size_t WINDOW_SIZE = 64;

typedef signed char byte_vector [[gnu::vector_size(16)]];
static constexpr size_t LANE_COUNT = sizeof(byte_vector);

static inline byte_vector load_vector(const char *cursor) {
    byte_vector chars;
    memcpy(&chars, cursor, sizeof chars);
    return chars;
}

/* Converts the result of a vector comparison to a mask with one bit per lane. */
static inline uint64_t to_bit_mask(byte_vector matches) {
#ifdef __SSE2__
    return (uint64_t)_mm_movemask_epi8((__m128i)matches);
#else
    uint64_t halves[2];
    matches &= (byte_vector){1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128};
    memcpy(halves, &matches, sizeof halves);
    return halves[0] * 0x0101010101010101U >> 56 | (halves[1] * 0x0101010101010101U >> 56) << 8;
#endif
}

/* Returns a mask of the bytes that equal `a` or `b`, among the WINDOW_SIZE bytes at `cursor`. */
static inline uint64_t find_in_window(const char *cursor, char a, char b) {
    uint64_t bits = 0;
    for (size_t i = 0; i < WINDOW_SIZE; i += LANE_COUNT) {
        byte_vector chars = load_vector(cursor + i);
        bits |= to_bit_mask((chars == (signed char)a) | (chars == (signed char)b)) << i;
    }
    return bits;
}

size_t rk_count_lines(const char *text, size_t size) {
    size_t count = 0, offset = 0;
    while (offset + LANE_COUNT <= size) {
        byte_vector counts = {};
        for (size_t end = RK_MIN(size, offset + (size_t)INT8_MAX * LANE_COUNT); offset + LANE_COUNT <= end;
             offset += LANE_COUNT)
            counts -= load_vector(text + offset) == '\n';
        for (size_t i = 0; i < LANE_COUNT; i++)
            count += (unsigned char)counts[i];
    }
    for (; offset < size; offset++)
        count += text[offset] == '\n';
    return count;
}

rk_status rk_row_block_reserve(rk_context *ctx, rk_row_block *block, const rk_dialect *dialect, size_t size) {
    RK_TRY(RK_RESERVE(block->field_starts, block->field_capacity, dialect->column_count + WINDOW_SIZE + 2));
    return RK_RESERVE(block->text, block->capacity, size + WINDOW_SIZE);
}

void rk_row_block_reset(rk_row_block *block, size_t size, size_t first_line) {
    memset(block->text + size, '\n', WINDOW_SIZE);
    block->size = size;
    block->next_offset = block->field_count = 0;
    block->line = block->next_line = first_line;
}

rk_status rk_row_block_load(rk_context *ctx, rk_row_block *block, const rk_dialect *dialect, rk_field text,
                            size_t first_line) {
    RK_TRY(rk_row_block_reserve(ctx, block, dialect, text.length));
    memcpy(block->text, text.chars, text.length);
    rk_row_block_reset(block, text.length, first_line);
    return RK_OK;
}

void rk_row_block_free(rk_row_block *block) {
    free(block->text);
    free(block->field_starts);
    *block = (rk_row_block){};
}

/* Splits the row at offset `start`, ignoring quotes, up to the first newline or `terminator`. Returns the
 * offset of that character. */
static size_t split_unquoted(rk_row_block *block, const rk_dialect *dialect, size_t start, char terminator) {
    uint32_t *next_start = block->field_starts, *limit = next_start + dialect->column_count + 1;
    *next_start++ = (uint32_t)start;
    for (size_t offset = start;; offset += WINDOW_SIZE) {
        uint64_t terminators = find_in_window(block->text + offset, '\n', terminator);
        uint64_t separators = find_in_window(block->text + offset, dialect->separator, dialect->separator);
        for (separators &= (terminators - 1) & ~terminators; separators; separators &= separators - 1)
            *next_start++ = (uint32_t)offset + (uint32_t)__builtin_ctzll(separators) + 1;
        next_start = RK_MIN(next_start, limit);
        if (terminators) {
            size_t end = offset + (size_t)__builtin_ctzll(terminators);
            block->field_count = (size_t)(next_start - block->field_starts);
            *next_start = (uint32_t)end + 1;
            return end;
        }
    }
}

static const char *skip_padding(const char *cursor, char separator) {
    while ((*cursor == ' ' || *cursor == '\r' || *cursor == '\t') && *cursor != separator)
        cursor++;
    return cursor;
}

static bool is_field_end(const char *cursor, char separator) {
    cursor = skip_padding(cursor, separator);
    return *cursor == separator || *cursor == '\n';
}

/* Returns the first unescaped quote after `open`, or nullptr. Quotes are escaped by a backslash if
 * `uses_backslashes` is set, and otherwise by doubling. */
static const char *find_unescaped_quote(const char *open, const char *end, bool uses_backslashes) {
    for (const char *cursor = open + 1;
         cursor < end && (cursor = memchr(cursor, *open, (size_t)(end - cursor))); cursor++) {
        if (uses_backslashes ? cursor[-1] != '\\' : cursor[1] != *open)
            return cursor;
        cursor += !uses_backslashes;
    }
    return nullptr;
}

/* Returns the quote that closes the field at `open`, or nullptr. Tries doubled quotes first, then the
 * backslash escapes of R's write.table, and sets *uses_backslashes accordingly. */
static const char *find_closing_quote(const char *open, const char *end, char separator,
                                      bool *uses_backslashes) {
    const char *close = find_unescaped_quote(open, end, false);
    *uses_backslashes = false;
    if (close && is_field_end(close + 1, separator))
        return close;
    const char *backslash_close = find_unescaped_quote(open, end, true);
    *uses_backslashes = backslash_close && is_field_end(backslash_close + 1, separator) &&
                        !memchr(open, '\n', (size_t)(backslash_close - open));
    return *uses_backslashes ? backslash_close : close;
}

typedef enum { ROW_COMPLETE, ROW_INCOMPLETE, ROW_MISQUOTED } split_result;

/* Splits the row at offset `start` at separators outside quotes. Sets *end_offset to the end of the row, or
 * to where the search stopped. */
static split_result split_quoted(rk_row_block *block, const rk_dialect *dialect, size_t start,
                                 size_t *end_offset) {
    const char *text = block->text, *end = text + block->size, *cursor = text + start;
    for (block->field_count = 0;; cursor++) {
        if (block->field_count <= dialect->column_count)
            block->field_starts[block->field_count++] = (uint32_t)(cursor - text);
        const char *open = skip_padding(cursor, dialect->separator);
        if (*open == dialect->quote) {
            bool uses_backslashes = false;
            const char *close = find_closing_quote(open, end, dialect->separator, &uses_backslashes);
            *end_offset = (size_t)((close ? close : end) - text);
            if (!close)
                return ROW_INCOMPLETE;
            if (!is_field_end(close + 1, dialect->separator) && memchr(open, '\n', (size_t)(close - open)))
                return ROW_MISQUOTED;
            cursor = close;
        }
        while (*cursor != dialect->separator && *cursor != '\n')
            cursor++;
        if (*cursor == '\n')
            break;
    }
    *end_offset = (size_t)(cursor - text);
    block->field_starts[block->field_count] = (uint32_t)*end_offset + 1;
    return ROW_COMPLETE;
}

/* Returns whether the first line of `text` is a complete row, and the rest has enough separators for another.
 */
static bool spans_multiple_rows(const char *text, size_t size, const rk_dialect *dialect) {
    size_t separator_count = 0, separators_per_row = dialect->column_count - 1, i = 0;
    for (; i < size && text[i] != '\n'; i++)
        separator_count += text[i] == dialect->separator;
    if (i == size || separator_count != separators_per_row)
        return false;
    for (; i < size && separator_count < 2 * separators_per_row; i++)
        separator_count += text[i] == dialect->separator;
    return separator_count == 2 * separators_per_row;
}

/* Splits a row that contains a quote, applying dialect->allows_stray_quotes. `is_last_block` means that no
 * text follows the block. */
static split_result split_with_stray_quotes(rk_row_block *block, const rk_dialect *dialect, size_t start,
                                            bool is_last_block, size_t *end_offset) {
    split_result result = split_quoted(block, dialect, start, end_offset);
    if (!dialect->allows_stray_quotes)
        return result;
    if (!spans_multiple_rows(block->text + start, *end_offset - start, dialect)) {
        if (!is_last_block && *end_offset == block->size)
            return ROW_INCOMPLETE;
        if (result == ROW_COMPLETE && block->field_count == dialect->column_count)
            return ROW_COMPLETE;
    }
    *end_offset = split_unquoted(block, dialect, start, '\n');
    return ROW_COMPLETE;
}

/* Returns the offset of the last line of text[start..end). */
static size_t find_last_line(const char *text, size_t start, size_t end) {
    while (end > start && text[end - 1] != '\n')
        end--;
    return end;
}

size_t rk_row_block_measure_complete_rows(rk_row_block *block, const rk_dialect *dialect) {
    size_t start = 0, end_offset = 0;
    const char *quote = nullptr;
    while (dialect->quote && (quote = memchr(block->text + start, dialect->quote, block->size - start))) {
        start = find_last_line(block->text, start, (size_t)(quote - block->text));
        split_result result = split_with_stray_quotes(block, dialect, start, false, &end_offset);
        /* The invalid row is included, so that splitting it reports the error. */
        if (result == ROW_MISQUOTED)
            return block->size;
        if (result == ROW_INCOMPLETE || end_offset == block->size)
            return start;
        start = end_offset + 1;
    }
    return find_last_line(block->text, start, block->size);
}

/* Replaces a quoted field with its unescaped content, padded with trailing spaces. */
static void unquote_field(char *field, char *end, const rk_dialect *dialect) {
    char *open = field + (skip_padding(field, dialect->separator) - field);
    if (*open != dialect->quote)
        return;
    bool uses_backslashes = false;
    const char *close = find_closing_quote(open, end, dialect->separator, &uses_backslashes);
    if (!close || skip_padding(close + 1, dialect->separator) != end)
        return;
    char *output = open;
    for (const char *input = open + 1; input < close; *output++ = *input++)
        input += uses_backslashes ? input[0] == '\\' && input[1] == dialect->quote : *input == dialect->quote;
    memset(output, ' ', (size_t)(end - output));
}

bool rk_row_block_split_row(rk_row_block *block, const rk_dialect *dialect) {
    size_t start = block->next_offset;
    size_t end_offset = split_unquoted(block, dialect, start, (char)(dialect->quote ? dialect->quote : '\n'));
    block->line = block->next_line++;
    if (block->text[end_offset] != '\n') {
        if (split_with_stray_quotes(block, dialect, start, true, &end_offset) != ROW_COMPLETE)
            return false;
        if (memchr(block->text + start, '\n', end_offset - start))
            block->next_line += rk_count_lines(block->text + start, end_offset - start);
        for (size_t i = 0; i < block->field_count; i++)
            unquote_field(block->text + block->field_starts[i], block->text + block->field_starts[i + 1] - 1,
                          dialect);
    }
    block->next_offset = end_offset + 1;
    return true;
}
