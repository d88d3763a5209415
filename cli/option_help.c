#include "option_help.h"

#include "rangekit/settings.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

static void describe_setting(const rk_setting_description *setting, const rk_setting_hints *hints,
                             option_help *out) {
    const char *default_value = setting->value_name ? setting->default_value : nullptr;
    *out = (option_help){.name = setting->name,
                         .value_name = setting->value_name,
                         .heading = hints->heading,
                         .is_path = hints->is_path,
                         .is_repeatable = setting->is_repeatable};
    snprintf(out->help, sizeof out->help, "%s%s%s%s%s%s", setting->help, setting->choices ? ": " : "",
             setting->choices ? setting->choices : "", default_value ? " (default: " : "",
             default_value ? default_value : "", default_value ? ")" : "");
    snprintf(out->keywords, sizeof out->keywords, "%s", hints->keywords ? hints->keywords : "");
    for (char *separator = out->keywords; (separator = strchr(separator, '|'));)
        *separator = ' ';
}

/* --output comes first and --quiet last; neither is a setting. In between, *cursor is 1 more than the index
 * of the next setting. It is SIZE_MAX at the end. */
bool get_next_option(rk_command_id command, size_t *cursor, option_help *out) {
    if (*cursor == SIZE_MAX)
        return false;
    if (*cursor == 0) {
        *cursor = 1;
        *out = (option_help){.name = "output",
                             .short_name = 'o',
                             .value_name = "PATH",
                             .heading = "General options",
                             .help = "Output file or directory",
                             .is_path = true};
        if (command == ALL_COMMANDS || rk_command_describe(command)->output_path != RK_OUTPUT_PATH_NONE)
            return true;
    }
    rk_setting_description setting;
    rk_setting_hints hints;
    for (size_t index = *cursor - 1; rk_settings_describe(index, &setting); index++) {
        if (command != ALL_COMMANDS && !rk_command_accepts_setting(command, index))
            continue;
        /* simulate reads --species as a count instead of as names. */
        if (command == RK_COMMAND_SIMULATE && strcmp(setting.name, "species") == 0)
            setting = (rk_setting_description){
                .name = "species", .value_name = "N", .default_value = "100", .help = "Number of species"};
        rk_settings_get_hints(index, &hints);
        describe_setting(&setting, &hints, out);
        *cursor = index + 2;
        return true;
    }
    *cursor = SIZE_MAX;
    *out = (option_help){
        .name = "quiet", .short_name = 'q', .heading = "Execution", .help = "Print no progress or notes"};
    return true;
}
