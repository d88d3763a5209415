/* Tests of a host program that uses GDAL before it calls the library. This is a separate program because GDAL
 * is configured once per process. */
#include "support/support.h"

#include "io/gdal_support.h"

TEST(a_dataset_stays_usable_after_its_driver_is_deregistered) {
    GDALAllRegister();
    GDALDriverH driver = GDALGetDriverByName("BMP");
    require(driver, "GDAL has no BMP driver");
    RK_AUTO_HANDLE(GDALDatasetH) dataset = GDALCreate(driver, "host.bmp", 2, 2, 1, GDT_Byte, nullptr);

    rk_gdal_begin();
    assert_null(GDALGetDriverByName("BMP"));
    assert_string_equal(GDALGetDriverShortName(GDALGetDatasetDriver(dataset)), "BMP");
    assert_int_equal(GDALFillRaster(GDALGetRasterBand(dataset, 1), 7, 0), CE_None);
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(a_dataset_stays_usable_after_its_driver_is_deregistered)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
