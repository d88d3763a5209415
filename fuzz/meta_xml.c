/* Fuzzes the Darwin Core Archive parsers. The input is meta.xml, a null byte, and the table that it
 * describes. */
#include "io/records/occurrences/meta_xml.h"
#include "base/memory.h"
#include "io/records/occurrences/event_table.h"
#include "memory_stream.h"

#include <string.h>

static void read_table(rk_context *ctx, const rk_meta_xml_table *metadata, rk_field text) {
    for (size_t i = 0; i < metadata->locations.count; i++)
        if (*metadata->locations.items[i] == '/' || strncmp(metadata->locations.items[i], "../", 3) == 0)
            abort();
    memory_stream *stream = metadata->locations.count ? calloc(1, sizeof *stream) : nullptr;
    if (!stream)
        return;
    *stream = (memory_stream){{.read = read_memory, .name = "table"}, text};
    RK_AUTO(rk_block_reader) reader = {.stream = &stream->stream};
    RK_AUTO(rk_event_table) events = {};
    rk_column_request requests[RK_RECORD_COLUMN_COUNT];
    rk_field fields[RK_RECORD_COLUMN_COUNT];
    rk_init_record_requests(&(rk_record_options){}, requests);
    if (rk_block_reader_set_header(ctx, &reader, (rk_column_requests){requests, RK_RECORD_COLUMN_COUNT},
                                   &metadata->header, metadata->header_line_count) == RK_OK &&
        rk_event_table_read(ctx, &events, &reader, metadata->id_column) == RK_OK)
        rk_event_table_get_fields(&events, rk_field_from_string("1"), fields);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    RK_AUTO_PTR(rk_context) ctx = rk_context_new();
    RK_AUTO(rk_string_buffer) xml = {};
    RK_AUTO(rk_meta_xml) meta = {};
    if (!ctx || rk_string_buffer_append(ctx, &xml, (const char *)bytes, size) != RK_OK)
        abort();
    size_t start = RK_MIN(strlen(xml.chars) + 1, size);
    if (rk_meta_xml_parse(ctx, "meta.xml", xml.chars, &meta) == RK_OK) {
        read_table(ctx, &meta.core, (rk_field){xml.chars + start, size - start});
        read_table(ctx, &meta.occurrences, (rk_field){xml.chars + start, size - start});
    }

    return 0;
}
