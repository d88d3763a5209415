/* Finds the clusters of a species' records that are probably errors. */
#pragma once

#include "models/auto/profile.h"

/* Sets is_outlier[s] for each cluster of `list`, of which only the positions and cell counts are read. It
 * returns how many are outliers, which is never all. `merge_km` is the radius of a cluster, and
 * `record_count` the number of distinct records. */
size_t rk_find_outlier_clusters(const rk_cluster_list *list, double merge_km, size_t record_count,
                                bool *is_outlier);
