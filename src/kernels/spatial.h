/* Inputs and outputs of the default model's kernels. Each rk_row holds one quantity for every point of a
 * block. */
#pragma once

#include <stddef.h>

/* The most points that are scored at once: the 343 cells of a tile, rounded up to whole vectors. */
constexpr size_t RK_BLOCK_POINTS = 352;
/* Clusters of records per species, and features per cluster. */
constexpr size_t RK_MAX_CLUSTERS = 128;
constexpr size_t RK_CLUSTER_FEATURE_COUNT = 16;
constexpr size_t RK_BANDWIDTH_COUNT = 4;
/* Compass sectors around a point. */
constexpr size_t RK_SECTOR_COUNT = 8;
constexpr size_t RK_NICHE_FIT_COUNT = 2;
constexpr size_t RK_MAX_CALIBRATION_INPUTS = 128;
/* The dimensions of geodata/environment.h. */
constexpr size_t RK_COORDINATE_COUNT = 16;
constexpr size_t RK_TERRAIN_FIELD_COUNT = 4;
constexpr size_t RK_FAUNA_FIELD_COUNT = 2;
constexpr size_t RK_HULL_SIDE_COUNT = 16;

typedef float rk_row[RK_BLOCK_POINTS];

/* `east` and `north` are unit tangent vectors. Positions are in km from the Earth's centre. Landmass 0 is
 * unknown, and matches any. */
typedef struct {
    rk_row position[3], east[3], north[3], landmass;
} rk_point_geometry_rows;

typedef struct {
    float position[3], landmass, weight;
    float features[RK_CLUSTER_FEATURE_COUNT];
} rk_cluster;

/* The embedded environment at points; geodata/environment.h defines it. */
typedef struct {
    rk_row terrain[RK_TERRAIN_FIELD_COUNT];
    rk_row ruggedness; /* the standard deviation of the height within about 75 km */
    rk_row coordinates[RK_COORDINATE_COUNT];
    /* On land, the logarithms of the local richness and mean range size of a reference fauna; 0 at sea. */
    rk_row fauna[RK_FAUNA_FIELD_COUNT];
} rk_environment_rows;

/* A species' clusters with their environment. With e as the distance between the coordinates of a point and
 * of a cluster, their squared distance is chord² + (detour_km * e)², and their squared turnover distance is
 * e² + chord_gain * chord². */
typedef struct {
    const rk_cluster *clusters;
    size_t count;
    float scale_km, detour_km, chord_gain, turnover_bandwidth;
    float coordinates[RK_MAX_CLUSTERS][RK_COORDINATE_COUNT];
    float terrain_means[RK_MAX_CLUSTERS][RK_TERRAIN_FIELD_COUNT];
    float terrain_mean_squares[RK_MAX_CLUSTERS][RK_TERRAIN_FIELD_COUNT];
    float height_precisions[RK_MAX_CLUSTERS]; /* of the kernel in height, which is terrain field 0 */
} rk_species_clusters;

/* The extent of all of a species' clusters. A whitening matrix is lower triangular, and packed by rows. */
typedef struct {
    float hull_planes[RK_HULL_SIDE_COUNT][4]; /* a normal and an offset, which are positive outside */
    float position_mean[3], position_whitening[6];
    float coordinate_mean[RK_COORDINATE_COUNT];
    float coordinate_whitening[RK_COORDINATE_COUNT * (RK_COORDINATE_COUNT + 1) / 2];
} rk_envelope;

typedef struct {
    rk_row hull;               /* x / (1 + |x|), where x is the largest signed distance from a hull plane */
    rk_row position, turnover; /* squared Mahalanobis distances */
} rk_envelope_distances;

/* The terrain of the clusters around a point. They are weighted by (1 + (d / 2)²)^-2, where d is the chord in
 * scales. With u² = precision * (the point's height - the cluster's)², the kernel is max(1 - u² / 6, 0)². */
typedef struct {
    rk_row total_weight, nearest; /* `nearest` is the least d² */
    rk_row height_density;        /* the mean of the kernel */
    rk_row joint_nearest;         /* the least d² + u² */
    rk_row mean[RK_TERRAIN_FIELD_COUNT];
    rk_row variance[RK_TERRAIN_FIELD_COUNT]; /* within and between the clusters */
} rk_terrain_sums;

constexpr size_t RK_RESPONSE_KNOT_COUNT = 9;

/* A species' use of one terrain field, against the field's availability around its clusters. With x as
 * (value - median) times the gain on that side, the rank of a value is x / (1 + |x|). */
typedef struct {
    float median;
    float lower_gain, upper_gain; /* about 1 / the distance to the 10th and to the 90th percentile */
    float
        log_ratios[RK_RESPONSE_KNOT_COUNT]; /* of use to availability, at ranks evenly spaced from -1 to 1 */
} rk_terrain_response;

/* Sums over clusters, with distances d in units of scale_km. Kernel k is (1 + (d / h)²)^-4 for h of 0.5, 1.2
 * and 3, and the last is (1 + (d / 8)²)^-2. */
typedef struct {
    rk_row nearest, second_nearest;     /* squared distances */
    rk_row density[RK_BANDWIDTH_COUNT]; /* weighted kernel density of the clusters */
    rk_row
        resultant_length[RK_BANDWIDTH_COUNT - 1]; /* the length of the mean direction to them, from 0 to 1 */
    rk_row sectors[RK_SECTOR_COUNT]; /* the last kernel's density, times cos² of the angle, within 90° of each
                                        bearing */
    rk_row same_landmass;            /* the number of clusters on the point's landmass */
    rk_row near_same_landmass;       /* this and `features` are means weighted by kernel 1 */
    rk_row features[RK_CLUSTER_FEATURE_COUNT];
    rk_row nearest_turnover, second_nearest_turnover; /* squared turnover distances t² */
    /* With k = 1 / (1 + (t / turnover_bandwidth)²): the weighted sums of k², of k^4, and of k² times
     * kernel 1. */
    rk_row turnover_density[3];
} rk_cluster_sums;

/* One predictor's term in a species' niche. With t = (value - center) * gain, each fit adds
 * linear * t + quadratic * min(t², 16) / 2. A missing value has t = 0. */
typedef struct {
    float center, gain, linear[RK_NICHE_FIT_COUNT], quadratic[RK_NICHE_FIT_COUNT];
    float low, high, excess_gain; /* the clusters' range of t, and the weight of the excess beyond it */
} rk_niche_term;

/* One predictor at the points, and its mean and variance in their neighbourhoods. */
typedef struct {
    rk_row value, mean, variance;
} rk_predictor_rows;

typedef struct {
    rk_row fits[RK_NICHE_FIT_COUNT], smooth_fit; /* smooth_fit is fits[0] on the neighbourhood means */
    rk_row max_excess, total_excess;
    rk_row roughness; /* the sum of the variances of t */
} rk_niche_sums;

/* One hidden layer of ReLUs, on inputs that are clamped to their limits. */
typedef struct {
    size_t input_count, width;
    const float (*limits)[2];
    const float *weights, *biases; /* [width][inputs], and [width] */
    const float *head;             /* [width] output weights, then the output bias */
} rk_calibration;
