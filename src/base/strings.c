#include "base/strings.h"

#include "base/memory.h"
#include "rangekit/settings.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static rk_status format_arguments(rk_context *ctx, char **out, const char *format, va_list arguments) {
    if (vasprintf(out, format, arguments) >= 0)
        return RK_OK;
    *out = nullptr;
    return rk_fail(ctx, RK_ERROR_MEMORY, "out of memory");
}

rk_status rk_format_string(rk_context *ctx, char **out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    rk_status status = format_arguments(ctx, out, format, arguments);
    va_end(arguments);
    return status;
}

rk_status rk_string_buffer_append(rk_context *ctx, rk_string_buffer *buffer, const char *chars,
                                  size_t length) {
    RK_TRY(RK_RESERVE(buffer->chars, buffer->capacity, buffer->length + length + 1));
    memcpy(buffer->chars + buffer->length, chars, length);
    buffer->length += length;
    buffer->chars[buffer->length] = '\0';
    return RK_OK;
}

rk_status rk_string_buffer_printf(rk_context *ctx, rk_string_buffer *buffer, const char *format, ...) {
    RK_AUTO_FREE char *formatted = nullptr;
    va_list arguments;
    va_start(arguments, format);
    rk_status status = format_arguments(ctx, &formatted, format, arguments);
    va_end(arguments);
    RK_TRY(status);
    return rk_string_buffer_append(ctx, buffer, formatted, strlen(formatted));
}

void rk_string_buffer_free(rk_string_buffer *buffer) {
    free(buffer->chars);
    *buffer = (rk_string_buffer){};
}

rk_status rk_string_list_add(rk_context *ctx, rk_string_list *list, const char *chars, size_t length) {
    RK_TRY(RK_RESERVE(list->items, list->capacity, list->count + 1));
    RK_TRY(RK_NEW(list->items[list->count], length + 1));
    memcpy(list->items[list->count++], chars, length);
    return RK_OK;
}

rk_status rk_string_list_split(rk_context *ctx, rk_string_list *list, const char *string) {
    while (*(string += strspn(string, ", "))) {
        size_t length = strcspn(string, ",");
        while (string[length - 1] == ' ')
            length--;
        RK_TRY(rk_string_list_add(ctx, list, string, length));
        string += length;
    }
    return RK_OK;
}

void rk_string_list_free(rk_string_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (rk_string_list){};
}

static int compare_items(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void rk_string_list_sort(rk_string_list *list) {
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_items);
}

static int compare_with_item(const void *name, const void *item) {
    return strcmp(name, *(char *const *)item);
}

bool rk_string_list_find(const rk_string_list *list, const char *name, size_t *index) {
    char **found =
        list->count ? bsearch(name, list->items, list->count, sizeof *found, compare_with_item) : nullptr;
    if (found)
        *index = (size_t)(found - list->items);
    return found;
}

rk_status rk_string_list_summarize(rk_context *ctx, const rk_string_list *list, size_t max_count,
                                   rk_string_buffer *buffer) {
    RK_TRY(rk_string_buffer_printf(ctx, buffer, "%s", list->count ? "" : "none"));
    for (size_t i = 0; i < RK_MIN(list->count, max_count); i++)
        RK_TRY(rk_string_buffer_printf(ctx, buffer, "%s%s", i ? ", " : "", list->items[i]));
    return list->count > max_count
               ? rk_string_buffer_printf(ctx, buffer, " and %zu more", list->count - max_count)
               : RK_OK;
}

bool rk_has_extension(const char *path, const char *extension) {
    size_t length = strlen(path), extension_length = strlen(extension);
    return length >= extension_length && strcasecmp(path + length - extension_length, extension) == 0;
}

/* Levenshtein distance between the first MAX_LENGTH characters, ignoring case. */
static size_t compute_edit_distance(const char *a, const char *b) {
    constexpr size_t MAX_LENGTH = 127;
    size_t row[MAX_LENGTH + 1], a_length = strnlen(a, MAX_LENGTH), b_length = strnlen(b, MAX_LENGTH);
    for (size_t j = 0; j <= MAX_LENGTH; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            size_t substitution_cost =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            diagonal = row[j + 1];
            row[j + 1] = RK_MIN(substitution_cost, RK_MIN(row[j], diagonal) + 1);
        }
    }
    return row[b_length];
}

const char *rk_nearest_name(const char *name, const char *const *candidates, size_t count) {
    const char *nearest = nullptr;
    size_t length = strlen(name), best_distance = length / 3 + 2;
    for (size_t i = 0; i < count; i++) {
        bool is_prefix = length >= 3 && strncasecmp(name, candidates[i], length) == 0;
        size_t distance = RK_MIN(compute_edit_distance(name, candidates[i]), is_prefix ? 2 : SIZE_MAX);
        /* Ties go to the longer candidate, because omissions are commoner typing errors than insertions. */
        if (distance < best_distance ||
            (nearest && distance == best_distance && strlen(candidates[i]) > strlen(nearest))) {
            best_distance = distance;
            nearest = candidates[i];
        }
    }
    return nearest;
}
