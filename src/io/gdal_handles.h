/* Scope-based release of GDAL's handles.
 *
 *     RK_AUTO_HANDLE(OGRFeatureH) feature = OGR_L_GetNextFeature(layer);
 *     RK_AUTO_CSL char **entries = VSIReadDirRecursive(path);
 */
#pragma once

#include <cpl_string.h>
#include <gdal.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>

/* Declares an owned handle of one of the types below. A null handle is not released. */
#define RK_AUTO_HANDLE(type) [[gnu::cleanup(rk_release_##type)]] type

#define RK_DEFINE_HANDLE_CLEANUP(type, destructor)                                                           \
    static inline void rk_release_##type(__typeof__(type) *handle) {                                         \
        if (*handle)                                                                                         \
            destructor(*handle);                                                                             \
    }                                                                                                        \
    static_assert(true, "consumes the semicolon")

RK_DEFINE_HANDLE_CLEANUP(GDALDatasetH, GDALClose);
RK_DEFINE_HANDLE_CLEANUP(OGRFeatureH, OGR_F_Destroy);
RK_DEFINE_HANDLE_CLEANUP(OGRFieldDefnH, OGR_Fld_Destroy);
RK_DEFINE_HANDLE_CLEANUP(OGRGeometryH, OGR_G_DestroyGeometry);
RK_DEFINE_HANDLE_CLEANUP(OGRSpatialReferenceH, OSRRelease);
RK_DEFINE_HANDLE_CLEANUP(OGRCoordinateTransformationH, OCTDestroyCoordinateTransformation);

static inline void rk_release_csl(char ***list) {
    CSLDestroy(*list);
}

/* Attribute for a GDAL string list, which is released with CSLDestroy. */
#define RK_AUTO_CSL [[gnu::cleanup(rk_release_csl)]]
