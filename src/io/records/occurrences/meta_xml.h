/* Parses a Darwin Core Archive's meta.xml, which describes the locations and columns of its tables. */
#pragma once

#include "io/table/header.h"

constexpr size_t RK_MAX_META_XML_BYTES = 4 << 20;

typedef struct {
    rk_string_list locations; /* paths inside the archive, relative to meta.xml */
    char *encoding;           /* nullptr for UTF-8 */
    size_t header_line_count;
    size_t id_column; /* the column that links an extension to the core, or RK_NO_COLUMN */
    rk_header header; /* columns are named by their Darwin Core terms, such as decimalLatitude */
} rk_meta_xml_table;

/* Zero-initialize it. */
typedef struct {
    rk_meta_xml_table occurrences;
    rk_meta_xml_table core; /* has no locations unless the occurrences are an extension */
} rk_meta_xml;

/* Parses the null-terminated `xml`. `file_name` is for messages. Returns RK_ERROR_INPUT if it is invalid,
 * describes no occurrences, or has a location outside the archive. The caller frees `meta`, even after a
 * failure. */
rk_status rk_meta_xml_parse(rk_context *ctx, const char *file_name, const char *xml, rk_meta_xml *meta);
void rk_meta_xml_free(rk_meta_xml *meta);
