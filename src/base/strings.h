/* Allocated strings, string buffers and string lists. Every function that allocates can fail with
 * RK_ERROR_MEMORY. */
#pragma once

#include "base/context.h"

/* A growable byte string; zero-initialize it. `chars` is terminated once anything has been appended. */
typedef struct {
    char *chars;
    size_t length, capacity;
} rk_string_buffer;

/* A growable array of strings that it owns; zero-initialize it. */
typedef struct {
    char **items;
    size_t count, capacity;
} rk_string_list;

/* Sets *out to a new printf-formatted string, which the caller frees. */
rk_status rk_format_string(rk_context *ctx, char **out, const char *format, ...) RK_PRINTF(3);

rk_status rk_string_buffer_append(rk_context *ctx, rk_string_buffer *buffer, const char *chars,
                                  size_t length);
rk_status rk_string_buffer_printf(rk_context *ctx, rk_string_buffer *buffer, const char *format, ...)
    RK_PRINTF(3);
/* Releases the contents, and leaves the buffer empty. */
void rk_string_buffer_free(rk_string_buffer *buffer);

/* Appends a terminated copy of the `length` bytes at `chars`. */
rk_status rk_string_list_add(rk_context *ctx, rk_string_list *list, const char *chars, size_t length);
/* Appends the comma-separated items of `string`, trimmed of spaces. Empty items are skipped. */
rk_status rk_string_list_split(rk_context *ctx, rk_string_list *list, const char *string);
/* Releases the items, and leaves the list empty. */
void rk_string_list_free(rk_string_list *list);
/* Sorts in strcmp order. */
void rk_string_list_sort(rk_string_list *list);
/* Binary search in a sorted list. Sets *index and returns true if `name` is present. */
bool rk_string_list_find(const rk_string_list *list, const char *name, size_t *index);
/* Appends the first `max_count` items to `buffer`, as in "a, b and 3 more"; or "none" for an empty list. */
rk_status rk_string_list_summarize(rk_context *ctx, const rk_string_list *list, size_t max_count,
                                   rk_string_buffer *buffer);

/* Case-insensitive. `extension` includes its dot. */
bool rk_has_extension(const char *path, const char *extension);
