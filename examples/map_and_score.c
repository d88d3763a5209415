/* Maps a file of records into a directory, and evaluates the maps against expert ranges. */
#include <rangekit/rangekit.h>

#include <stdio.h>
#include <stdlib.h>

static void print_note(void *stream, const char *note) {
    fprintf(stream, "%s\n", note);
}

static rk_status map_and_score(rk_context *ctx, rk_settings *settings, const char *records_path,
                               const char *truth_path, const char *output_directory) {
    char ranges_path[4096];
    snprintf(ranges_path, sizeof ranges_path, "%s/ranges.gpkg", output_directory);
    rk_evaluation means;
    rk_status status = rk_map(ctx, settings, (rk_files){&records_path, 1}, output_directory);
    if (status == RK_OK)
        status = rk_settings_set(ctx, settings, "truth", truth_path);
    if (status == RK_OK)
        status = rk_evaluate(ctx, settings, ranges_path, NULL, &means);
    if (status == RK_OK) {
        printf("mean F1 %.1f over %zu species\n", 100 * means.f1, means.species);
        free(means.breakdown);
    }
    return status;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("Usage: map_and_score RECORDS TRUTH OUTPUT_DIRECTORY\n", stderr);
        return EXIT_FAILURE;
    }
    rk_context *ctx = rk_context_new();
    if (!ctx)
        return EXIT_FAILURE;
    rk_context_on_note(ctx, print_note, stderr);

    rk_settings *settings = NULL;
    rk_status status = rk_settings_new(ctx, &settings);
    if (status == RK_OK)
        status = map_and_score(ctx, settings, argv[1], argv[2], argv[3]);
    if (status != RK_OK)
        fprintf(stderr, "%s\n", rk_context_error(ctx));
    rk_settings_free(settings);
    rk_context_free(ctx);
    return status == RK_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
