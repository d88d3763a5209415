/* Tests that no input file causes network access. The files refer to a loopback socket that the test owns. */
#include "support/gis_fixtures.h"

#include "io/crs.h"
#include "io/vector/shape_reader.h"

#include <arpa/inet.h>
#include <cpl_http.h>
#include <cpl_string.h>
#include <math.h>
#include <stdcountof.h>
#include <sys/socket.h>
#include <unistd.h>

static int listener;
static char url[64];

static int start_loopback_listener(void **) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) || listen(listener, 64) ||
        getsockname(listener, (struct sockaddr *)&address, &size))
        return -1;
    snprintf(url, sizeof url, "http://127.0.0.1:%d", ntohs(address.sin_port));
    /* Any request would bypass proxies and time out quickly. The environment enables everything that must
     * stay disabled. */
    return setenv("no_proxy", "*", 1) || setenv("GDAL_HTTP_TIMEOUT", "1", 1) ||
           setenv("PROJ_NETWORK", "ON", 1) || setenv("PROJ_NETWORK_ENDPOINT", url, 1) ||
           setenv("PROJ_DATA", "/another/installation", 1);
}

static void assert_no_connection(void) {
    assert_true(accept(listener, nullptr, nullptr) < 0);
}

/* Writes `format` to `path`, with the server's URL in place of its one %s. */
static const char *write_with_url(const char *path, const char *format) {
    write_text(path, CPLSPrintf(format, url));
    return path;
}

static void assert_layer_is_rejected(const char *path) {
    rk_predictors *layers = nullptr;
    assert_fails(try_open_layers(path, nullptr, nullptr, &layers), RK_ERROR_INPUT, path);
    assert_no_connection();
}

TEST(a_mosaic_cannot_name_a_remote_source) {
    const char *const PREFIXES[] = {"",
                                    "/vsicurl/",
                                    "/vsicurl?url=",
                                    "/vsicurl_streaming/",
                                    "/vsizip//vsicurl/",
                                    "/vsigzip//vsicurl/",
                                    "/vsiwebhdfs/",
                                    "/vsicached?file=/vsicurl/",
                                    "WMS:",
                                    "WMTS:",
                                    "WCS:",
                                    "OGCAPI:",
                                    "vrt:///vsicurl/",
                                    "GeoJSON:"};
    for (size_t i = 0; i < countof(PREFIXES); i++) {
        write_text(
            "a.vrt",
            CPLSPrintf("<VRTDataset rasterXSize='2' rasterYSize='2'><GeoTransform>0,1,0,0,0,-1"
                       "</GeoTransform><VRTRasterBand band='1'><SimpleSource><SourceFilename>%s%s/a.tif"
                       "</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>",
                       PREFIXES[i], url));
        assert_layer_is_rejected("a.vrt");
    }
    rk_predictors *layers = nullptr;
    assert_fails(try_open_layers("a.vrt", nullptr, nullptr, &layers), RK_ERROR_INPUT,
                 "reads only local files");
}

TEST(web_service_descriptions_are_not_opened) {
    rk_shape shape;
    assert_layer_is_rejected(
        write_with_url("wms.tif", "<GDAL_WMS><Service name='TMS'><ServerUrl>%s/${z}</ServerUrl></Service>"
                                  "<DataWindow><UpperLeftX>0</UpperLeftX><UpperLeftY>9</UpperLeftY>"
                                  "<LowerRightX>9</LowerRightX><LowerRightY>0</LowerRightY>"
                                  "<TileLevel>0</TileLevel></DataWindow></GDAL_WMS>"));
    write_with_url("wfs.xml", "<OGRWFSDataSource><URL>%s/wfs</URL></OGRWFSDataSource>");
    assert_fails(rk_shape_read(ctx, "wfs.xml", &shape), RK_ERROR_INPUT, "wfs.xml");
    write_with_url("a.vrt",
                   "<OGRVRTDataSource><OGRVRTLayer name='a'><SrcDataSource>%s/a.geojson</SrcDataSource>"
                   "</OGRVRTLayer></OGRVRTDataSource>");
    assert_fails(rk_shape_read(ctx, "a.vrt", &shape), RK_ERROR_INPUT, "a.vrt");
    assert_fails(rk_shape_read(ctx, CPLSPrintf("/vsicurl/%s/a.gpkg", url), &shape), RK_ERROR_INPUT,
                 "reads only local files");
    assert_no_connection();
}

TEST(links_in_vector_files_are_not_followed) {
    write_with_url("a.geojson",
                   "{\"type\":\"FeatureCollection\",\"crs\":{\"type\":\"link\",\"properties\":"
                   "{\"href\":\"%s/crs\",\"type\":\"proj4\"}},\"features\":[{\"type\":\"Feature\","
                   "\"geometry\":{\"type\":\"Polygon\",\"coordinates\":[[[0,0],[1,0],[1,1],[0,0]]]}}]}");
    write_with_url(
        "a.kml", "<kml xmlns='http://www.opengis.net/kml/2.2'><Document><NetworkLink><Link><href>%s/b.kml"
                 "</href></Link></NetworkLink><Placemark><Polygon><outerBoundaryIs><LinearRing><coordinates>"
                 "0,0 1,0 1,1 0,0</coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark>"
                 "</Document></kml>");
    for (int i = 0; i < 2; i++) {
        rk_shape shape;
        assert_ok(rk_shape_read(ctx, i ? "a.kml" : "a.geojson", &shape));
        assert_int_equal(shape.point_count, 4);
        rk_shape_free(&shape);
    }
    assert_no_connection();
}

TEST(projections_work_without_downloads_and_despite_a_stale_proj_data) {
    OGRSpatialReferenceH crs = nullptr;
    assert_fails(rk_crs_parse(ctx, url, &crs), RK_ERROR_INPUT, url);
    /* The most accurate transformation of the British National Grid needs a datum grid from PROJ's server. */
    OGRCoordinateTransformationH transform = nullptr;
    assert_ok(rk_crs_parse(ctx, "EPSG:27700", &crs));
    assert_ok(rk_crs_create_transform(ctx, "test", crs, RK_TO_WGS84, &transform));
    double x = 400000, y = 300000;
    assert_true(OCTTransform(transform, 1, &x, &y, nullptr));
    assert_near(x, -2, 0.01);
    OCTDestroyCoordinateTransformation(transform);
    OSRRelease(crs);
    assert_no_connection();
}

TEST(gdal_has_no_network_driver_or_file_system) {
    rk_gdal_begin();
    for (int i = 0; i < GDALGetDriverCount(); i++) {
        const char *prefix = GDALGetMetadataItem(GDALGetDriver(i), GDAL_DMD_CONNECTION_PREFIX, nullptr);
        require(!prefix || strcmp(prefix, "vrt://") == 0, "a driver connects to %s", prefix);
    }
    char **prefixes = VSIGetFileSystemsPrefixes();
    for (size_t i = 0; prefixes[i]; i++)
        require(VSIIsLocal(prefixes[i]), "%s is remote", prefixes[i]);
    CSLDestroy(prefixes);
    CPLHTTPResult *result = CPLHTTPFetch(url, nullptr);
    assert_int_not_equal(result->nStatus, 0);
    CPLHTTPDestroyResult(result);
    assert_no_connection();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_mosaic_cannot_name_a_remote_source),
        SCRATCH_TEST(web_service_descriptions_are_not_opened),
        SCRATCH_TEST(links_in_vector_files_are_not_followed),
        SCRATCH_TEST(projections_work_without_downloads_and_despite_a_stale_proj_data),
        SCRATCH_TEST(gdal_has_no_network_driver_or_file_system),
    };
    return cmocka_run_group_tests(tests, start_loopback_listener, nullptr);
}
