/* Detects a table's header row and separator, and finds columns by name. */
#pragma once

#include "base/strings.h"
#include "io/table/row_block.h"

constexpr size_t RK_NO_COLUMN = SIZE_MAX;

/* A column to look for. `names` lists alternatives in order of preference, as in "longitude|lon|x". Matching
 * ignores case, punctuation, a prefix such as dwc:, and units in brackets. */
typedef struct {
    const char *names;
    bool is_required;
} rk_column_request;

typedef struct {
    const rk_column_request *items;
    size_t count;
} rk_column_requests;

typedef struct {
    rk_dialect dialect;
    rk_string_list names; /* by column, without trailing unnamed columns */
    bool has_row_names;   /* the first column holds R's row names, and is absent from the header line */
    size_t line;          /* from 1 */
    /* Only for a header from external metadata: each column's value where its field is empty. Columns from
     * stored_count on are not in the file, and always have that value. */
    rk_string_list defaults;
    size_t stored_count;
} rk_header;

/* Searches the first lines of `text`, and sets *end_offset to the end of the header row. If no line has the
 * required columns, *end_offset is 0 and `header` is the best candidate, for an error message. The caller
 * frees `header`, which must be zero-initialized. */
rk_status rk_header_find(rk_context *ctx, rk_field text, rk_column_requests requests, rk_header *header,
                         size_t *end_offset);
void rk_header_free(rk_header *header);

/* Returns the column that best matches `names`, or RK_NO_COLUMN. Sets *tied_column to another that matches
 * equally well, or to RK_NO_COLUMN. */
size_t rk_header_find_column(const rk_header *header, const char *names, size_t *tied_column);

typedef enum { RK_ROW_DATA, RK_ROW_SAME_HEADER, RK_ROW_OTHER_HEADER } rk_row_kind;
/* Classifies the current row of `block`. Concatenated files have header rows among their data. */
rk_row_kind rk_header_classify_row(const rk_header *header, rk_column_requests requests,
                                   const rk_row_block *block);
