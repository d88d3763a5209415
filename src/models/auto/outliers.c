#include "models/auto/outliers.h"

#include "base/memory.h"

/* Clusters form a group if they are linked by gaps shorter than the linkage distance. A group of at most this
 * many cells is an outlier, unless it has a substantial fraction of all cells. */
constexpr float MAX_OUTLIER_CELLS = 2;
constexpr float MAX_OUTLIER_FRACTION = 0.25F;
/* The mirror image of another group is an outlier up to this fraction of all cells. */
constexpr float MAX_MIRRORED_FRACTION = 0.3F;
constexpr double MIRROR_TOLERANCE_KM = 30;
constexpr double MIN_LINKAGE_KM = 120;
constexpr double MAX_LINKAGE_KM = 1600;
constexpr double LINKAGE_RADII = 1.3;
/* With this many distinct records the linkage distance doubles. With fewer, a distant record is far more
 * often a sign of an unsampled range than an error. */
constexpr double SCARCE_RECORD_COUNT = 28;
constexpr double MAX_SCARCE_LINKAGE_KM = 4000;

typedef struct {
    size_t labels[RK_MAX_CLUSTERS];     /* each cluster's group, named by its first cluster */
    float cell_counts[RK_MAX_CLUSTERS]; /* by label */
} cluster_groups;

/* Single-linkage clustering at `linkage_km`. */
static cluster_groups link_clusters(const rk_cluster_list *list, double linkage_km) {
    cluster_groups groups = {};
    bool is_visited[RK_MAX_CLUSTERS] = {};
    for (size_t first = 0; first < list->count; first++) {
        size_t stack[RK_MAX_CLUSTERS], depth = 0;
        if (!is_visited[first])
            is_visited[stack[depth++] = first] = true;
        while (depth) {
            size_t s = stack[--depth];
            groups.labels[s] = first;
            groups.cell_counts[first] += list->cell_counts[s];
            for (size_t other = first; other < list->count; other++)
                if (!is_visited[other] &&
                    rk_get_squared_chord_km2(list->positions[s], list->positions[other]) <
                        linkage_km * linkage_km)
                    is_visited[stack[depth++] = other] = true;
        }
    }
    return groups;
}

/* Returns a distance that grows with the spread of the clusters that are not outliers, and with scarce
 * records.
 */
static double compute_linkage_km(const rk_cluster_list *list, const bool *is_outlier, size_t record_count) {
    rk_vector positions[RK_MAX_CLUSTERS];
    size_t count = 0;
    for (size_t s = 0; s < list->count; s++)
        if (!is_outlier[s])
            positions[count++] = list->positions[s];
    double radius_km = rk_compute_robust_radius_km(positions, count, sizeof *positions);
    double km = RK_MIN(MIN_LINKAGE_KM + LINKAGE_RADII * radius_km, MAX_LINKAGE_KM);
    return RK_MIN(km * (1 + pow(SCARCE_RECORD_COUNT / (double)record_count, 3)), MAX_SCARCE_LINKAGE_KM);
}

/* Whether losing the sign of a coordinate puts cluster `s` on a cluster of a much larger group. */
static bool is_mirrored(const rk_cluster_list *list, const cluster_groups *groups, size_t s,
                        double tolerance_km) {
    rk_vector p = list->positions[s];
    const rk_vector images[] = {{p.x, -p.y, p.z}, {p.x, p.y, -p.z}, {p.x, -p.y, -p.z}};
    for (size_t other = 0; other < list->count; other++)
        for (size_t i = 0; i < 3; i++)
            if (groups->cell_counts[groups->labels[other]] > 2 * groups->cell_counts[groups->labels[s]] &&
                rk_get_squared_chord_km2(images[i], list->positions[other]) < tolerance_km * tolerance_km)
                return true;
    return false;
}

/* Sets is_outlier at one linkage distance, and returns the number of outliers. */
static size_t mark_outliers(const rk_cluster_list *list, double linkage_km, double merge_km, float cell_count,
                            bool *is_outlier) {
    cluster_groups groups = link_clusters(list, RK_MAX(linkage_km, 2 * merge_km));
    bool is_genuine[RK_MAX_CLUSTERS] = {};
    float max_group_cells = 0;
    for (size_t s = 0; s < list->count; s++)
        max_group_cells = RK_MAX(max_group_cells, groups.cell_counts[s]);
    for (size_t s = 0; s < list->count; s++) {
        float group_cells = groups.cell_counts[groups.labels[s]];
        bool is_small = group_cells <= MAX_OUTLIER_CELLS &&
                        group_cells <= MAX_OUTLIER_FRACTION * cell_count &&
                        3 * group_cells <= max_group_cells;
        is_genuine[groups.labels[s]] |=
            !is_small && (group_cells > MAX_MIRRORED_FRACTION * cell_count ||
                          !is_mirrored(list, &groups, s, merge_km + MIRROR_TOLERANCE_KM));
    }
    size_t outlier_count = 0;
    for (size_t s = 0; s < list->count; s++)
        outlier_count += is_outlier[s] = !is_genuine[groups.labels[s]];
    return outlier_count;
}

size_t rk_find_outlier_clusters(const rk_cluster_list *list, double merge_km, size_t record_count,
                                bool *is_outlier) {
    float cell_count = 0;
    for (size_t s = 0; s < list->count; s++)
        cell_count += list->cell_counts[s];
    /* Starting from a short distance keeps outliers out of the spread, which then readmits the clusters that
     * belong. */
    size_t outlier_count = mark_outliers(list, MIN_LINKAGE_KM, merge_km, cell_count, is_outlier);
    for (size_t pass = 0; pass < 4 && (pass == 0 || outlier_count); pass++)
        outlier_count = mark_outliers(list, compute_linkage_km(list, is_outlier, record_count), merge_km,
                                      cell_count, is_outlier);
    return outlier_count;
}
