/* Parses and formats Maxent's .lambdas text format, which docs/maxent.md describes. */
#pragma once

#include "models/maxent/parameters.h"

/* One species' coefficients. Starts zeroed. An indicator feature's `low` is its class code, not a class
 * index. */
typedef struct {
    rk_maxent_header header;
    rk_maxent_feature *features;
    rk_cumulative_point *curve;
    size_t feature_capacity, curve_capacity;
} rk_lambdas_file;

/* Parses `length` bytes. Features refer to variables by their index in `variable_names`, to which new names
 * are appended. Returns RK_ERROR_INPUT for malformed text. The caller frees *out, also on failure. */
rk_status rk_lambdas_parse(rk_context *ctx, const char *chars, size_t length, rk_string_list *variable_names,
                           rk_lambdas_file *out);

/* Parses the cumulative output curve from the NAME_omission.csv that maxent.jar writes. Any other text is not
 * an error, and leaves the curve empty. */
rk_status rk_lambdas_parse_curve(rk_context *ctx, const char *chars, size_t length, rk_lambdas_file *out);

void rk_lambdas_file_free(rk_lambdas_file *lambdas);

/* Appends the .lambdas text of fitted `parameters`. Returns RK_ERROR_INPUT if the format cannot represent a
 * variable's name. */
rk_status rk_lambdas_format(rk_context *ctx, rk_schema schema, const rk_parameter *parameters,
                            rk_string_buffer *text);
/* Appends the first two columns of the corresponding NAME_omission.csv. */
rk_status rk_lambdas_format_curve(rk_context *ctx, rk_schema schema, const rk_parameter *parameters,
                                  rk_string_buffer *text);
