#include "data/legend.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/random.h"

#include <math.h>
#include <string.h>

constexpr int MIN_HASHED_CODE_MAGNITUDE = 1 << 23;

static uint64_t hash_string(const char *string, size_t length, bool is_case_sensitive) {
    rk_random hash = {is_case_sensitive};
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)string[i];
        hash = rk_random_fork(hash, !is_case_sensitive && c >= 'A' && c <= 'Z' ? c | ' ' : c);
    }
    return rk_random_next_bits(&hash);
}

/* Returns a negative integer of 24 bits, which a float represents exactly. */
static float convert_hash_to_code(uint64_t hash) {
    return -(float)((hash >> 41) + MIN_HASHED_CODE_MAGNITUDE);
}

float rk_hash_class_name(const char *name, size_t length) {
    return convert_hash_to_code(hash_string(name, length, false));
}

bool rk_is_hashed_class_code(double code) {
    return code <= -MIN_HASHED_CODE_MAGNITUDE;
}

static bool parse_numeric_name(const char *name, double *out) {
    return rk_number_parse(name, strlen(name), out) && fabs(*out) < 1e30;
}

bool rk_are_class_names_numeric(const rk_string_list *names) {
    for (size_t i = 0; i < names->count; i++)
        if (!parse_numeric_name(names->items[i], &(double){}))
            return false;
    return true;
}

static float get_default_code(const char *name) {
    double number = 0;
    /* Adding zero turns -0 into 0. */
    return parse_numeric_name(name, &number) ? (float)number + 0.0F : rk_hash_class_name(name, strlen(name));
}

static uint32_t hash_predictor_name(const char *predictor) {
    return (uint32_t)hash_string(predictor, strlen(predictor), true);
}

static rk_legend_entry make_entry(uint32_t predictor_hash, const char *name, size_t length,
                                  bool is_case_sensitive) {
    uint64_t hash = hash_string(name, length, is_case_sensitive);
    return (rk_legend_entry){predictor_hash, {(uint32_t)(hash >> 32), (uint32_t)hash}, 0};
}

static int compare_hashes(const void *left, const void *right) {
    const rk_legend_entry *a = left, *b = right;
    return a->predictor_hash != b->predictor_hash ? RK_COMPARE(a->predictor_hash, b->predictor_hash)
           : a->name_hash[0] != b->name_hash[0]   ? RK_COMPARE(a->name_hash[0], b->name_hash[0])
                                                  : RK_COMPARE(a->name_hash[1], b->name_hash[1]);
}

static int compare_codes_then_hashes(const void *left, const void *right) {
    const rk_legend_entry *a = left, *b = right;
    return a->code != b->code ? RK_COMPARE(a->code, b->code) : compare_hashes(a, b);
}

static int compare_hashes_then_codes(const void *left, const void *right) {
    int order = compare_hashes(left, right);
    return order ? order : compare_codes_then_hashes(left, right);
}

/* Sorts the entries, keeps the lowest code of each name, and returns the new count. */
static size_t deduplicate_entries(rk_legend_entry *entries, size_t count) {
    size_t kept_count = 0;
    qsort(entries, count, sizeof *entries, compare_hashes_then_codes);
    for (size_t i = 0; i < count; i++)
        if (!kept_count || compare_hashes(&entries[kept_count - 1], &entries[i]) != 0)
            entries[kept_count++] = entries[i];
    return kept_count;
}

/* Gives case-sensitive hashed codes to distinct names that share a code, such as A and a, or 1.1 and 1.10. */
static void resolve_code_collisions(rk_legend_entry *entries, size_t count) {
    qsort(entries, count, sizeof *entries, compare_codes_then_hashes);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && entries[end].code == entries[start].code)
            end++;
        for (size_t i = start; i < end && end - start > 1; i++)
            entries[i].code = convert_hash_to_code((uint64_t)entries[i].name_hash[0] << 32);
    }
}

rk_status rk_legend_add_classes(rk_context *ctx, rk_legend *legend, const char *predictor,
                                const rk_string_list *names, const float *codes) {
    if (!names->count)
        return RK_OK;
    /* Each name gets a case-sensitive entry and a case-insensitive one. */
    RK_TRY(RK_RESERVE(legend->entries, legend->capacity, legend->count + 2 * names->count));
    rk_legend_entry *added = legend->entries + legend->count;
    uint32_t predictor_hash = hash_predictor_name(predictor);
    bool uses_codes = codes && !rk_are_class_names_numeric(names);
    for (size_t i = 0; i < names->count; i++) {
        added[i] = make_entry(predictor_hash, names->items[i], strlen(names->items[i]), true);
        added[i].code = uses_codes ? codes[i] : get_default_code(names->items[i]);
    }
    size_t distinct_count = deduplicate_entries(added, names->count);
    resolve_code_collisions(added, distinct_count);
    rk_legend case_sensitive = {.entries = added, .count = deduplicate_entries(added, distinct_count)};
    for (size_t i = 0; i < names->count; i++) {
        added[distinct_count + i] =
            make_entry(predictor_hash, names->items[i], strlen(names->items[i]), false);
        added[distinct_count + i].code = rk_legend_get_code(&case_sensitive, predictor, names->items[i]);
    }
    legend->count = deduplicate_entries(legend->entries, legend->count + distinct_count + names->count);
    return RK_OK;
}

bool rk_legend_find_code(const rk_legend *legend, const char *predictor, const char *name, size_t length,
                         float *out) {
    const rk_legend_entry *found = nullptr;
    for (int pass = 0; pass < 2 && legend->count && !found; pass++) {
        rk_legend_entry key = make_entry(hash_predictor_name(predictor), name, length, pass == 0);
        found = bsearch(&key, legend->entries, legend->count, sizeof key, compare_hashes);
    }
    if (found)
        *out = found->code;
    return found;
}

float rk_legend_get_code(const rk_legend *legend, const char *predictor, const char *name) {
    float code = 0;
    return rk_legend_find_code(legend, predictor, name, strlen(name), &code) ? code : get_default_code(name);
}

bool rk_legend_entry_has_predictor(const rk_legend_entry *entry, const char *predictor) {
    return entry->predictor_hash == hash_predictor_name(predictor);
}

bool rk_legend_has_predictor(const rk_legend *legend, const char *predictor) {
    for (size_t i = 0; i < legend->count; i++)
        if (rk_legend_entry_has_predictor(&legend->entries[i], predictor))
            return true;
    return false;
}

void rk_legend_free(rk_legend *legend) {
    if (legend->capacity)
        free(legend->entries);
    *legend = (rk_legend){};
}
