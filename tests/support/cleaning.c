#include "support/cleaning.h"

#include "rangekit/rangekit.h"

#include <stdio.h>

static constexpr size_t MAX_INPUT_FILES = 8;

static char *copy_string(const char *string) {
    return memcpy(allocate_test_memory(strlen(string) + 1, 1), string, strlen(string) + 1);
}

const char *write_clean_input(const char *text, const char *options) {
    char arguments[512];
    write_text("in.csv", text);
    snprintf(arguments, sizeof arguments, "in.csv %s", options);
    return copy_string(arguments);
}

rk_status run_clean(const char *arguments) {
    const char *paths[MAX_INPUT_FILES];
    rk_files files = {paths, 0};
    rk_settings *settings = nullptr;
    char *remaining = copy_string(arguments);
    assert_ok(rk_settings_new(ctx, &settings));
    for (char *token = nullptr; (token = strsep(&remaining, " "));) {
        char *value = token, *name = strsep(&value, "=");
        if (value)
            assert_ok(rk_settings_set(ctx, settings, name, value));
        else if (*name && files.count < MAX_INPUT_FILES)
            paths[files.count++] = name;
    }
    remove("out.csv");
    remove("dropped.csv");
    assert_ok(rk_settings_set(ctx, settings, "dropped", "dropped.csv"));
    rk_status status = rk_clean(ctx, settings, files, "out.csv");
    rk_settings_free(settings);
    require(status == RK_OK || (!file_exists("out.csv") && !file_exists("dropped.csv")),
            "%s failed but wrote an output file", arguments);
    return status;
}

/* Runs `clean`, and returns the contents of `output_path` after its header line. */
static char *read_output_rows(const char *arguments, const char *output_path) {
    require(run_clean(arguments) == RK_OK, "%s: %s", arguments, rk_context_error(ctx));
    return strchr(read_file(output_path, nullptr), '\n') + 1;
}

const char *get_cleaned_rows(const char *arguments) {
    char *rows = read_output_rows(arguments, "out.csv");
    if (!strstr(read_file("out.csv", nullptr), "latitude,establishmentMeans"))
        return rows;
    /* The flags are the last two fields of each row. */
    for (char *line_end = strchr(rows, '\n'); line_end; line_end = strchr(line_end + 1, '\n')) {
        char *flags = line_end;
        for (int comma_count = 0; comma_count < 2;)
            comma_count += *--flags == ',';
        line_end = memmove(flags, line_end, strlen(line_end) + 1);
    }
    return rows;
}

const char *get_dropped_rows(const char *arguments) {
    return read_output_rows(arguments, "dropped.csv");
}

const char *clean_text(const char *text, const char *options) {
    return get_cleaned_rows(write_clean_input(text, options));
}

rk_status run_clean_text(const char *text, const char *options) {
    return run_clean(write_clean_input(text, options));
}
