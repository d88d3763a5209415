#include "events.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_enabled;

void events_enable(void) {
    is_enabled = true;
    setvbuf(stderr, nullptr, _IOLBF, BUFSIZ);
}

bool events_are_enabled(void) {
    return is_enabled;
}

/* Ends an event with one field for each line of `text`. The library's messages contain no tabs. */
static void send_lines(const char *text) {
    for (; *text; text++)
        fputc(*text == '\n' ? '\t' : *text, stderr);
    fputc('\n', stderr);
}

static void send_note(void *, const char *note) {
    fputs("note\t", stderr);
    send_lines(note);
}

static void send_completion(void *, const char *summary, const char *output_path) {
    fprintf(stderr, "completion\t%s\t", summary);
    send_lines(output_path);
}

static void send_progress(void *, const char *stage, double fraction) {
    static int last_percent = -1;
    int percent = (int)(100 * fraction);
    if (percent != last_percent)
        fprintf(stderr, "progress\t%d\t%s\n", percent, stage);
    last_percent = percent < 100 ? percent : -1;
}

void events_attach(rk_context *ctx) {
    rk_context_on_note(ctx, send_note, nullptr);
    rk_context_on_completion(ctx, send_completion, nullptr);
    rk_context_on_progress(ctx, send_progress, nullptr);
}

void events_send_error(rk_status status, const char *message) {
    static const char *const KINDS[] = {[RK_ERROR_USAGE] = "usage",   [RK_ERROR_INPUT] = "input",
                                        [RK_ERROR_SYSTEM] = "system", [RK_ERROR_MEMORY] = "memory",
                                        [RK_CANCELLED] = "cancelled", [RK_WORKER_FINISHED] = "cancelled"};
    fprintf(stderr, "error\t%s\t", KINDS[status]);
    send_lines(message);
}

void events_send_value(const char *name, double value) {
    if (is_enabled && !isnan(value))
        fprintf(stderr, "value\t%s\t%a\n", name, value);
}

rk_status events_apply_setting(rk_context *ctx, rk_settings *settings, const rk_setting_description *setting,
                               double meters_per_unit, char *value) {
    for (char *line_end = nullptr; (line_end = strchr(value, '\n'));) {
        *line_end = setting->is_repeatable ? '\0' : ',';
        if (!setting->is_repeatable)
            continue;
        rk_status status = rk_settings_set(ctx, settings, setting->name, value);
        if (status != RK_OK)
            return status;
        value = line_end + 1;
    }
    char converted[64], *suffix = nullptr;
    double meters = strtod(value, &suffix);
    if (suffix == value || meters_per_unit == 0 || strcmp(suffix, " m") != 0)
        return rk_settings_set(ctx, settings, setting->name, value);
    snprintf(converted, sizeof converted, "%.15g", meters / meters_per_unit);
    return rk_settings_set(ctx, settings, setting->name, converted);
}
