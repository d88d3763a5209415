#include "report/figure/graticule.h"

#include "base/memory.h"

#include <stdcountof.h>

constexpr int SEGMENT_COUNT = 360; /* per line */
constexpr size_t MAX_LABELS = 64;
constexpr double MAX_LINES_ACROSS = 8;
/* In points. */
constexpr double MIN_SPACING = 32;
constexpr double FONT_SIZE = 7;
constexpr double LABEL_GAP = 3;

/* All meridians or all parallels: line i, for i from `first` to `last`, lies at i * `step` degrees. */
typedef struct {
    bool are_meridians;
    double step, from, to; /* degrees; each line extends from `from` to `to` */
    int first, last;
} line_family;

typedef struct {
    rk_frame boxes[MAX_LABELS];
    size_t count;
} label_bounds;

static double select_step_degrees(const rk_view *view, double points_per_degree) {
    static const double STEPS[] = {0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 20, 30};
    double spacing = RK_MAX((view->frame.right - view->frame.left) / MAX_LINES_ACROSS, MIN_SPACING);
    size_t i = 0;
    while (i + 1 < countof(STEPS) && STEPS[i] * points_per_degree < spacing)
        i++;
    return STEPS[i];
}

static bool contains_pole(const rk_view *view) {
    return !view->is_world &&
           rk_frame_contains(view->frame, rk_view_project_to_page(
                                              view, (rk_point){0, copysign(90, view->center.latitude)}));
}

static line_family get_line_family(const rk_view *view, bool are_meridians) {
    rk_box box = rk_view_get_bounds(view);
    double points_per_degree = view->scale * RK_RADIANS_PER_DEGREE,
           step = select_step_degrees(view, points_per_degree);
    if (!are_meridians)
        return (line_family){.are_meridians = false,
                             .step = step,
                             .from = box.west,
                             .to = box.east,
                             .first = (int)floor(box.south / step) + 1,
                             .last = (int)ceil(box.north / step) - 1};
    /* Meridians end at the last parallel before a pole, where they would otherwise overlap. */
    double end = contains_pole(view) ? step * (ceil(90 / step) - 1) : 90;
    step = view->is_world ? 60
           : contains_pole(view)
               ? 30
               : select_step_degrees(view,
                                     points_per_degree * cos(view->center.latitude * RK_RADIANS_PER_DEGREE));
    return (line_family){.are_meridians = true,
                         .step = step,
                         .from = RK_MAX(box.south, -end),
                         .to = RK_MIN(box.north, end),
                         .first = (int)floor(box.west / step) + 1,
                         .last = (int)floor(box.east / step)};
}

static rk_xy project_line_vertex(const rk_view *view, const line_family *lines, int line, int vertex_index) {
    double varying = lines->from + (lines->to - lines->from) * vertex_index / (double)SEGMENT_COUNT,
           fixed = lines->step * line;
    rk_point point = lines->are_meridians ? (rk_point){fixed, varying} : (rk_point){varying, fixed};
    return rk_view_plane_to_page(view, rk_view_project(view, point));
}

/* The projection is discontinuous at the antipode, so a segment near it can span the frame. */
static bool is_discontinuous(const rk_view *view, rk_xy from, rk_xy to) {
    return hypot(to.x - from.x, to.y - from.y) > view->scale / 4;
}

void rk_draw_graticule(cairo_t *canvas, const rk_view *view) {
    for (int are_meridians = 0; are_meridians < 2; are_meridians++) {
        line_family lines = get_line_family(view, are_meridians);
        for (int line = lines.first; line <= lines.last; line++) {
            rk_xy from = project_line_vertex(view, &lines, line, 0);
            bool is_drawing = false;
            for (int i = 1; i <= SEGMENT_COUNT; i++) {
                rk_xy to = project_line_vertex(view, &lines, line, i);
                bool is_visible = view->is_world || rk_frame_contains(view->frame, from) ||
                                  rk_frame_contains(view->frame, to);
                if (is_visible && !is_drawing)
                    cairo_move_to(canvas, from.x, from.y);
                if (is_visible)
                    cairo_line_to(canvas, to.x, to.y);
                is_drawing = is_visible;
                from = to;
            }
        }
    }
    rk_stroke_path(canvas, RK_COLOR_GRATICULE, 0.25);
}

/* Draws a label centered vertically on `position`, unless it would overlap one in `drawn`.  Only labels
 * inside the frame have an `anchor` of 0, and those get a halo. */
static void try_draw_label(cairo_t *canvas, label_bounds *drawn, const char *text, rk_xy position,
                           double anchor) {
    rk_text_style style = {
        .size = FONT_SIZE, .color = RK_COLOR_SECONDARY_TEXT, .anchor = anchor, .has_halo = anchor == 0};
    double width = rk_measure_text_width(canvas, style, text), left = position.x - anchor * width;
    rk_frame box = {.left = left - 1.5,
                    .top = position.y - 0.6 * FONT_SIZE,
                    .right = left + width + 1.5,
                    .bottom = position.y + 0.6 * FONT_SIZE};
    for (const rk_frame *other = drawn->boxes; other < drawn->boxes + drawn->count; other++)
        if (box.left < other->right && box.right > other->left && box.top < other->bottom &&
            box.bottom > other->top)
            return;
    if (drawn->count == MAX_LABELS)
        return;
    drawn->boxes[drawn->count++] = box;
    rk_draw_text(canvas, style, (rk_xy){position.x, position.y + 0.35 * FONT_SIZE}, text);
}

/* Labels `line` wherever it crosses the left side of the frame (if `on_left`) or the bottom side. */
static void label_crossings(cairo_t *canvas, const rk_view *view, const line_family *lines, int line,
                            bool on_left, const char *text, label_bounds *drawn) {
    rk_frame frame = view->frame;

    rk_xy from = project_line_vertex(view, lines, line, 0);
    for (int i = 1; i <= SEGMENT_COUNT; i++) {
        rk_xy to = project_line_vertex(view, lines, line, i);
        double before = on_left ? from.x - frame.left : from.y - frame.bottom;
        double after = on_left ? to.x - frame.left : to.y - frame.bottom;
        if ((before < 0) != (after < 0) && !is_discontinuous(view, from, to)) {
            double fraction = before / (before - after);
            rk_xy position = {from.x + fraction * (to.x - from.x), from.y + fraction * (to.y - from.y)};
            if (on_left && position.y > frame.top && position.y < frame.bottom)
                try_draw_label(canvas, drawn, text, (rk_xy){frame.left - LABEL_GAP, position.y}, 1);
            if (!on_left && position.x > frame.left && position.x < frame.right - FONT_SIZE)
                try_draw_label(canvas, drawn, text,
                               (rk_xy){position.x, frame.bottom + LABEL_GAP + FONT_SIZE / 2}, 0.5);
        }
        from = to;
    }
}

static void label_line(cairo_t *canvas, const rk_view *view, const line_family *lines, int line,
                       label_bounds *drawn) {
    char text[RK_LABEL_SIZE];
    bool is_polar = fabs(view->center.latitude) == 90;
    double degrees = lines->step * line;
    (lines->are_meridians ? rk_format_longitude : rk_format_latitude)(degrees, text);
    if (view->is_world) {
        rk_xy start = project_line_vertex(view, lines, line, 0);
        if (lines->are_meridians)
            try_draw_label(canvas, drawn, text, (rk_xy){start.x, start.y + LABEL_GAP + FONT_SIZE / 2}, 0.5);
        else
            try_draw_label(canvas, drawn, text,
                           (rk_xy){start.x - LABEL_GAP * (1 + fabs(degrees) / 45), start.y}, 1);
    } else if (lines->are_meridians) {
        label_crossings(canvas, view, lines, line, false, text, drawn);
        if (is_polar)
            label_crossings(canvas, view, lines, line, true, text, drawn);
    } else if (!is_polar) {
        label_crossings(canvas, view, lines, line, true, text, drawn);
    } else {
        /* In a polar view the parallels are circles, so their labels go inside the frame. */
        rk_xy position = rk_view_project_to_page(view, (rk_point){view->center.longitude, degrees});
        rk_frame inner = {.left = view->frame.left,
                          .top = view->frame.top + FONT_SIZE,
                          .right = view->frame.right,
                          .bottom = view->frame.bottom - FONT_SIZE};
        if (rk_frame_contains(inner, position))
            try_draw_label(canvas, drawn, text, (rk_xy){position.x + LABEL_GAP, position.y - 0.6 * FONT_SIZE},
                           0);
    }
}

void rk_label_graticule(cairo_t *canvas, const rk_view *view) {
    label_bounds drawn = {};
    for (int are_meridians = 0; are_meridians < 2; are_meridians++) {
        line_family lines = get_line_family(view, are_meridians);
        for (int line = lines.first; line <= lines.last; line++)
            label_line(canvas, view, &lines, line, &drawn);
    }
}
