/* Files and directories. Failures return RK_ERROR_SYSTEM, with a message that names the path and the cause.
 */
#pragma once

#include "base/strings.h"

#include <stdio.h>

/* Ignores write errors: close a file that was written with rk_file_finish. */
RK_DEFINE_CLEANUP(FILE, fclose);

/* Sets the error "cannot ACTION PATH: strerror(errno)", and evaluates to RK_ERROR_SYSTEM. */
#define rk_fail_system(ctx, action, path) (rk_set_system_error(ctx, action, path), (rk_status)RK_ERROR_SYSTEM)
void rk_set_system_error(rk_context *ctx, const char *action, const char *path);

/* Calls fopen with `mode`. The caller closes *out. */
rk_status rk_file_open(rk_context *ctx, const char *path, const char *mode, FILE **out);
/* Closes *file and sets it to nullptr. Fails if any write to it has failed; `path` is for the message. */
rk_status rk_file_finish(rk_context *ctx, const char *path, FILE **file);

/* Reads a whole regular file into *bytes, which is not null-terminated. The caller frees it. */
rk_status rk_file_read(rk_context *ctx, const char *path, void **bytes, size_t *size);

/* Appends the names of a directory's entries to `names` in strcmp order, without "." and "..". */
rk_status rk_list_directory(rk_context *ctx, const char *directory, rk_string_list *names);
/* Whether `path` is a readable directory with an entry whose name satisfies `is_match`. Hidden entries are
 * ignored. */
bool rk_directory_has_entry(const char *path, bool (*is_match)(const char *name));
/* Whether `path` is a directory or a symbolic link to one. */
bool rk_is_directory(const char *path);
