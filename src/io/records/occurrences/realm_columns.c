#include "io/records/occurrences/realm_columns.h"

#include "io/records/occurrences/realm_terms.h"
#include "io/records/occurrences/record_flags.h"

#include <stdcountof.h>

/* Records on land often have a depth of 0, and soil samples one of some centimetres. */
constexpr double MIN_DEPTH_M = 1;

typedef enum {
    VALUE_TAXON,
    VALUE_HABITAT,
    VALUE_BOOLEAN,    /* has the column's hint if true */
    VALUE_DEPTH,      /* has it if at least MIN_DEPTH_M */
    VALUE_IDENTIFIER, /* has it unless missing */
} value_kind;

/* The taxonomic ranks are in ascending order, because the lowest with a hint overrides the others. */
static const struct {
    const char *names;
    value_kind kind;
    rk_realm_hint hint;
} COLUMNS[] = {
    {.names = "family|taxon_family_name|family_name", .kind = VALUE_TAXON},
    {.names = "order|taxon_order_name|order_name", .kind = VALUE_TAXON},
    {.names = "class|taxon_class_name|class_name|iconic_taxon_name", .kind = VALUE_TAXON},
    {.names = "phylum|taxon_phylum_name|phylum_name", .kind = VALUE_TAXON},
    {.names = "realm|environment|system|systems|habitat", .kind = VALUE_HABITAT},
    {.names = "marine|is_marine", .kind = VALUE_BOOLEAN, .hint = RK_HINT_MARINE},
    {.names = "freshwater|is_freshwater", .kind = VALUE_BOOLEAN, .hint = RK_HINT_FRESHWATER},
    {.names = "terrestrial|is_terrestrial|terrestial", .kind = VALUE_BOOLEAN, .hint = RK_HINT_TERRESTRIAL},
    {.names = "depth|depth_m|depthInMeters", .kind = VALUE_DEPTH, .hint = RK_HINT_DEPTH},
    {.names = "maximumDepthInMeters|minimumDepthInMeters", .kind = VALUE_DEPTH, .hint = RK_HINT_DEPTH},
    {.names = "aphiaID|obisID", .kind = VALUE_IDENTIFIER, .hint = RK_HINT_MARINE_SOURCE},
};
static_assert(countof(COLUMNS) == RK_REALM_COLUMN_COUNT, "RK_REALM_COLUMN_COUNT must match COLUMNS");

void rk_realm_reader_init(rk_realm_reader *reader, const rk_header *header) {
    *reader = (rk_realm_reader){};
    for (size_t i = 0, tied_column = 0; i < countof(COLUMNS); i++) {
        reader->columns[i] = rk_header_find_column(header, COLUMNS[i].names, &tied_column);
        reader->has_columns |= reader->columns[i] != RK_NO_COLUMN;
    }
}

/* `index` is in COLUMNS. */
static rk_realm_hint parse_value(size_t index, rk_field value) {
    double depth = 0;
    bool has_hint = false;
    switch (COLUMNS[index].kind) {
    case VALUE_TAXON:
        return rk_find_taxon_hint(value);
    case VALUE_HABITAT:
        return rk_find_habitat_hint(value);
    case VALUE_BOOLEAN:
        has_hint = rk_field_match(value, RK_TRUE_TERMS);
        break;
    case VALUE_DEPTH:
        has_hint = rk_field_parse_number(value, '\0', &depth) && depth >= MIN_DEPTH_M;
        break;
    case VALUE_IDENTIFIER:
        has_hint = !rk_field_is_missing(value);
        break;
    }
    return has_hint ? COLUMNS[index].hint : RK_HINT_NONE;
}

static rk_realm_hint parse_cached_value(rk_realm_reader *reader, size_t index, rk_field value) {
    uint64_t key = 0xcbf29ce484222325U + (index << 8); /* FNV-1a */
    for (size_t i = 0; i < value.length; i++)
        key = (key ^ (unsigned char)value.chars[i]) * 0x100000001b3U;
    auto entry = &reader->cache[(key ^ key >> 32) % RK_HINT_CACHE_SIZE];
    if (entry->key != key) {
        entry->key = key;
        entry->hint = parse_value(index, value);
    }
    return entry->hint;
}

rk_realm_hints rk_realm_reader_read_row(rk_realm_reader *reader, const rk_row_block *block) {
    rk_realm_hints hints = 0;
    bool has_taxon_hint = false;
    for (size_t i = 0; i < countof(COLUMNS); i++) {
        rk_field value = rk_row_block_get_field(block, reader->columns[i]);
        bool is_taxon = COLUMNS[i].kind == VALUE_TAXON;
        if (!value.length || (is_taxon && has_taxon_hint))
            continue;
        rk_realm_hint hint = parse_cached_value(reader, i, value);
        has_taxon_hint |= is_taxon && hint != RK_HINT_NONE;
        hints |= rk_make_realm_hints(hint);
    }
    return hints;
}
