#include "io/file.h"

#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

void rk_set_system_error(rk_context *ctx, const char *action, const char *path) {
    rk_set_error(ctx, "cannot %s %s: %s", action, path, strerror(errno));
}

rk_status rk_file_open(rk_context *ctx, const char *path, const char *mode, FILE **out) {
    *out = fopen(path, mode);
    return *out ? RK_OK : rk_fail_system(ctx, mode[0] == 'r' ? "read" : "write", path);
}

rk_status rk_file_finish(rk_context *ctx, const char *path, FILE **file) {
    bool has_failed = ferror(*file);
    has_failed |= fclose(*file) != 0;
    *file = nullptr;
    return has_failed ? rk_fail_system(ctx, "write", path) : RK_OK;
}

rk_status rk_file_read(rk_context *ctx, const char *path, void **bytes, size_t *size) {
    RK_AUTO_PTR(FILE) file = nullptr;
    RK_AUTO_FREE char *content = nullptr;
    struct stat metadata;
    RK_TRY(rk_file_open(ctx, path, "rb", &file));
    if (fstat(fileno(file), &metadata) != 0)
        return rk_fail_system(ctx, "read", path);
    RK_TRY(RK_NEW(content, (size_t)metadata.st_size));
    *size = fread(content, 1, (size_t)metadata.st_size, file);
    if (ferror(file))
        return rk_fail_system(ctx, "read", path);
    *bytes = RK_MOVE(content);
    return RK_OK;
}

RK_DEFINE_CLEANUP(DIR, closedir);

static int compare_entries(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

rk_status rk_list_directory(rk_context *ctx, const char *directory, rk_string_list *names) {
    RK_AUTO_FREE struct dirent **entries = nullptr;
    int entry_count = scandir(directory, &entries, nullptr, compare_entries);
    if (entry_count < 0)
        return rk_fail_system(ctx, "list", directory);
    rk_status status = RK_OK;
    for (int i = 0; i < entry_count; i++) {
        const char *name = entries[i]->d_name;
        if (status == RK_OK && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            status = rk_string_list_add(ctx, names, name, strlen(name));
        free(entries[i]);
    }

    return status;
}

bool rk_directory_has_entry(const char *path, bool (*is_match)(const char *name)) {
    RK_AUTO_PTR(DIR) directory = opendir(path);
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        if (entry->d_name[0] != '.' && is_match(entry->d_name))
            return true;
    return false;
}

bool rk_is_directory(const char *path) {
    struct stat metadata;
    return stat(path, &metadata) == 0 && S_ISDIR(metadata.st_mode);
}
