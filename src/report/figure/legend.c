#include "report/figure/legend.h"

#include "base/memory.h"
#include "geodata/land.h"
#include "report/figure/shape_paths.h"

#include <stdio.h>
#include <string.h>

const rk_color RK_LEVEL_COLORS[RK_LAYER_COUNT] = {[RK_LAYER_RANGES] = RK_COLOR_RANGE,
                                                  [RK_LAYER_CORE] = RK_COLOR_CORE_RANGE,
                                                  [RK_LAYER_POSSIBLE] = RK_COLOR_POSSIBLE_RANGE};

/* In points. */
constexpr double TOP_MARGIN = 19;
constexpr double ROW_HEIGHT = 12.5;
constexpr double CAPTION_ROW_HEIGHT = 8.5;
constexpr double SWATCH_WIDTH = 14;
constexpr double SWATCH_HEIGHT = 8;
constexpr double ENTRY_GAP = 13;
constexpr double GLOBE_DIAMETER = 54;
static const rk_text_style LABEL_STYLE = {.size = 8, .color = RK_COLOR_FOREGROUND},
                           CAPTION_STYLE = {.size = 7, .color = RK_COLOR_SECONDARY_TEXT};
/* A wider map shows enough coastline to be recognized without a locator globe. */
constexpr double MAX_WIDTH_WITH_GLOBE_KM = 5000;

constexpr size_t LINE_SIZE = 512;

/* Positions items from left to right, and wraps to a new row at `right`. */
typedef struct {
    cairo_t *canvas;
    double left, right;
    rk_xy next; /* where the next item's baseline starts */
} flow_layout;

/* A dot is a very short stroke with round caps, which takes far fewer bytes than a circle. */
void rk_add_dot(cairo_t *canvas, rk_xy position) {
    cairo_move_to(canvas, position.x, position.y);
    cairo_line_to(canvas, position.x + 0.01, position.y);
}

void rk_fill_dots(cairo_t *canvas, double radius) {
    rk_stroke_path(canvas, RK_COLOR_FOREGROUND, 2 * radius);
}

static bool has_locator_globe(const rk_view *view) {
    return 2 * view->half_size.x * RK_EARTH_RADIUS_KM < MAX_WIDTH_WITH_GLOBE_KM;
}

static void break_line(flow_layout *flow, double height) {
    flow->next = (rk_xy){flow->left, flow->next.y + height};
}

/* Returns the position of an item of `width`, wrapping by `height` if it does not fit, and advances past it
 * and `gap`. */
static rk_xy allocate_space(flow_layout *flow, double width, double gap, double height) {
    if (flow->next.x > flow->left && flow->next.x + width > flow->right)
        break_line(flow, height);
    rk_xy position = flow->next;
    flow->next.x += width + gap;
    return position;
}

/* Draws `label`, and returns the center of the space for its symbol. */
static rk_xy add_entry(flow_layout *legend, const char *label) {
    rk_xy position =
        allocate_space(legend, SWATCH_WIDTH + 4 + rk_measure_text_width(legend->canvas, LABEL_STYLE, label),
                       ENTRY_GAP, ROW_HEIGHT);
    rk_draw_text(legend->canvas, LABEL_STYLE, (rk_xy){position.x + SWATCH_WIDTH + 4, position.y}, label);
    return (rk_xy){position.x + SWATCH_WIDTH / 2, position.y - 0.35 * LABEL_STYLE.size};
}

static void add_level(flow_layout *legend, const rk_figure_layout *layout, rk_range_layer level,
                      const char *name) {
    char label[LINE_SIZE], area[RK_LABEL_SIZE];
    if (!layout->figure->levels[level].ring_count)
        return;
    rk_format_rounded(layout->areas_km2[level], area);
    snprintf(label, sizeof label, "%s, %s km²", name, area);
    rk_xy position = add_entry(legend, layout->figure->may_overlap ? name : label);
    cairo_rectangle(legend->canvas, position.x - SWATCH_WIDTH / 2, position.y - SWATCH_HEIGHT / 2,
                    SWATCH_WIDTH, SWATCH_HEIGHT);
    rk_fill_path(legend->canvas, RK_LEVEL_COLORS[level]);
}

static void add_records(flow_layout *legend, const rk_figure_layout *layout) {
    char label[LINE_SIZE], area[RK_LABEL_SIZE];
    rk_format_rounded(rk_get_mean_cell_area_km2(layout->figure->records.resolution), area);
    snprintf(label, sizeof label, "Cell of about %s km² with records", area);
    rk_xy position = add_entry(legend, label);
    rk_add_dot(legend->canvas, position);
    rk_fill_dots(legend->canvas, RK_MAX(layout->dot_radius, 1));
}

static void add_scale_bar(flow_layout *legend, const rk_view *view) {
    char label[LINE_SIZE], number[RK_LABEL_SIZE];
    double points_per_km = view->is_world ? view->scale * view->half_size.x / (180 * RK_KM_PER_DEGREE)
                                          : view->scale / RK_EARTH_RADIUS_KM;
    double max_km = (view->frame.right - view->frame.left) / 4 / points_per_km,
           km = pow(10, floor(log10(max_km)));
    km *= max_km >= 5 * km ? 5 : max_km >= 2 * km ? 2 : 1;
    rk_format_rounded(km, number);
    snprintf(label, sizeof label, "%s km%s", number, view->is_world ? " along the equator" : "");
    double length = km * points_per_km;
    rk_xy position =
        allocate_space(legend, length + 4 + rk_measure_text_width(legend->canvas, LABEL_STYLE, label),
                       ENTRY_GAP, ROW_HEIGHT);
    cairo_rectangle(legend->canvas, position.x, position.y - 4.2, length / 2, 2.8);
    rk_fill_path(legend->canvas, RK_COLOR_FOREGROUND);
    cairo_rectangle(legend->canvas, position.x, position.y - 4.2, length, 2.8);
    rk_stroke_path(legend->canvas, RK_COLOR_FOREGROUND, 0.5);
    rk_draw_text(legend->canvas, LABEL_STYLE, (rk_xy){position.x + length + 4, position.y}, label);
}

static void add_sentence(flow_layout *caption, const char *text) {
    char word[LINE_SIZE];
    double space = rk_measure_text_width(caption->canvas, CAPTION_STYLE, " ");
    for (size_t length = 0; *text; text += length + (text[length] == ' ')) {
        length = strcspn(text, " ");
        snprintf(word, sizeof word, "%.*s", (int)length, text);
        double width = rk_measure_text_width(caption->canvas, CAPTION_STYLE, word);
        rk_draw_text(caption->canvas, CAPTION_STYLE,
                     allocate_space(caption, width, space, CAPTION_ROW_HEIGHT), word);
    }
}

static void add_caption(flow_layout *caption, const rk_figure_layout *layout) {
    char text[LINE_SIZE], longitude[RK_LABEL_SIZE], latitude[RK_LABEL_SIZE];
    rk_format_longitude(layout->view.center.longitude, longitude);
    rk_format_latitude(layout->view.center.latitude, latitude);
    if (layout->view.is_world)
        snprintf(text, sizeof text, "Equal Earth projection, centred on %s.", longitude);
    else
        snprintf(text, sizeof text, "Lambert azimuthal equal-area projection, centred on %s %s.", latitude,
                 longitude);
    if (layout->figure->levels[RK_LAYER_CORE].ring_count)
        add_sentence(caption, "Each area includes the darker ones.");
    add_sentence(caption, text);
    add_sentence(caption, "Coasts: Natural Earth.");
    snprintf(text, sizeof text, "%zu recorded %s outside the frame.", layout->outside_cell_count,
             layout->outside_cell_count == 1 ? "cell lies" : "cells lie");
    if (layout->outside_cell_count)
        add_sentence(caption, text);
    snprintf(text, sizeof text, "%zu remote %s outside the frame.", layout->outside_polygon_count,
             layout->outside_polygon_count == 1 ? "patch of range lies" : "patches of range lie");
    if (layout->outside_polygon_count)
        add_sentence(caption, text);
    if (!layout->figure->status)
        return;
    snprintf(text, sizeof text, "Status: %s.", layout->figure->status);
    add_sentence(caption, text);
}

double rk_draw_legend(cairo_t *canvas, const rk_figure_layout *layout) {
    const rk_view *view = &layout->view;
    double top = view->frame.bottom + TOP_MARGIN, globe = has_locator_globe(view) ? GLOBE_DIAMETER : 0;
    flow_layout legend = {.canvas = canvas,
                          .left = view->frame.left,
                          .right = view->frame.right - 1.1 * globe,
                          .next = {view->frame.left, top + LABEL_STYLE.size}};
    add_level(&legend, layout, RK_LAYER_CORE, "Core");
    add_level(&legend, layout, RK_LAYER_RANGES, layout->figure->is_projected ? "Projected range" : "Range");
    add_level(&legend, layout, RK_LAYER_POSSIBLE, "Possible range");
    if (layout->figure->levels[RK_LAYER_POSSIBLE].ring_count)
        break_line(&legend, ROW_HEIGHT);
    if (layout->figure->records.cell_count)
        add_records(&legend, layout);
    if (layout->figure->expert_range.ring_count) {
        rk_xy position = add_entry(&legend, "Expert range");
        cairo_rectangle(canvas, position.x - SWATCH_WIDTH / 2, position.y - SWATCH_HEIGHT / 2, SWATCH_WIDTH,
                        SWATCH_HEIGHT);
        rk_stroke_path(canvas, RK_COLOR_EXPERT_RANGE, RK_EXPERT_LINE_WIDTH);
    }
    add_scale_bar(&legend, view);
    break_line(&legend, ROW_HEIGHT);
    add_caption(&legend, layout);
    return RK_MAX(legend.next.y + 2, top + globe);
}

rk_status rk_draw_locator_globe(rk_context *ctx, cairo_t *canvas, const rk_figure_layout *layout) {
    const rk_view *map = &layout->view;
    const rk_shape *land = nullptr;
    RK_AUTO(rk_shape_paths) paths = {};
    if (!has_locator_globe(map))
        return RK_OK;
    RK_TRY(rk_get_land_shape(ctx, &land));
    rk_view globe = rk_make_hemisphere_view(map->center);
    rk_view_set_frame(&globe, map->frame.right - GLOBE_DIAMETER, map->frame.bottom + TOP_MARGIN - 2,
                      GLOBE_DIAMETER);
    RK_TRY(rk_project_shape(ctx, &globe, land, 0.4, &paths));
    rk_xy center = rk_view_plane_to_page(&globe, (rk_xy){}),
          frame_center = rk_view_plane_to_page(&globe, map->frame_center);
    cairo_save(canvas);
    cairo_arc(canvas, center.x, center.y, GLOBE_DIAMETER / 2, 0, 2 * M_PI);
    cairo_clip_preserve(canvas);
    rk_fill_path(canvas, RK_COLOR_SEA);
    rk_append_path(canvas, &paths.fill);
    rk_fill_path(canvas, RK_COLOR_LOCATOR_LAND);
    cairo_restore(canvas);
    cairo_arc(canvas, center.x, center.y, GLOBE_DIAMETER / 2, 0, 2 * M_PI);
    rk_stroke_path(canvas, RK_COLOR_COAST, 0.4);
    rk_xy half_size = {RK_MAX(globe.scale * map->half_size.x, 1.5),
                       RK_MAX(globe.scale * map->half_size.y, 1.5)};
    cairo_rectangle(canvas, frame_center.x - half_size.x, frame_center.y - half_size.y, 2 * half_size.x,
                    2 * half_size.y);
    rk_stroke_path(canvas, RK_COLOR_FOREGROUND, 0.7);
    return RK_OK;
}
