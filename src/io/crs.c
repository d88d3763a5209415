#include "io/crs.h"

#include "io/gdal_support.h"

#include <string.h>

OGRSpatialReferenceH rk_crs_filter_undefined(OGRSpatialReferenceH crs) {
    const char *name = crs ? OSRGetName(crs) : nullptr;
    return !crs || OSRIsLocal(crs) || (name && strcmp(name, "Undefined geographic SRS") == 0) ? nullptr : crs;
}

bool rk_crs_is_same(OGRSpatialReferenceH a, OGRSpatialReferenceH b) {
    const char *const options[] = {"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES", "IGNORE_COORDINATE_EPOCH=YES",
                                   nullptr};
    return OSRIsSameEx(a, b, options);
}

rk_status rk_crs_parse(rk_context *ctx, const char *definition, OGRSpatialReferenceH *out) {
    rk_gdal_begin();
    RK_AUTO_HANDLE(OGRSpatialReferenceH) crs = OSRNewSpatialReference(nullptr);
    OSRSetAxisMappingStrategy(crs, OAMS_TRADITIONAL_GIS_ORDER);
    const char *const options[] = {"ALLOW_NETWORK_ACCESS=NO", nullptr};
    bool is_epsg_code = *definition && !definition[strspn(definition, "0123456789")];
    OGRErr error = OSRSetFromUserInputEx(
        crs, is_epsg_code ? CPLSPrintf("EPSG:%.20s", definition) : definition, (CSLConstList)options);
    *out = error ? nullptr : RK_MOVE(crs);
    return error ? rk_fail_gdal(ctx, "read it as a coordinate system", definition) : RK_OK;
}

rk_status rk_crs_create_transform(rk_context *ctx, const char *path, OGRSpatialReferenceH crs,
                                  rk_crs_direction direction, OGRCoordinateTransformationH *out) {
    *out = nullptr;
    if (!crs)
        return RK_OK;
    RK_AUTO_HANDLE(OGRSpatialReferenceH) wgs84 = nullptr;
    RK_TRY(rk_crs_parse(ctx, "EPSG:4326", &wgs84));
    if (rk_crs_is_same(crs, wgs84))
        return RK_OK;
    *out = direction == RK_TO_WGS84 ? OCTNewCoordinateTransformation(crs, wgs84)
                                    : OCTNewCoordinateTransformation(wgs84, crs);
    return *out ? RK_OK : rk_fail_gdal(ctx, "convert its coordinates", path);
}
