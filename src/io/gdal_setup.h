/* Process-wide configuration of GDAL and PROJ, which guarantees that no input file causes network access.
 *
 * It cannot be limited to rangekit's own calls. GDAL opens the files that a dataset refers to, such as a
 * VRT's sources, with every registered driver and virtual file system, whatever GDALOpenEx was allowed; and
 * both registries are global. */
#pragma once

/* Leaves only local drivers and file systems registered, disables HTTP requests and PROJ's downloads, and
 * locates the libraries' data directories. Called once, by rk_gdal_begin. */
void rk_gdal_configure_process(void);
