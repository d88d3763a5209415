#include "io/records/species/taxa_json.h"

#include "base/memory.h"
#include "io/file.h"
#include "io/json.h"
#include "io/table/field.h"

#include <string.h>

static rk_status load_json(rk_context *ctx, const char *path, json_t **out) {
    RK_AUTO_FREE void *bytes = nullptr;
    size_t size = 0;
    json_error_t error;
    RK_TRY(rk_file_read(ctx, path, &bytes, &size));
    rk_field text = {bytes, size};
    rk_field_consume_prefix(&text, "\xef\xbb\xbf");
    *out = json_loadb(text.chars, text.length, 0, &error);
    return *out ? RK_OK
                : rk_fail(ctx, RK_ERROR_INPUT, "%s:%d: invalid JSON: %s", path, error.line, error.text);
}

/* Fills the object `ids_by_name`, which maps each name in the array `taxa` to an object whose keys are its
 * IDs. */
static rk_status group_ids_by_name(rk_context *ctx, const char *path, json_t *taxa, json_t *ids_by_name) {
    for (size_t i = 0; i == 0 || i < json_array_size(taxa); i++) {
        const char *name = nullptr;
        json_int_t taxon_id = 0;
        char id[32];
        if (json_unpack(json_array_get(taxa, i), "{s:I, s:s}", "taxon_id", &taxon_id, "latin_name", &name))
            return rk_fail(ctx, RK_ERROR_INPUT,
                           "%s must be an array of objects with an integer taxon_id and a string latin_name; "
                           "item %zu is invalid",
                           path, i + 1);
        snprintf(id, sizeof id, "%" JSON_INTEGER_FORMAT, taxon_id);
        if (!json_object_get(ids_by_name, name))
            json_object_set_new(ids_by_name, name, json_object());
        if (json_object_set_new(json_object_get(ids_by_name, name), id, json_null()))
            return rk_fail(ctx, RK_ERROR_MEMORY, "out of memory");
    }
    return RK_OK;
}

rk_status rk_taxa_json_read(rk_context *ctx, const char *path, rk_string_list *ids, rk_string_list *names) {
    RK_AUTO_PTR(json_t) taxa = nullptr;
    RK_AUTO_PTR(json_t) ids_by_name = json_object();
    RK_AUTO(rk_string_buffer) unique_name = {};
    RK_TRY(load_json(ctx, path, &taxa));
    RK_TRY(group_ids_by_name(ctx, path, taxa, ids_by_name));
    const char *name = nullptr;
    json_t *id_set = nullptr;
    json_object_foreach(ids_by_name, name, id_set) {
        for (void *entry = json_object_iter(id_set); entry; entry = json_object_iter_next(id_set, entry)) {
            const char *id = json_object_iter_key(entry);
            unique_name.length = 0;
            RK_TRY(rk_string_buffer_printf(ctx, &unique_name, json_object_size(id_set) > 1 ? "%s (%s)" : "%s",
                                           name, id));
            RK_TRY(rk_string_list_add(ctx, ids, id, strlen(id)));
            RK_TRY(rk_string_list_add(ctx, names, unique_name.chars, unique_name.length));
        }
    }
    return RK_OK;
}
