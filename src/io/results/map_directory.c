#include "io/results/map_directory.h"

#include "io/raster/scores/imported_scores.h"

#include <stdlib.h>
#include <unistd.h>

const char *const RK_MAP_FILE_NAMES[RK_MAP_FILE_COUNT] = {
    [RK_MAP_FILE_RANGES] = "ranges.gpkg",          [RK_MAP_FILE_SPECIES] = "species.csv",
    [RK_MAP_FILE_DROPPED] = "dropped.csv",         [RK_MAP_FILE_MODEL] = "model.safetensors",
    [RK_MAP_FILE_SUITABILITY] = "suitability.tif", [RK_MAP_FILE_REPORT] = RK_REPORT_FILE_NAME,
    [RK_MAP_FILE_RUN_RECORD] = "run.json",
};

/* Sets *out to the path of `file` in `directory` if it exists, and otherwise leaves *out unchanged. */
static rk_status find_existing_file(rk_context *ctx, const char *directory, rk_map_file file, char **out) {
    RK_AUTO_FREE char *path = nullptr;
    RK_TRY(rk_format_string(ctx, &path, "%s/%s", directory, RK_MAP_FILE_NAMES[file]));
    if (access(path, F_OK) == 0)
        *out = RK_MOVE(path);
    return RK_OK;
}

rk_status rk_map_directory_find_file(rk_context *ctx, const char *directory, rk_map_file file, char **out) {
    RK_AUTO_FREE char *ranges_path = nullptr;
    RK_AUTO_FREE char *run_record_path = nullptr;
    *out = nullptr;
    RK_TRY(find_existing_file(ctx, directory, RK_MAP_FILE_RANGES, &ranges_path));
    RK_TRY(find_existing_file(ctx, directory, RK_MAP_FILE_RUN_RECORD, &run_record_path));
    /* A directory of score rasters is a model, even if its ranges have been written into it. */
    if (ranges_path && (run_record_path || !rk_path_has_rasters(directory)))
        RK_TRY(find_existing_file(ctx, directory, file, out));
    return *out ? rk_protect_input(ctx, *out) : RK_OK;
}
