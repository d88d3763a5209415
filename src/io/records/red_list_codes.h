/* The IUCN Red List's codes for presence, origin and seasonality, and which of them count as part of a range.
 */
#pragma once

#include "io/gdal_handles.h"
#include "io/table/field.h"

typedef enum { RK_CODE_PRESENCE, RK_CODE_ORIGIN, RK_CODE_SEASONAL, RK_CODE_KIND_COUNT } rk_red_list_code_kind;

/* Returns the index of the field that has codes of `kind`, or -1. */
int rk_find_red_list_code_field(OGRFeatureDefnH definition, rk_red_list_code_kind kind);

/* Returns false if `value`, a number or its label, excludes a row from the range. An empty value and 0 are
 * accepted. */
bool rk_is_red_list_code_accepted(rk_red_list_code_kind kind, rk_field value);
