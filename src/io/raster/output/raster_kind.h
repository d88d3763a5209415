/* The data types of output rasters. */
#pragma once

typedef enum {
    RK_RASTER_CONTINUOUS,  /* Float32; NoData is NaN */
    RK_RASTER_CATEGORICAL, /* Byte; NoData is 255 */
    RK_RASTER_BINARY,      /* Byte; NoData is 255, but a tile that is never written is 0 */
    RK_RASTER_COUNTS       /* Int32; NoData is -1 */
} rk_raster_kind;
