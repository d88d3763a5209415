/* Conversions between strings and Jansson's JSON values. */
#pragma once

#include "base/strings.h"

#include <jansson.h>

RK_DEFINE_CLEANUP(json_t, json_decref);

/* Returns a new JSON string, or nullptr if out of memory. If `string` is not valid UTF-8, as a path need not
 * be, its non-ASCII bytes become '?'. */
json_t *rk_json_from_string(const char *string);
/* Returns a new array of such strings, or nullptr if out of memory. */
json_t *rk_json_from_string_list(const rk_string_list *list);

/* Serializes `value` with json_dumps' `flags`, and releases it. Returns RK_ERROR_MEMORY if `value` is
 * nullptr, so that constructors need no separate check. The caller frees *out. */
rk_status rk_json_dump(rk_context *ctx, json_t *value, size_t flags, char **out);
