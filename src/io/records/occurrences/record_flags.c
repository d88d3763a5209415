#include "io/records/occurrences/record_flags.h"

#include "base/memory.h"
#include "data/records.h"
#include "grid/sphere.h"
#include "io/records/red_list_codes.h"

#include <string.h>
#include <strings.h>

#define INTRODUCED_TERMS                                                                                     \
    "introduced|vagrant|accidental|casual|naturalised|naturalized|invasive|alien|exotic|non-native|"         \
    "nonindigenous|adventive"

#define OBSCURED_TERMS "true|t|yes|y|obscured"

/* Indexes into INDICATORS. */
enum {
    /* Each of these implies that a record is introduced. */
    BY_ORIGIN,
    BY_EXOTIC_CODE,
    BY_PRESENCE,
    BY_STATUS,
    BY_FLAG,
    BY_NATIVE_FLAG,
    /* So do the next two, unless NATIVE_MEANS matches. */
    BY_MEANS,
    BY_DEGREE,
    NATIVE_MEANS,
    /* Each remaining indicator implies that the record is obscured. */
    FIRST_OBSCURED_INDICATOR
};

/* Codes such as e003 are the last component of a Darwin Core term's URI. */
static const struct {
    rk_record_column column;
    const char *terms;
} INDICATORS[RK_FLAG_INDICATOR_COUNT] = {
    [BY_ORIGIN] = {RK_COLUMN_ORIGIN, INTRODUCED_TERMS "|origin uncertain"},
    [BY_EXOTIC_CODE] = {RK_COLUMN_EXOTIC, "N|P|X|naturalized|provisional|escapee"},
    [BY_PRESENCE] = {RK_COLUMN_PRESENCE, INTRODUCED_TERMS},
    [BY_STATUS] = {RK_COLUMN_STATUS, INTRODUCED_TERMS},
    [BY_FLAG] = {RK_COLUMN_INTRODUCED, RK_TRUE_TERMS},
    [BY_NATIVE_FLAG] = {RK_COLUMN_NATIVE, "false|f|no|0|" INTRODUCED_TERMS},
    [BY_MEANS] = {RK_COLUMN_ESTABLISHMENT, INTRODUCED_TERMS "|e003|e005"},
    [BY_DEGREE] = {RK_COLUMN_DEGREE_OF_ESTABLISHMENT,
                   INTRODUCED_TERMS "|released|failing|reproducing|established|colonising|widespreadInvasive|"
                                    "d004|d005|d006|d007|d008|d009|d010|d011"},
    [NATIVE_MEANS] = {RK_COLUMN_ESTABLISHMENT,
                      "native|nativeEndemic|nativeReintroduced|reintroduced|introducedAssistedColonisation|"
                      "e001|e002|e004|e007"},
    [FIRST_OBSCURED_INDICATOR] = {RK_COLUMN_OBSCURED, OBSCURED_TERMS "|1"},
    {RK_COLUMN_GEOPRIVACY, OBSCURED_TERMS},
    {RK_COLUMN_TAXON_GEOPRIVACY, OBSCURED_TERMS},
    {RK_COLUMN_TRUNCATED_COORDINATE, OBSCURED_TERMS},
    {RK_COLUMN_TRUNCATED_COORDINATE_1, OBSCURED_TERMS},
};

bool rk_term_cache_match(rk_term_cache *cache, rk_field value, const char *terms) {
    if (!value.length || rk_field_equals(value, (rk_field){cache->chars, cache->length}))
        return false;
    if (rk_field_has_term(value, terms))
        return true;
    if (value.length <= sizeof cache->chars) {
        memcpy(cache->chars, value.chars, value.length);
        cache->length = value.length;
    }
    return false;
}

rk_flag_reader rk_make_flag_reader(const rk_block_reader *block_reader, rk_column_set columns) {
    size_t longitude_column = block_reader->columns[RK_COLUMN_X];
    rk_flag_reader reader = {
        .has_flag_columns = rk_column_set_contains(columns, RK_COLUMN_UNCERTAINTY) ||
                            rk_column_set_contains(columns, RK_COLUMN_WITHHELD) ||
                            rk_column_set_contains(columns, RK_COLUMN_GENERALIZATIONS),
        .has_red_list_codes = rk_column_set_contains(columns, RK_COLUMN_RED_LIST_PRESENCE) &&
                              rk_column_set_contains(columns, RK_COLUMN_ORIGIN),
        .has_private_coordinates =
            longitude_column != RK_NO_COLUMN &&
            rk_field_match(rk_field_from_string(block_reader->header.names.items[longitude_column]),
                           "private_longitude|private_lo")};
    for (size_t indicator = 0; indicator < RK_FLAG_INDICATOR_COUNT; indicator++)
        reader.has_flag_columns |= rk_column_set_contains(columns, INDICATORS[indicator].column);
    return reader;
}

static bool matches_indicator(rk_flag_reader *reader, const rk_record_row *row, size_t indicator) {
    rk_field value = rk_record_row_get_field(row, INDICATORS[indicator].column);
    return value.length &&
           rk_term_cache_match(&reader->caches[indicator], value, INDICATORS[indicator].terms);
}

bool rk_row_is_not_extant(const rk_flag_reader *reader, const rk_record_row *row) {
    return reader->has_red_list_codes &&
           !rk_is_red_list_code_accepted(RK_CODE_PRESENCE,
                                         rk_record_row_get_field(row, RK_COLUMN_RED_LIST_PRESENCE));
}

bool rk_row_is_introduced(rk_flag_reader *reader, const rk_record_row *row) {
    for (size_t indicator = 0; indicator < BY_MEANS; indicator++)
        if (matches_indicator(reader, row, indicator))
            return true;
    /* degreeOfEstablishment describes stages of invasion, which also apply to a reintroduced native species.
     */
    return ((matches_indicator(reader, row, BY_MEANS) || matches_indicator(reader, row, BY_DEGREE)) &&
            !matches_indicator(reader, row, NATIVE_MEANS)) ||
           (reader->has_red_list_codes &&
            !rk_is_red_list_code_accepted(RK_CODE_ORIGIN, rk_record_row_get_field(row, RK_COLUMN_ORIGIN)));
}

/* Returns whether `remark` contains one of the lowercase, bar-separated `phrases`, ignoring case. */
static bool contains_phrase(rk_field remark, const char *phrases) {
    for (size_t length = 0; *phrases; phrases += length + (phrases[length] == '|')) {
        length = strcspn(phrases, "|");
        for (size_t offset = 0; offset + length <= remark.length; offset++)
            if (rk_to_lowercase(remark.chars[offset]) == *phrases &&
                strncasecmp(remark.chars + offset, phrases, length) == 0)
                return true;
    }
    return false;
}

/* Returns whether an informationWithheld or dataGeneralizations `remark` describes obscured coordinates. Such
 * remarks may instead concern observers' names, or a grid no coarser than the 2 km AOO cell. */
static bool describes_obscuring(rk_field remark, double uncertainty_m) {
    constexpr double AOO_CELL_METRES = 2000;
    if (!remark.length)
        return false;
    if (contains_phrase(remark, "uncertainty increased|obscured"))
        return !contains_phrase(remark, "not obscured|unobscured");
    return !(uncertainty_m > 0 && uncertainty_m <= AOO_CELL_METRES) &&
           contains_phrase(remark, "sensitive|threatened|to protect|generalis|generaliz") &&
           contains_phrase(remark, "coordinate|location|localit|georef|spatial|degree|species|taxon") &&
           !contains_phrase(remark, "not generali|not sensitive");
}

/* Returns whether `uncertainty_m` equals the diagonal of the obscuring cell at `latitude`. iNaturalist
 * assigns that uncertainty to obscured records, and GBIF's simple download retains no other indicator. A
 * multiple of 100 m is taken to be an observer's estimate. */
static bool is_cell_diagonal(double uncertainty_m, double latitude) {
    const double cell_side_m = 1000 * RK_KM_PER_DEGREE * RK_OBSCURING_CELL_DEGREES, tolerance_m = 25;
    if (uncertainty_m < cell_side_m - tolerance_m || fmod(uncertainty_m, 100) == 0)
        return false;
    double center_latitude = (floor(latitude / RK_OBSCURING_CELL_DEGREES) + 0.5) * RK_OBSCURING_CELL_DEGREES;
    return fabs(uncertainty_m - cell_side_m * hypot(1, cos(center_latitude * RK_RADIANS_PER_DEGREE))) <
           tolerance_m;
}

bool rk_row_is_obscured(rk_flag_reader *reader, const rk_record_row *row, rk_point point,
                        double uncertainty_m) {
    if (reader->has_private_coordinates)
        return false;
    for (size_t indicator = FIRST_OBSCURED_INDICATOR; indicator < RK_FLAG_INDICATOR_COUNT; indicator++)
        if (matches_indicator(reader, row, indicator))
            return true;
    return describes_obscuring(rk_record_row_get_field(row, RK_COLUMN_WITHHELD), uncertainty_m) ||
           describes_obscuring(rk_record_row_get_field(row, RK_COLUMN_GENERALIZATIONS), uncertainty_m) ||
           is_cell_diagonal(uncertainty_m, point.latitude);
}
