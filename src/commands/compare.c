/* The compare command: compares models or, with --rules, threshold rules. */
#include "commands/command_table.h"
#include "commands/stages/analysis/compare_models.h"
#include "commands/stages/analysis/compare_rules.h"

rk_status rk_compare(rk_context *ctx, const rk_settings *settings, rk_files record_files,
                     const char *output_directory, char **tables) {
    RK_AUTO(rk_string_buffer) text = {};
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_COMPARE, settings, nullptr, record_files));
    RK_TRY((settings->rule_comparison.rules ? rk_compare_rules : rk_compare_models)(
        ctx, settings, record_files, output_directory, &text));
    *tables = RK_MOVE(text.chars);
    return RK_OK;
}
