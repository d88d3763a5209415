/* Validation of options against the selected model, rule and input, so that no given option is silently
 * ignored. Every function returns RK_ERROR_USAGE for an unknown name or an option that does not apply. */
#pragma once

#include "models/kind.h"
#include "options/settings.h"
#include "thresholds/rules.h"
#include "thresholds/thresholds.h"

constexpr int RK_MAX_COMPARED_MODELS = 32;

/* Sets *out to the kind that --model names, and rejects the options of other models. */
rk_status rk_resolve_model_option(rk_context *ctx, const rk_settings *settings, const rk_model_kind **out);

/* Sets out[i] to the kind of each of the 1 to RK_MAX_COMPARED_MODELS `names`, and rejects options that none
 * of them accepts. */
rk_status rk_resolve_compared_models(rk_context *ctx, const rk_settings *settings,
                                     const rk_string_list *names, const rk_model_kind **out);

/* Rejects options that the rule of none of the `count` threshold `sets` accepts. */
rk_status rk_validate_rule_options(rk_context *ctx, const rk_settings *settings, const rk_thresholds *sets,
                                   size_t count);

/* Sets *out to the rule that --rule names (for "auto", the default of `kind`), and rejects the options of
 * other rules. */
rk_status rk_resolve_rule_option(rk_context *ctx, const rk_settings *settings, const rk_model_kind *kind,
                                 const rk_rule **out);

/* For a command whose input table is not occurrence records: rejects record filters and `other_options`.
 * `input_description` names the input in the message. */
rk_status rk_reject_record_filters(rk_context *ctx, const rk_settings *settings, rk_option_set other_options,
                                   const char *input_description);

/* Rejects an output `path` for a csv table that has the extension of another format. `path` may be nullptr.
 */
rk_status rk_validate_table_path(rk_context *ctx, const char *path);
