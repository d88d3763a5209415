#include "io/species_file_names.h"

#include "base/memory.h"

#include <string.h>

constexpr size_t MAX_SPECIES_NAME_BYTES = 200;

rk_status rk_add_species_file_name(rk_context *ctx, const char *species, const char *suffix,
                                   rk_string_list *file_names) {
    size_t length = RK_MIN(strlen(species), MAX_SPECIES_NAME_BYTES);
    /* Do not truncate inside a UTF-8 sequence. */
    while (length && (species[length] & 0xc0) == 0x80)
        length--;
    RK_AUTO_FREE char *name = nullptr;
    RK_TRY(rk_format_string(ctx, &name, "%.*s%s", (int)length, species, suffix));
    for (char *c = name; *c; c++)
        if ((unsigned char)*c <= ' ' || strchr("/\\:*?\"<>|", *c) || (c == name && *c == '.'))
            *c = '_';
    return rk_string_list_add(ctx, file_names, name, strlen(name));
}

rk_status rk_check_unique_file_names(rk_context *ctx, const rk_string_list *file_names) {
    RK_AUTO_FREE char **sorted_names = nullptr; /* the strings are borrowed */
    RK_TRY(RK_NEW(sorted_names, file_names->count));
    for (size_t i = 0; i < file_names->count; i++)
        sorted_names[i] = file_names->items[i];
    rk_string_list_sort(&(rk_string_list){.items = sorted_names, .count = file_names->count});
    for (size_t i = 1; i < file_names->count; i++)
        if (strcmp(sorted_names[i - 1], sorted_names[i]) == 0)
            return rk_fail(ctx, RK_ERROR_INPUT,
                           "two species would both be written to %s; write them separately with --species",
                           sorted_names[i]);
    return RK_OK;
}
