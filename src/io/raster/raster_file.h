/* Raster files that are opened on demand. A pool limits how many are open, because a data set can have more
 * files than the process has descriptors. */
#pragma once

#include "io/gdal_support.h"

#include <pthread.h>

constexpr size_t RK_MAX_OPEN_FILES = 512;

typedef struct rk_raster_file rk_raster_file;

typedef struct {
    rk_raster_file *open_files[RK_MAX_OPEN_FILES]; /* a ring buffer of `capacity` slots */
    size_t capacity, next_slot;
    pthread_mutex_t mutex;
} rk_file_pool;

struct rk_raster_file {
    char *path;
    GDALDatasetH dataset; /* valid only between rk_raster_file_acquire and _release */
    bool is_interleaved;  /* decoding one band of a tile decodes all bands */
    rk_file_pool *pool;
    pthread_mutex_t mutex; /* a GDAL dataset is not thread-safe */
};

/* Initializes a zeroed pool, with a capacity derived from RLIMIT_NOFILE. */
void rk_file_pool_init(rk_file_pool *pool);

/* Locks the file, and opens it if it is closed. On success the caller must release it. Fails as rk_gdal_open
 * does. */
rk_status rk_raster_file_acquire(rk_context *ctx, rk_raster_file *file);
void rk_raster_file_release(rk_raster_file *file);
