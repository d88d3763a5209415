#include "geodata/environment.h"

#include "base/memory.h"
#include "geodata/tiled_grid.h"

#include <math.h>

/* The channels and scale factors of tools/geodata/make_grids.py. */
enum { FINE_HEIGHT, FINE_COAST_DISTANCE, FINE_CORNER_MASK, FINE_CHANNEL_COUNT };
enum { MEAN_HEIGHT = RK_COORDINATE_COUNT, RUGGEDNESS, SEA_TEMPERATURE, SEA_CHANNEL_COUNT };
enum { LAND_FAUNA = RUGGEDNESS + 1, LAND_CHANNEL_COUNT = LAND_FAUNA + RK_FAUNA_FIELD_COUNT };
/* A sea coordinate has two channels: its multiple of 128 steps, and the remainder. */
constexpr size_t DETOUR_DIMENSION_COUNT = RK_COORDINATE_COUNT / 2;
constexpr float HEIGHT_GAIN = 1.5F;
constexpr float DEPTH_GAIN = 0.5F;
constexpr float COAST_GAIN = 6;
constexpr float RUGGEDNESS_GAIN = 4;
constexpr float TEMPERATURE_GAIN = 4;
constexpr float FAUNA_GAIN = 10;
constexpr float TURNOVER_GAIN = 24;
constexpr float DETOUR_STEP_KM = 4;

static const unsigned char FINE_FILE[] = {
#embed "terrain.bin"
};
static const unsigned char LAND_FILE[] = {
#embed "land_nodes.bin"
};
static const unsigned char SEA_FILE[] = {
#embed "sea_nodes.bin"
};

#define DEFINE_GRID(name, bytes, density, channels)                                                          \
    static int8_t name##_values[RK_GRID_TILE_COUNT * RK_GRID_TILE_SIZE(density, channels)];                  \
    static atomic_bool name##_is_loaded[RK_GRID_TILE_COUNT];                                                 \
    static const rk_tiled_grid name = {.file = (bytes),                                                      \
                                       .nodes_per_degree = (density),                                        \
                                       .channel_count = (channels),                                          \
                                       .values = name##_values,                                              \
                                       .is_loaded = name##_is_loaded}
DEFINE_GRID(fine_grid, FINE_FILE, 12, FINE_CHANNEL_COUNT);
DEFINE_GRID(land_grid, LAND_FILE, 2, LAND_CHANNEL_COUNT);
DEFINE_GRID(sea_grid, SEA_FILE, 2, SEA_CHANNEL_COUNT);

static inline void interpolate_channels(const rk_grid_corners *corners, size_t channel_count,
                                        float *restrict out) {
    for (size_t channel = 0; channel < channel_count; channel++)
        out[channel] = corners->weights[0] * (float)corners->channels[0][channel] +
                       corners->weights[1] * (float)corners->channels[1][channel] +
                       corners->weights[2] * (float)corners->channels[2][channel] +
                       corners->weights[3] * (float)corners->channels[3][channel];
}

/* Interpolates the height of one realm, taking nodes of the other realm as 0. */
static float interpolate_height(const rk_grid_corners *fine, bool is_sea) {
    float sum = 0;
    for (size_t corner = 0; corner < 4; corner++) {
        float code = fine->channels[corner][FINE_HEIGHT];
        sum += fine->weights[corner] * (is_sea ? RK_MIN(code, 0) : RK_MAX(code, 0));
    }
    return sum / (is_sea ? DEPTH_GAIN : HEIGHT_GAIN);
}

/* Gives no weight to the corners that are across land, whose bits in `mask` are 0. */
static void exclude_corners(int mask, rk_grid_corners *corners) {
    float total = 0;
    for (size_t corner = 0; corner < 4; corner++)
        total += corners->weights[corner] = mask >> corner & 1 ? corners->weights[corner] + 1e-4F : 0;
    for (size_t corner = 0; corner < 4; corner++)
        corners->weights[corner] /= total;
}

/* A zonal mean at sea level, less a lapse rate of 5.5 °C per km. */
static float estimate_land_temperature(float latitude, float height) {
    float extratropical_degrees = sqrtf(latitude * latitude + 400) - 20;
    return 27.5F - 0.62F * extratropical_degrees - 0.0055F * height * height;
}

void rk_sample_environment(const rk_point *points, size_t point_count, bool is_sea,
                           rk_environment_rows *out) {
    for (size_t i = 0; i < point_count; i++) {
        rk_grid_corners fine = rk_tiled_grid_find_corners(&fine_grid, points[i]);
        rk_grid_corners coarse = rk_tiled_grid_find_corners(is_sea ? &sea_grid : &land_grid, points[i]);
        float fine_values[FINE_CHANNEL_COUNT], values[LAND_CHANNEL_COUNT];
        float height = interpolate_height(&fine, is_sea);
        interpolate_channels(&fine, FINE_CHANNEL_COUNT, fine_values);
        if (is_sea) {
            exclude_corners(fine.channels[0][FINE_CORNER_MASK], &coarse);
            interpolate_channels(&coarse, SEA_CHANNEL_COUNT, values);
            for (size_t k = 0; k < DETOUR_DIMENSION_COUNT; k++) {
                out->coordinates[k][i] = (128 * values[k] + values[DETOUR_DIMENSION_COUNT + k]) *
                                         (DETOUR_STEP_KM / RK_DETOUR_UNIT_KM);
                out->coordinates[DETOUR_DIMENSION_COUNT + k][i] = 0;
            }
        } else {
            interpolate_channels(&coarse, LAND_CHANNEL_COUNT, values);
            for (size_t k = 0; k < RK_COORDINATE_COUNT; k++)
                out->coordinates[k][i] = values[k] * (1 / TURNOVER_GAIN);
        }
        out->terrain[RK_TERRAIN_HEIGHT][i] = height;
        out->terrain[RK_TERRAIN_RELATIVE_HEIGHT][i] =
            height - values[MEAN_HEIGHT] / (is_sea ? DEPTH_GAIN : HEIGHT_GAIN);
        out->terrain[RK_TERRAIN_COAST_DISTANCE][i] = fine_values[FINE_COAST_DISTANCE] / COAST_GAIN;
        out->terrain[RK_TERRAIN_TEMPERATURE][i] =
            is_sea ? values[SEA_TEMPERATURE] / TEMPERATURE_GAIN
                   : estimate_land_temperature((float)points[i].latitude, height);
        for (size_t field = 0; field < RK_FAUNA_FIELD_COUNT; field++)
            out->fauna[field][i] = is_sea ? 0 : values[LAND_FAUNA + field] / FAUNA_GAIN;
        out->ruggedness[i] = values[RUGGEDNESS] / RUGGEDNESS_GAIN;
    }
}
