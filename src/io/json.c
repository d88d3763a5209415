#include "io/json.h"

#include <cpl_conv.h>
#include <cpl_string.h>

json_t *rk_json_from_string(const char *string) {
    if (CPLIsUTF8(string, -1))
        return json_string(string);
    char *ascii = CPLForceToASCII(string, -1, '?');
    json_t *value = json_string(ascii);
    CPLFree(ascii);
    return value;
}

json_t *rk_json_from_string_list(const rk_string_list *list) {
    RK_AUTO_PTR(json_t) array = json_array();
    for (size_t i = 0; i < list->count; i++)
        if (json_array_append_new(array, rk_json_from_string(list->items[i])))
            return nullptr;
    return RK_MOVE(array);
}

rk_status rk_json_dump(rk_context *ctx, json_t *value, size_t flags, char **out) {
    *out = json_dumps(value, flags);
    json_decref(value);
    return *out ? RK_OK : rk_fail(ctx, RK_ERROR_MEMORY, "out of memory for JSON");
}
