#include "report/figure/layout.h"

#include "base/memory.h"
#include "geodata/realm.h"
#include "report/figure/framing.h"
#include "report/figure/graticule.h"
#include "report/figure/legend.h"
#include "report/figure/shape_paths.h"

#include <stdcountof.h>

/* In points. */
constexpr double MARGIN = 6;
constexpr double LEFT_MARGIN = 30;
constexpr double TITLE_SIZE = 12;
/* A larger range needs the world view, even if its outline fits in an azimuthal one. */
constexpr double MAX_AZIMUTHAL_AREA_KM2 = 2e8;
/* A shape with more edges is subsampled. */
constexpr size_t MAX_FOCUS_EDGES = 20000;

/* Adds a point for each degree along the edge, because long edges curve when projected. */
static rk_status add_edge_to_focus(rk_context *ctx, rk_focus *focus, rk_point from, rk_point to) {
    double east = to.longitude - from.longitude, north = to.latitude - from.latitude;
    size_t step_count = 1 + (size_t)RK_MAX(fabs(east), fabs(north));
    for (size_t step = 0; step < step_count; step++) {
        double fraction = (double)step / (double)step_count;
        RK_TRY(rk_focus_add(ctx, focus,
                            (rk_point){from.longitude + fraction * east, from.latitude + fraction * north}));
    }
    return RK_OK;
}

/* Adds the rings that start in `limit`. */
static rk_status add_shape_to_focus(rk_context *ctx, rk_focus *focus, const rk_shape *shape, rk_cap limit) {
    size_t stride = 1 + shape->point_count / MAX_FOCUS_EDGES;
    for (const rk_ring *ring = shape->rings; ring < shape->rings + shape->ring_count; ring++) {
        if (!rk_cap_contains_point(limit, shape->points[ring->first_point]))
            continue;
        for (size_t i = ring->first_point; i + 1 < ring->first_point + ring->point_count; i += stride)
            RK_TRY(add_edge_to_focus(ctx, focus, shape->points[i], shape->points[i + 1]));
    }
    return RK_OK;
}

/* Adds the polygons but for remote outliers, or the records if there is no polygon. */
static rk_status add_figure_to_focus(rk_context *ctx, rk_focus *focus, const rk_figure *figure) {
    rk_cap limit;
    RK_TRY(rk_find_framing_cap(ctx, figure, &limit));
    RK_TRY(add_shape_to_focus(ctx, focus, &figure->levels[RK_LAYER_RANGES], limit));
    RK_TRY(add_shape_to_focus(ctx, focus, &figure->levels[RK_LAYER_POSSIBLE], limit));
    RK_TRY(add_shape_to_focus(ctx, focus, &figure->expert_range, (rk_cap){.radius_km = INFINITY}));
    for (size_t i = 0, count = focus->count ? 0 : figure->records.cell_count; i < count; i++) {
        rk_point center = rk_cell_get_center(figure->records.cells[i], figure->records.resolution);
        if (rk_cap_contains_point(limit, center))
            RK_TRY(rk_focus_add(ctx, focus, center));
    }
    return RK_OK;
}

static rk_status add_box_to_focus(rk_context *ctx, rk_focus *focus, rk_box box, double *area_km2) {
    box.east += box.west > box.east ? 360 : 0;
    rk_point corners[] = {{box.west, box.south},
                          {box.east, box.south},
                          {box.east, box.north},
                          {box.west, box.north},
                          {box.west, box.south}};
    *area_km2 = rk_compute_ring_area_km2(corners, countof(corners));
    for (size_t i = 1; i < countof(corners); i++)
        RK_TRY(add_edge_to_focus(ctx, focus, corners[i - 1], corners[i]));
    return RK_OK;
}

static rk_status select_view(rk_context *ctx, rk_figure_layout *layout) {
    const rk_figure *figure = layout->figure;
    RK_AUTO(rk_focus) focus = {};
    double area_km2 = RK_MAX(layout->areas_km2[RK_LAYER_RANGES], layout->areas_km2[RK_LAYER_POSSIBLE]);
    RK_TRY(figure->extent ? add_box_to_focus(ctx, &focus, *figure->extent, &area_km2)
                          : add_figure_to_focus(ctx, &focus, figure));
    layout->view =
        !focus.count || area_km2 > MAX_AZIMUTHAL_AREA_KM2 ? rk_make_world_view(&focus) : rk_fit_view(&focus);
    return RK_OK;
}

static rk_xy project_record_cell(const rk_figure_layout *layout, size_t index) {
    rk_footprint records = layout->figure->records;
    return rk_view_project_to_page(&layout->view,
                                   rk_cell_get_center(records.cells[index], records.resolution));
}

/* The radius decreases with the number of dots, so that the range stays visible between them. */
static void compute_dot_layout(rk_figure_layout *layout) {
    rk_footprint records = layout->figure->records;
    if (!records.cell_count)
        return;
    for (size_t i = 0; i < records.cell_count; i++)
        layout->outside_cell_count += !rk_frame_contains(layout->view.frame, project_record_cell(layout, i));
    double cell_radius =
        layout->view.scale * rk_get_mean_cell_edge_km(records.resolution) / RK_EARTH_RADIUS_KM;
    double radius = layout->size.x / 100 / pow((double)records.cell_count, 0.27);
    layout->dot_radius = RK_MAX(RK_CLAMP(radius, 0.45, 1.4), RK_MIN(cell_radius / 5, 2));
}

static size_t count_outside_polygons(const rk_view *view, const rk_shape *shape) {
    size_t count = 0;
    for (const rk_ring *ring = shape->rings; ring < shape->rings + shape->ring_count; ring++) {
        bool is_outside = !ring->is_hole;
        for (size_t i = 0; is_outside && i < ring->point_count; i++)
            is_outside = !rk_frame_contains(
                view->frame, rk_view_project_to_page(view, shape->points[ring->first_point + i]));
        count += is_outside;
    }
    return count;
}

rk_status rk_figure_layout_compute(rk_context *ctx, rk_figure_layout *layout) {
    for (size_t level = 0; level < RK_LAYER_COUNT; level++)
        layout->areas_km2[level] = rk_shape_compute_area_km2(&layout->figure->levels[level]);
    RK_TRY(select_view(ctx, layout));
    bool has_title = !layout->title || *layout->title;
    rk_view_set_frame(&layout->view, LEFT_MARGIN, MARGIN + (has_title ? 1.4 * TITLE_SIZE : 0),
                      layout->size.x - LEFT_MARGIN - MARGIN);
    compute_dot_layout(layout);
    if (!layout->figure->extent && !layout->view.is_world)
        layout->outside_polygon_count =
            count_outside_polygons(&layout->view, &layout->figure->levels[RK_LAYER_RANGES]);
    /* The legend's height is measured by drawing it on an empty surface. */
    RK_AUTO_PTR(cairo_surface_t) empty_surface = cairo_image_surface_create(CAIRO_FORMAT_A8, 0, 0);
    RK_AUTO_PTR(cairo_t) measuring_canvas = cairo_create(empty_surface);
    rk_init_canvas(measuring_canvas);
    layout->size.y = ceil(rk_draw_legend(measuring_canvas, layout) + MARGIN);

    return RK_OK;
}

static void draw_records(cairo_t *canvas, const rk_figure_layout *layout) {
    rk_footprint records = layout->figure->records;
    rk_xy previous = {INFINITY, INFINITY};
    for (size_t i = 0; i < records.cell_count; i++) {
        rk_xy position = project_record_cell(layout, i);
        /* Consecutive cells are usually adjacent, and at a small scale their dots coincide. */
        if (!rk_frame_contains(layout->view.frame, position) ||
            hypot(position.x - previous.x, position.y - previous.y) < layout->dot_radius / 2)
            continue;
        previous = position;
        rk_add_dot(canvas, position);
    }
    rk_fill_dots(canvas, layout->dot_radius);
}

/* The outline is stroked so that a very small polygon stays visible on a world map. */
static rk_status draw_level(rk_context *ctx, cairo_t *canvas, const rk_figure_layout *layout,
                            rk_range_layer level) {
    RK_AUTO(rk_shape_paths) paths = {};
    RK_TRY(rk_project_shape(ctx, &layout->view, &layout->figure->levels[level], 0, &paths));
    rk_append_path(canvas, &paths.fill);
    rk_fill_path(canvas, RK_LEVEL_COLORS[level]);
    rk_append_path(canvas, &paths.outline);
    rk_stroke_path(canvas, RK_LEVEL_COLORS[level], 0.35);
    return RK_OK;
}

static rk_status draw_map(rk_context *ctx, cairo_t *canvas, const rk_figure_layout *layout) {
    const rk_view *view = &layout->view;
    const rk_shape *land_shape = nullptr;
    RK_AUTO(rk_shape_paths) land = {};
    RK_AUTO(rk_shape_paths) expert = {};
    RK_TRY(rk_get_realm_shape(ctx, RK_REALM_LAND, &land_shape));
    RK_TRY(rk_project_shape(ctx, view, land_shape, 0.1, &land));
    RK_TRY(rk_project_shape(ctx, view, &layout->figure->expert_range, 0, &expert));
    rk_add_border(canvas, view);
    cairo_clip_preserve(canvas);
    rk_fill_path(canvas, RK_COLOR_SEA);
    rk_append_path(canvas, &land.fill);
    rk_fill_path(canvas, RK_COLOR_LAND);
    rk_draw_graticule(canvas, view);
    RK_TRY(draw_level(ctx, canvas, layout, RK_LAYER_POSSIBLE));
    RK_TRY(draw_level(ctx, canvas, layout, RK_LAYER_RANGES));
    RK_TRY(draw_level(ctx, canvas, layout, RK_LAYER_CORE));
    rk_append_path(canvas, &land.outline);
    rk_stroke_path(canvas, RK_COLOR_COAST, RK_CLAMP(0.2 * log10(view->scale) - 0.25, 0.18, 0.7));
    rk_append_path(canvas, &expert.outline);
    rk_stroke_path_with_casing(canvas, RK_COLOR_EXPERT_RANGE, RK_EXPERT_LINE_WIDTH);
    draw_records(canvas, layout);
    cairo_reset_clip(canvas);
    return RK_OK;
}

/* Reduces the font size of a title that is wider than the frame. Returns false if glyphs are missing. */
static bool draw_title(cairo_t *canvas, const rk_figure_layout *layout) {
    const char *text = layout->title ? layout->title : layout->figure->species;
    rk_frame frame = layout->view.frame;
    rk_text_style style = {.size = TITLE_SIZE, .color = RK_COLOR_FOREGROUND, .is_italic = !layout->title};
    double width = rk_measure_text_width(canvas, style, text);
    if (width > frame.right - frame.left)
        style.size *= (frame.right - frame.left) / width;
    return rk_draw_text(canvas, style, (rk_xy){frame.left, frame.top - TITLE_SIZE / 2}, text);
}

rk_status rk_draw_figure(rk_context *ctx, cairo_t *canvas, const rk_figure_layout *layout,
                         bool *has_missing_glyphs) {
    rk_init_canvas(canvas);
    cairo_rectangle(canvas, -1, -1, layout->size.x + 3, layout->size.y + 3);
    rk_fill_path(canvas, RK_COLOR_BACKGROUND);
    RK_TRY(draw_map(ctx, canvas, layout));
    rk_add_border(canvas, &layout->view);
    rk_stroke_path(canvas, RK_COLOR_FOREGROUND, 0.5);
    rk_label_graticule(canvas, &layout->view);
    *has_missing_glyphs = !draw_title(canvas, layout);
    rk_draw_legend(canvas, layout);
    return rk_draw_locator_globe(ctx, canvas, layout);
}
