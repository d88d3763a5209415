#include "report/figure/framing.h"

#include "base/memory.h"

constexpr double MAIN_AREA_FRACTION = 0.9;
constexpr double MAIN_CELL_FRACTION = 0.85;
/* An outlier is further from the center than both this multiple of the main part's radius, and this distance.
 */
constexpr double OUTLIER_RADIUS_FACTOR = 4;
constexpr double MIN_OUTLIER_KM = 500;
constexpr int CENTER_ITERATION_COUNT = 20;

/* A polygon or a cell with records. */
typedef struct {
    rk_cap cap;
    double weight;
    double far_km; /* from the center of all parts to the far side of `cap` */
} part;

typedef struct {
    part *items;
    size_t count;
    double total_weight;
} part_list;

static void part_list_free(part_list *list) {
    free(list->items);
}

static void add_part(part_list *list, rk_cap cap, double weight) {
    list->items[list->count++] = (part){.cap = cap, .weight = weight};
    list->total_weight += weight;
}

static rk_status list_polygons(rk_context *ctx, const rk_shape *shape, part_list *out) {
    RK_AUTO_FREE rk_vector *positions = nullptr;
    RK_TRY(RK_NEW(positions, shape->point_count));
    RK_TRY(RK_NEW(out->items, shape->ring_count));
    for (size_t i = 0; i < shape->point_count; i++)
        positions[i] = rk_vector_from_point(shape->points[i]);
    for (const rk_ring *ring = shape->rings; ring < shape->rings + shape->ring_count; ring++)
        if (!ring->is_hole)
            add_part(out, rk_cap_from_vectors(positions + ring->first_point, ring->point_count),
                     fabs(rk_compute_ring_area_km2(shape->points + ring->first_point, ring->point_count)));
    return RK_OK;
}

static rk_status list_cells(rk_context *ctx, rk_footprint records, part_list *out) {
    RK_TRY(RK_NEW(out->items, records.cell_count));
    for (size_t i = 0; i < records.cell_count; i++)
        add_part(out,
                 (rk_cap){.center =
                              rk_vector_from_point(rk_cell_get_center(records.cells[i], records.resolution))},
                 1);
    return RK_OK;
}

/* Returns the weighted geometric median, by Weiszfeld's algorithm from the Earth's center. */
static rk_vector find_center(const part_list *list) {
    rk_vector center = {};
    for (int iteration = 0; iteration < CENTER_ITERATION_COUNT; iteration++) {
        rk_vector sum = {};
        for (const part *item = list->items; item < list->items + list->count; item++)
            sum = rk_vector_add_scaled(sum, item->weight / (1 + rk_get_chord_km(center, item->cap.center)),
                                       item->cap.center);
        center = rk_project_to_surface(sum);
    }
    return center;
}

static int compare_distances(const void *a, const void *b) {
    return RK_COMPARE(((const part *)a)->far_km, ((const part *)b)->far_km);
}

/* Returns the radius around `center` that contains `fraction` of the weight, or 0 for an empty `list`.
 * Reorders `list`. */
static double find_radius_km(part_list *list, rk_vector center, double fraction) {
    for (part *item = list->items; item < list->items + list->count; item++)
        item->far_km = rk_get_chord_km(center, item->cap.center) + item->cap.radius_km;
    qsort(list->items, list->count, sizeof *list->items, compare_distances);
    double radius_km = 0, weight = 0;
    for (size_t i = 0; i < list->count && weight <= fraction * list->total_weight; i++) {
        radius_km = list->items[i].far_km;
        weight += list->items[i].weight;
    }
    return radius_km;
}

rk_status rk_find_framing_cap(rk_context *ctx, const rk_figure *figure, rk_cap *out) {
    RK_AUTO(part_list) polygons = {};
    RK_AUTO(part_list) cells = {};
    RK_TRY(list_polygons(ctx, &figure->levels[RK_LAYER_RANGES], &polygons));
    RK_TRY(list_cells(ctx, figure->records, &cells));
    rk_vector center = find_center(polygons.count ? &polygons : &cells);
    double radius_km = polygons.count || cells.count
                           ? fmax(find_radius_km(&polygons, center, MAIN_AREA_FRACTION),
                                  find_radius_km(&cells, center, MAIN_CELL_FRACTION))
                           : INFINITY;
    *out = (rk_cap){.center = center, .radius_km = fmax(OUTLIER_RADIUS_FACTOR * radius_km, MIN_OUTLIER_KM)};
    return RK_OK;
}
