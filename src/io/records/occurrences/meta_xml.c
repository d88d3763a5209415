#include "io/records/occurrences/meta_xml.h"

#include "base/memory.h"
#include "io/gdal_support.h"

#include <cpl_minixml.h>
#include <math.h>
#include <stdcountof.h>
#include <string.h>

/* The exclusive upper bound on column indexes and header line counts. */
static constexpr double COUNT_LIMIT = 10000;

RK_DEFINE_CLEANUP(CPLXMLNode, CPLDestroyXMLNode);

/* Strips the namespace from a term's URI, or the prefix from an element's name. */
static const char *get_local_name(const char *name) {
    for (const char *c = name; *c; c++)
        if (*c == '/' || *c == '#' || *c == ':')
            name = c + 1;
    return name;
}

/* Returns the first element called `name` among `node` and its following siblings, or nullptr. */
static const CPLXMLNode *find_element(const CPLXMLNode *node, const char *name) {
    while (node && !(node->eType == CXT_Element && strcmp(get_local_name(node->pszValue), name) == 0))
        node = node->psNext;
    return node;
}

#define EACH_CHILD(child, parent, name)                                                                      \
    for (const CPLXMLNode *(child) = find_element((parent)->psChild, name); (child);                         \
         (child) = find_element((child)->psNext, name))

static const char *get_attribute(const CPLXMLNode *element, const char *name, const char *default_value) {
    for (const CPLXMLNode *node = element->psChild; node; node = node->psNext)
        if (node->eType == CXT_Attribute && strcmp(node->pszValue, name) == 0)
            return node->psChild ? node->psChild->pszValue : "";
    return default_value;
}

static rk_status fail_attribute(rk_context *ctx, const char *file_name, const CPLXMLNode *element,
                                const char *key) {
    return rk_fail(
        ctx, RK_ERROR_INPUT,
        "%s: %s=\"%.40s\" is not supported; extract the archive and pass its occurrence file instead",
        file_name, key, get_attribute(element, key, ""));
}

/* Parses the attribute `key` as a non-negative integer. Leaves *out unchanged if it is absent or empty. */
static rk_status read_count(rk_context *ctx, const char *file_name, const CPLXMLNode *element,
                            const char *key, size_t *out) {
    rk_field text = rk_field_trim(rk_field_from_string(get_attribute(element, key, "")));
    double number = 0;
    if (!text.length)
        return RK_OK;
    if (!rk_field_parse_number(text, '\0', &number) || number < 0 || number >= COUNT_LIMIT ||
        number != floor(number))
        return fail_attribute(ctx, file_name, element, key);
    *out = (size_t)number;
    return RK_OK;
}

static rk_status read_dialect(rk_context *ctx, const char *file_name, const CPLXMLNode *element,
                              rk_dialect *dialect) {
    const char *separator = get_attribute(element, "fieldsTerminatedBy", ",");
    const char *quote = get_attribute(element, "fieldsEnclosedBy", "\"");
    separator = strcmp(separator, "\\t") == 0 ? "\t" : separator;
    if (strlen(separator) != 1 || !strchr("\t,;|:^~ ", *separator))
        return fail_attribute(ctx, file_name, element, "fieldsTerminatedBy");
    if (strlen(quote) > 1 || !strchr("\"'", *quote))
        return fail_attribute(ctx, file_name, element, "fieldsEnclosedBy");
    *dialect = (rk_dialect){.separator = *separator,
                            .quote = *quote,
                            .allows_stray_quotes = *separator == '\t',
                            .column_count = 1};
    return RK_OK;
}

static bool is_outside_archive(const char *location) {
    for (const char *component = location; *component;
         component += strcspn(component, "/\\"), component += *component != '\0')
        if (strcspn(component, "/\\") == 2 && strncmp(component, "..", 2) == 0)
            return true;
    return strchr(location, ':') || *location == '/' || *location == '\\';
}

static rk_status read_locations(rk_context *ctx, const char *file_name, const CPLXMLNode *element,
                                rk_string_list *locations) {
    EACH_CHILD(files, element, "files") {
        EACH_CHILD(location, files, "location") {
            rk_field text = rk_field_trim(rk_field_from_string(CPLGetXMLValue(location, "", "")));
            rk_field_consume_prefix(&text, "./");
            RK_TRY(rk_string_list_add(ctx, locations, text.chars, text.length));
            if (is_outside_archive(locations->items[locations->count - 1]))
                return rk_fail(
                    ctx, RK_ERROR_INPUT,
                    "%s: the location '%.*s' is outside the archive; pass that file directly instead",
                    file_name, RK_FIELD_FORMAT_ARGS(text));
        }
    }
    return locations->count
               ? RK_OK
               : rk_fail(ctx, RK_ERROR_INPUT, "%s has no location element for a table; add one", file_name);
}

static rk_status set_column(rk_context *ctx, rk_header *header, size_t column, const CPLXMLNode *field) {
    rk_string_list *lists[] = {&header->names, &header->defaults};
    rk_field values[] = {rk_field_from_string(get_local_name(get_attribute(field, "term", ""))),
                         rk_field_trim(rk_field_from_string(get_attribute(field, "default", "")))};
    for (size_t i = 0; i < countof(lists); i++) {
        while (lists[i]->count <= column)
            RK_TRY(rk_string_list_add(ctx, lists[i], "", 0));
        free(RK_MOVE(lists[i]->items[column]));
        RK_TRY(
            rk_format_string(ctx, &lists[i]->items[column], "%.*s", (int)values[i].length, values[i].chars));
    }
    return RK_OK;
}

/* Pass 0 adds the fields that have an index. Pass 1 appends those without one, which are constants. */
static rk_status read_fields(rk_context *ctx, const char *file_name, const CPLXMLNode *element,
                             rk_header *header) {
    for (int pass = 0; pass < 2; pass++) {
        header->stored_count = header->names.count;
        EACH_CHILD(field, element, "field") {
            size_t column = RK_NO_COLUMN;
            RK_TRY(read_count(ctx, file_name, field, "index", &column));
            if ((column == RK_NO_COLUMN) == pass)
                RK_TRY(set_column(ctx, header, pass ? header->names.count : column, field));
        }
    }
    header->dialect.column_count = RK_MAX(header->stored_count, 1);
    return header->names.count
               ? RK_OK
               : rk_fail(ctx, RK_ERROR_INPUT, "%s has no field elements for a table; add them", file_name);
}

static rk_status read_table(rk_context *ctx, const char *file_name, const CPLXMLNode *element,
                            const char *id_name, rk_meta_xml_table *table) {
    const CPLXMLNode *id = find_element(element->psChild, id_name);
    const char *encoding = get_attribute(element, "encoding", "");
    table->id_column = RK_NO_COLUMN;
    table->header.line = 1;
    if (*encoding && !rk_field_match(rk_field_from_string(encoding), "UTF-8"))
        RK_TRY(rk_format_string(ctx, &table->encoding, "%s", encoding));
    if (id)
        RK_TRY(read_count(ctx, file_name, id, "index", &table->id_column));
    RK_TRY(read_count(ctx, file_name, element, "ignoreHeaderLines", &table->header_line_count));
    RK_TRY(read_dialect(ctx, file_name, element, &table->header.dialect));
    RK_TRY(read_locations(ctx, file_name, element, &table->locations));
    return read_fields(ctx, file_name, element, &table->header);
}

static bool is_occurrence_table(const CPLXMLNode *element) {
    return rk_field_match(
        rk_field_from_string(get_local_name(get_attribute(element, "rowType", "SimpleDarwinRecord"))),
        "Occurrence|SimpleDarwinRecord");
}

static rk_status read_archive(rk_context *ctx, const char *file_name, const CPLXMLNode *archive,
                              rk_meta_xml *meta) {
    const CPLXMLNode *core = archive ? find_element(archive->psChild, "core") : nullptr;
    if (!core)
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "%s describes no core table; extract the archive and pass a table", file_name);
    if (is_occurrence_table(core))
        return read_table(ctx, file_name, core, "id", &meta->occurrences);
    EACH_CHILD(extension, archive, "extension") {
        if (!is_occurrence_table(extension))
            continue;
        RK_TRY(read_table(ctx, file_name, core, "id", &meta->core));
        RK_TRY(read_table(ctx, file_name, extension, "coreid", &meta->occurrences));
        if (meta->core.id_column == RK_NO_COLUMN || meta->occurrences.id_column == RK_NO_COLUMN)
            return rk_fail(
                ctx, RK_ERROR_INPUT,
                "%s does not link occurrences to the core; add an index attribute to id and coreid",
                file_name);
        return RK_OK;
    }
    return rk_fail(ctx, RK_ERROR_INPUT,
                   "%s describes %.60s rows and no occurrences; download occurrences instead", file_name,
                   get_local_name(get_attribute(core, "rowType", "")));
}

rk_status rk_meta_xml_parse(rk_context *ctx, const char *file_name, const char *xml, rk_meta_xml *meta) {
    /* This parser expands no entity and fetches nothing. */
    rk_gdal_begin();
    RK_AUTO_PTR(CPLXMLNode) root = CPLParseXMLString(xml);
    if (!root)
        return rk_fail_gdal(ctx, "read it as XML", file_name);
    return read_archive(ctx, file_name, find_element(root, "archive"), meta);
}

static void free_table(rk_meta_xml_table *table) {
    rk_string_list_free(&table->locations);
    rk_header_free(&table->header);
    free(table->encoding);
}

void rk_meta_xml_free(rk_meta_xml *meta) {
    free_table(&meta->occurrences);
    free_table(&meta->core);
    *meta = (rk_meta_xml){};
}
