#include "io/records/occurrences/container_scan.h"

#include "base/memory.h"
#include "io/records/occurrences/meta_xml.h"

#include <fnmatch.h>
#include <string.h>

static rk_status read_meta_xml(rk_context *ctx, rk_container *container, size_t member, rk_meta_xml *meta) {
    RK_AUTO_FREE char *xml = nullptr;
    RK_AUTO_PTR(rk_stream) stream = nullptr;
    size_t size = 0;
    RK_TRY(RK_NEW(xml, RK_MAX_META_XML_BYTES + 2));
    RK_TRY(rk_container_open_member(ctx, container, member, nullptr, &stream));
    RK_TRY(rk_stream_read(ctx, stream, xml, RK_MAX_META_XML_BYTES + 1, &size));
    if (size > RK_MAX_META_XML_BYTES)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s is longer than the limit of %zu MB; extract the archive",
                       stream->name, RK_MAX_META_XML_BYTES >> 20);
    return rk_meta_xml_parse(ctx, stream->name, xml, meta);
}

/* Sets *member to the index of `location`, a path relative to the directory of `meta_member`. */
static rk_status find_member(rk_context *ctx, const rk_container *container, size_t meta_member,
                             const char *location, size_t *member) {
    const char *meta_path = container->members.items[meta_member];
    size_t directory_length = strlen(meta_path) - strlen("meta.xml");
    for (*member = 0; *member < container->members.count; ++*member) {
        const char *path = container->members.items[*member];
        if (strncmp(path, meta_path, directory_length) == 0 && strcmp(path + directory_length, location) == 0)
            return RK_OK;
    }
    return rk_fail(ctx, RK_ERROR_INPUT, "%s refers to %s, which is not in the archive; download it again",
                   container->labels.items[meta_member], location);
}

/* Reads each file of `table`: into `events` if `is_event_core` is set, and otherwise as occurrences that
 * inherit from `events`, which may then be nullptr. */
static rk_status read_darwin_core_table(rk_context *ctx, rk_record_reader *record_reader,
                                        rk_container *container, size_t meta_member,
                                        const rk_meta_xml_table *table, rk_event_table *events,
                                        bool is_event_core) {
    const char *encoding =
        record_reader->options->encoding ? record_reader->options->encoding : table->encoding;
    for (size_t i = 0; i < table->locations.count; i++) {
        RK_AUTO(rk_block_reader) reader = {};
        rk_record_source source = {
            .container = container, .reader = &reader, .events = events, .event_column = table->id_column};
        RK_TRY(find_member(ctx, container, meta_member, table->locations.items[i], &source.member));
        RK_TRY(rk_container_open_member(ctx, container, source.member, encoding, &reader.stream));
        RK_TRY(rk_block_reader_set_header(
            ctx, &reader, (rk_column_requests){record_reader->requests, RK_RECORD_COLUMN_COUNT},
            &table->header, table->header_line_count));
        RK_TRY(is_event_core ? rk_event_table_read(ctx, events, &reader, table->id_column)
                             : rk_scan_table(ctx, record_reader, &source));
    }
    return RK_OK;
}

static rk_status scan_darwin_core(rk_context *ctx, rk_record_reader *record_reader, rk_container *container,
                                  size_t meta_member) {
    RK_AUTO(rk_meta_xml) meta = {};
    RK_AUTO(rk_event_table) events = {};
    RK_TRY(read_meta_xml(ctx, container, meta_member, &meta));
    RK_TRY(read_darwin_core_table(ctx, record_reader, container, meta_member, &meta.core, &events, true));
    return read_darwin_core_table(ctx, record_reader, container, meta_member, &meta.occurrences,
                                  meta.core.locations.count ? &events : nullptr, false);
}

/* How well a member matches an occurrence table, in increasing order. */
typedef enum { NOT_A_TABLE, LACKS_COORDINATES, HAS_COORDINATES, HAS_SPECIES } member_score;

/* Opens `member` and detects its header. The caller frees `reader`, even after a failure. */
static rk_status open_table(rk_context *ctx, const rk_record_reader *record_reader, rk_container *container,
                            size_t member, rk_block_reader *reader, member_score *score) {
    bool has_header = false;
    RK_TRY(
        rk_container_open_member(ctx, container, member, record_reader->options->encoding, &reader->stream));
    RK_TRY(rk_block_reader_find_header(
        ctx, reader, (rk_column_requests){record_reader->requests, RK_RECORD_COLUMN_COUNT}, &has_header));
    *score = !has_header                                            ? LACKS_COORDINATES
             : rk_has_species_column(rk_get_record_columns(reader)) ? HAS_SPECIES
                                                                    : HAS_COORDINATES;
    return RK_OK;
}

static rk_status scan_member(rk_context *ctx, rk_record_reader *record_reader, rk_container *container,
                             size_t member) {
    RK_AUTO(rk_block_reader) reader = {};
    member_score score = NOT_A_TABLE;
    RK_TRY(open_table(ctx, record_reader, container, member, &reader, &score));
    if (score == LACKS_COORDINATES)
        return rk_block_reader_fail_header(ctx, &reader,
                                           "The table needs a header; specify its columns with --longitude, "
                                           "--latitude and --species-column");
    if (reader.header.line > 2)
        rk_emit_note(ctx, "%s: skipped the %zu lines above the header", reader.stream->name,
                     reader.header.line - 1);
    return rk_scan_table(ctx, record_reader,
                         &(rk_record_source){.container = container, .member = member, .reader = &reader});
}

/* Fills scores[member] for each candidate table, and raises *best_score to the highest. */
static rk_status score_members(rk_context *ctx, const rk_record_reader *record_reader,
                               rk_container *container, member_score *scores, member_score *best_score) {
    const char *pattern = record_reader->options->sheet;
    for (size_t member = 0; member < container->members.count; member++) {
        const char *name = container->members.items[member];
        if (pattern ? strcmp(pattern, name) != 0 && fnmatch(pattern, name, FNM_CASEFOLD) != 0
                    : !rk_container_is_table_candidate(container, member))
            continue;
        RK_AUTO(rk_block_reader) reader = {};
        RK_TRY(open_table(ctx, record_reader, container, member, &reader, &scores[member]));
        /* A member that --sheet selects is read even if it has no species column. */
        if (pattern)
            scores[member] = RK_MIN(scores[member], HAS_COORDINATES);
        *best_score = RK_MAX(*best_score, scores[member]);
    }
    return RK_OK;
}

/* Sets *count to the number of members with a score from `min_score` to `max_score`, and replaces
 * `description` with a list of the first few names. */
static rk_status describe_members(rk_context *ctx, const rk_container *container, const member_score *scores,
                                  member_score min_score, member_score max_score, size_t *count,
                                  rk_string_buffer *description) {
    RK_AUTO(rk_string_list) names = {};
    for (size_t member = 0; member < container->members.count; member++)
        if (scores[member] >= min_score && scores[member] <= max_score)
            RK_TRY(rk_string_list_add(ctx, &names, container->members.items[member],
                                      strlen(container->members.items[member])));
    *count = names.count;
    description->length = 0;
    return rk_string_list_summarize(ctx, &names, 8, description);
}

/* Scans all members with the best score. The sheets of a workbook may be versions of the same data, so
 * several are read only if --sheet selects them. */
static rk_status scan_best_members(rk_context *ctx, rk_record_reader *record_reader,
                                   rk_container *container) {
    RK_AUTO_FREE member_score *scores = nullptr;
    RK_AUTO(rk_string_buffer) names = {};
    member_score best_score = NOT_A_TABLE;
    size_t count = 0;
    RK_TRY(RK_NEW(scores, container->members.count));
    RK_TRY(score_members(ctx, record_reader, container, scores, &best_score));
    RK_TRY(describe_members(ctx, container, scores, best_score, best_score, &count, &names));
    if (best_score == NOT_A_TABLE)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s has no table to read among: %s. Select one with --sheet, or pass a workbook or "
                       "GIS file directly",
                       container->path, names.chars);
    if (best_score > LACKS_COORDINATES && count > 1 && container->kind == RK_CONTAINER_LAYERS &&
        !record_reader->options->sheet)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s has records in several sheets or layers: %s. Select one with --sheet NAME, or all "
                       "with --sheet '*'",
                       container->path, names.chars);
    for (size_t member = 0; member < container->members.count; member++)
        if (scores[member] == best_score)
            RK_TRY(scan_member(ctx, record_reader, container, member));
    RK_TRY(describe_members(ctx, container, scores, LACKS_COORDINATES, best_score - 1, &count, &names));
    if (count)
        rk_emit_note(ctx, "%s: skipped the tables without species or coordinates: %s", container->path,
                     names.chars);
    return RK_OK;
}

static bool is_meta_xml(const char *path) {
    const char *slash = strrchr(path, '/');
    return strcmp(slash ? slash + 1 : path, "meta.xml") == 0;
}

rk_status rk_scan_container(rk_context *ctx, rk_record_reader *record_reader, rk_container *container) {
    if (container->members.count == 1)
        return scan_member(ctx, record_reader, container, 0);
    size_t initial_table_count = record_reader->table_names.count;
    bool may_be_darwin_core = container->kind == RK_CONTAINER_ARCHIVE && !record_reader->options->sheet;
    for (size_t member = 0; member < container->members.count && may_be_darwin_core; member++)
        if (is_meta_xml(container->members.items[member]))
            RK_TRY(scan_darwin_core(ctx, record_reader, container, member));
    return record_reader->table_names.count > initial_table_count
               ? RK_OK
               : scan_best_members(ctx, record_reader, container);
}
