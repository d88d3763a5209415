#include "commands/stages/mask_options.h"

#include "commands/stages/keyword_or_path.h"
#include "geodata/land.h"
#include "io/vector/polygon_repair.h"
#include "io/vector/shape_reader.h"
#include "ranges/outliner.h"

#include <stdcountof.h>

static_assert((int)RK_MAX_MAP_RESOLUTION == (int)RK_MAX_RESOLUTION,
              "--resolution must have the grid's limit");

static const char *const MASK_KEYWORDS[] = {"auto", "land", "sea", "lake", "freshwater", "none"};
/* By keyword, and last for a path. */
static const rk_realm MASK_REALMS[] = {RK_REALM_UNSPECIFIED, RK_REALM_LAND, RK_REALM_SEA, RK_REALM_LAKE,
                                       RK_REALM_FRESHWATER,  RK_REALM_ANY,  RK_REALM_ANY};
constexpr size_t KEYWORD_COUNT = countof(MASK_KEYWORDS);

const char *rk_settings_get_mask_path(const rk_settings *settings) {
    const char *mask = settings->command.mask;
    return rk_find_keyword(mask, MASK_KEYWORDS, KEYWORD_COUNT) == KEYWORD_COUNT ? mask : nullptr;
}

static rk_status read_polygons(rk_context *ctx, const char *path, rk_shape *shape, rk_region **region) {
    RK_TRY(rk_shape_read(ctx, path, shape));
    return rk_region_new(ctx, shape, region);
}

rk_status rk_range_plan_open(rk_context *ctx, const rk_settings *settings, rk_range_plan *plan) {
    const rk_command_options *options = &settings->command;
    size_t keyword = 0;
    RK_TRY(rk_parse_keyword_or_path(ctx, RK_OPT_MASK, options->mask, MASK_KEYWORDS, KEYWORD_COUNT, &keyword));
    bool is_path = keyword == KEYWORD_COUNT;
    plan->resolution = options->resolution;
    plan->is_exhaustive = options->exhaustive;
    plan->mask.realm = MASK_REALMS[keyword];
    if (is_path)
        RK_TRY(read_polygons(ctx, options->mask, &plan->allowed_shape, &plan->mask.allowed_region));
    if (options->region_path)
        RK_TRY(read_polygons(ctx, options->region_path, &plan->study_shape, &plan->mask.study_area));
    return rk_get_land_region(ctx, &plan->mask.land);
}

rk_status rk_range_plan_open_outlines(rk_context *ctx, const rk_settings *settings, const rk_model *model,
                                      size_t recorded_outline, rk_range_plan *plan) {
    const rk_command_options *options = &settings->command;
    size_t outline = settings->is_given[RK_OPT_OUTLINE] ? options->outline : recorded_outline;
    if (outline == RK_OUTLINE_AUTO ? !rk_model_kind_is_calibrated(model->kind) : outline == RK_OUTLINE_CELLS)
        return RK_OK;
    RK_AUTO(rk_shape) allowed_area = {};
    RK_AUTO(rk_shape) study_area = {};
    if (plan->allowed_shape.ring_count)
        RK_TRY(rk_shape_dissolve(ctx, &plan->allowed_shape, options->mask, &allowed_area));
    if (plan->study_shape.ring_count)
        RK_TRY(rk_shape_dissolve(ctx, &plan->study_shape, options->region_path, &study_area));
    return rk_outliner_new(ctx, model, &plan->mask, &(rk_outline_limits){allowed_area, study_area},
                           &plan->outliner);
}

void rk_range_plan_free(rk_range_plan *plan) {
    rk_outliner_free(RK_MOVE(plan->outliner));
    rk_shape_free(&plan->allowed_shape);
    rk_shape_free(&plan->study_shape);
    rk_mask_free(&plan->mask);
}
