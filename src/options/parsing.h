/* Conversion of option values from and to text. In every function, `values` points to the struct of
 * options/values.h that holds the option's group, such as an rk_network_options for RK_OPT_LOSS. */
#pragma once

#include "options/registry.h"

/* Stores `text` as the option's value. Returns RK_ERROR_USAGE if it is malformed or out of range. */
rk_status rk_option_parse(rk_context *ctx, const rk_option *option, const char *text, void *values);

/* The same for a numeric option, but `out` points to the size_t or double itself. */
rk_status rk_option_parse_number(rk_context *ctx, const rk_option *option, const char *text, void *out);

/* Appends the strings that rk_option_parse would read back: none if the option is unset, and one for each
 * item if it is repeatable. */
rk_status rk_option_format(rk_context *ctx, const rk_option *option, const void *values,
                           rk_string_list *texts);

/* Sets the group's members of a zeroed `values` to their defaults. Release them with rk_option_group_free. */
rk_status rk_option_group_init(rk_context *ctx, rk_option_group_id group, void *values);
void rk_option_group_free(rk_option_group_id group, void *values);

/* Finds `name` among `count` candidates, ignoring case. Otherwise returns RK_ERROR_USAGE, with a message that
 * calls it an unknown `category` and suggests the nearest candidate, or else lists them. */
rk_status rk_match_name(rk_context *ctx, const char *category, const char *name,
                        const char *const *candidates, size_t count, size_t *index);
