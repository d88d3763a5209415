/* The sidecar files of GIS formats, which would corrupt a new file's contents if left from a previous one. */
#pragma once

#include "base/strings.h"

/* Appends to `names` the possible sidecar names of `file_name`, whether or not they exist. User-authored
 * files such as styles are excluded. */
rk_status rk_list_sidecar_names(rk_context *ctx, const char *file_name, rk_string_list *names);
