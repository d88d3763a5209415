/* A GDAL virtual file system (VSI) for output, which detects every failed write. Several drivers do not: on a
 * full disk they leave a truncated file and report success. */
#pragma once

/* Prepend it to a path to write through this file system. */
#define RK_CHECKED_VSI_PREFIX "/vsichecked/"

/* Registers the file system. `on_failure` receives the cause of each failure, on the thread that wrote and
 * again on the thread that closes the file. */
void rk_checked_vsi_install(void (*on_failure)(const char *cause));
