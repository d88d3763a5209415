#include "io/raster/raster_file.h"

#include "base/memory.h"

#include <sys/resource.h>

void rk_file_pool_init(rk_file_pool *pool) {
    struct rlimit limit = {};
    getrlimit(RLIMIT_NOFILE, &limit);
    /* Some formats keep a second file open, and the program needs a few of its own. */
    pool->capacity = RK_CLAMP(limit.rlim_cur / 4, 2, RK_MAX_OPEN_FILES);
    pthread_mutex_init(&pool->mutex, nullptr);
}

/* Adds `file` to the pool. If the pool is full, closes the file that has been open longest and is not locked.
 */
static void add_to_pool(rk_file_pool *pool, rk_raster_file *file) {
    pthread_mutex_lock(&pool->mutex);
    while (pool->open_files[pool->next_slot] &&
           pthread_mutex_trylock(&pool->open_files[pool->next_slot]->mutex) != 0)
        pool->next_slot = (pool->next_slot + 1) % pool->capacity;
    rk_raster_file *oldest = pool->open_files[pool->next_slot];
    if (oldest) {
        GDALClose(oldest->dataset);
        oldest->dataset = nullptr;
        rk_raster_file_release(oldest);
    }
    pool->open_files[pool->next_slot] = file;
    pool->next_slot = (pool->next_slot + 1) % pool->capacity;
    pthread_mutex_unlock(&pool->mutex);
}

rk_status rk_raster_file_acquire(rk_context *ctx, rk_raster_file *file) {
    pthread_mutex_lock(&file->mutex);
    if (file->dataset)
        return RK_OK;
    rk_status status = rk_gdal_open(ctx, file->path, GDAL_OF_RASTER, &file->dataset);
    if (status == RK_OK)
        add_to_pool(file->pool, file);
    else
        rk_raster_file_release(file);
    return status;
}

void rk_raster_file_release(rk_raster_file *file) {
    pthread_mutex_unlock(&file->mutex);
}
