#include "io/staging/staging.h"

#include "base/memory.h"
#include "distributed/communicator.h"
#include "io/file.h"
#include "io/staging/checkpoint_files.h"
#include "io/staging/sidecar_files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The subdirectories of the hidden directory. Outputs are written in DRAFTS. Renaming DRAFTS to READY is the
 * commit point: after it, this run moves the files to their final paths, or the next run does if this one is
 * killed. PROGRESS holds checkpoints. */
enum { DRAFTS, READY, PROGRESS, SUBDIRECTORY_COUNT };
static const char *const SUBDIRECTORY_NAMES[SUBDIRECTORY_COUNT] = {"drafts", "ready", "progress"};
/* An empty staged file named with this prefix is a tombstone: committing it deletes the output with the rest
 * of its name. */
static const char TOMBSTONE_PREFIX[] = ".remove.";

struct rk_staging {
    char *directory, *hidden_directory, *subdirectories[SUBDIRECTORY_COUNT];
    rk_string_list names, staged_paths;
    rk_string_list owned_names;         /* `names` and their sidecar files */
    rk_string_list created_directories; /* outermost first */
    int lock_descriptor;
    bool force, is_locked, is_committed;
    rk_checkpoint_files checkpoint_files;
};

static void close_descriptor(const int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
}

/* Deletes a directory that has no subdirectories, ignoring errors and without following a symbolic link. */
static void remove_flat_directory(const char *directory) {
    RK_AUTO_PTR(rk_context) silent_context = rk_context_new();
    RK_AUTO(rk_string_list) names = {};
    [[gnu::cleanup(close_descriptor)]] int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    if (silent_context && descriptor >= 0 && rk_list_directory(silent_context, directory, &names) == RK_OK)
        for (size_t i = 0; i < names.count; i++)
            unlinkat(descriptor, names.items[i], 0);
    rmdir(directory);
}

/* Creates the output directory and its missing parents, and records which ones were created. */
static rk_status create_directories(rk_context *ctx, rk_staging *staging) {
    char *path = staging->directory;
    for (size_t end = 1, length = strlen(path); end <= length; end++) {
        if (path[end] != '/' && end < length)
            continue;
        char separator = path[end];
        path[end] = '\0';
        bool was_created = mkdir(path, 0777) == 0;
        path[end] = separator;
        if (was_created)
            RK_TRY(rk_string_list_add(ctx, &staging->created_directories, path, end));
        else if (errno != EEXIST && end == length)
            return rk_fail_system(ctx, "create the directory", path);
    }
    return RK_OK;
}

static rk_status check_replaceable(rk_context *ctx, const rk_staging *staging, const rk_string_list *names) {
    for (size_t i = 0; i < names->count; i++) {
        RK_AUTO_FREE char *path = nullptr;
        struct stat metadata;
        RK_TRY(rk_format_string(ctx, &path, "%s/%s", staging->directory, names->items[i]));
        if (stat(path, &metadata) != 0)
            continue;
        if (!S_ISREG(metadata.st_mode))
            return rk_fail(ctx, RK_ERROR_SYSTEM, "%s is not a regular file; choose another output", path);
        if (rk_is_protected_input(ctx, &metadata))
            return rk_fail(ctx, RK_ERROR_USAGE,
                           "%s is an input of this run, and would be lost; choose another output", path);
        if (!staging->force)
            return rk_fail(ctx, RK_ERROR_SYSTEM,
                           "%s exists; add --force to replace it, or choose another output", path);
    }
    return RK_OK;
}

static rk_status flush_to_disk(rk_context *ctx, const char *directory, const char *name) {
    RK_AUTO_FREE char *path = nullptr;
    RK_TRY(rk_format_string(ctx, &path, "%s/%s", directory, name));
    [[gnu::cleanup(close_descriptor)]] int descriptor = open(path, O_RDONLY);
    /* Some network file systems cannot sync a directory, and return EINVAL. */
    bool is_flushed = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
    return is_flushed ? RK_OK : rk_fail_system(ctx, "write", path);
}

static bool is_tombstone(const char *name) {
    return strncmp(name, TOMBSTONE_PREFIX, strlen(TOMBSTONE_PREFIX)) == 0;
}

/* Moves a file, or applies a tombstone. `source` and `destination` are directory descriptors. */
static bool commit_file(int source, int destination, const char *name) {
    if (!is_tombstone(name))
        return renameat(source, name, destination, name) == 0;
    return (unlinkat(destination, name + strlen(TOMBSTONE_PREFIX), 0) == 0 || errno == ENOENT) &&
           unlinkat(source, name, 0) == 0;
}

/* Tombstones go first, so that no new file coexists with a stale sidecar; `last_name` goes last. */
static rk_status commit_files_in_order(rk_context *ctx, int source, int destination,
                                       const rk_string_list *names, const char *last_name) {
    enum { TOMBSTONE_PASS, MAIN_PASS, LAST_PASS, PASS_COUNT };
    for (int pass = TOMBSTONE_PASS; pass < PASS_COUNT; pass++)
        for (size_t i = 0; i < names->count; i++) {
            const char *name = names->items[i];
            int file_pass = is_tombstone(name)             ? TOMBSTONE_PASS
                            : strcmp(name, last_name) == 0 ? LAST_PASS
                                                           : MAIN_PASS;
            if (file_pass == pass && !commit_file(source, destination, name))
                return rk_fail_system(ctx, "replace", name);
        }
    return RK_OK;
}

/* Commits the files in READY, if it exists. The files that they replace are kept open meanwhile: deallocating
 * a large file is slow, and would prolong the time in which old and new outputs are mixed. */
static rk_status move_ready_files(rk_context *ctx, const rk_staging *staging) {
    [[gnu::cleanup(close_descriptor)]] int source =
        open(staging->subdirectories[READY], O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    if (source < 0)
        return RK_OK;
    [[gnu::cleanup(close_descriptor)]] int destination = open(staging->directory, O_RDONLY | O_DIRECTORY);
    if (destination < 0)
        return rk_fail_system(ctx, "write in", staging->directory);
    RK_AUTO(rk_string_list) names = {};
    RK_AUTO_FREE int *replaced_files = nullptr;
    RK_TRY(rk_list_directory(ctx, staging->subdirectories[READY], &names));
    RK_TRY(RK_NEW(replaced_files, names.count));
    for (size_t i = 0; i < names.count; i++)
        replaced_files[i] =
            openat(destination, names.items[i], O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    rk_status status = commit_files_in_order(ctx, source, destination, &names,
                                             staging->names.items[staging->names.count - 1]);
    if (status == RK_OK)
        rmdir(staging->subdirectories[READY]);
    for (size_t i = 0; i < names.count; i++)
        close_descriptor(&replaced_files[i]);
    return status;
}

static rk_status lock_hidden_directory(rk_context *ctx, rk_staging *staging) {
    const char *last_name = staging->names.items[staging->names.count - 1];
    RK_TRY(rk_format_string(ctx, &staging->hidden_directory, "%s/.%.200s.partial", staging->directory,
                            last_name));
    for (size_t i = 0; i < SUBDIRECTORY_COUNT; i++)
        RK_TRY(rk_format_string(ctx, &staging->subdirectories[i], "%s/%s", staging->hidden_directory,
                                SUBDIRECTORY_NAMES[i]));
    if (mkdir(staging->hidden_directory, 0700) != 0 && errno != EEXIST)
        return rk_fail_system(ctx, "write in", staging->directory);
    staging->lock_descriptor =
        open(staging->hidden_directory, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (staging->lock_descriptor < 0)
        return rk_fail_system(ctx, "write in", staging->hidden_directory);
    if (flock(staging->lock_descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return rk_fail(ctx, RK_ERROR_SYSTEM,
                       "another run is writing %s/%s; wait for it, or choose another output",
                       staging->directory, last_name);
    staging->is_locked = true;
    return RK_OK;
}

/* Locks the outputs, completes a commit that was interrupted, and creates an empty DRAFTS. */
static rk_status prepare_directory(rk_context *ctx, rk_staging *staging) {
    RK_TRY(create_directories(ctx, staging));
    RK_TRY(lock_hidden_directory(ctx, staging));
    RK_TRY(move_ready_files(ctx, staging));
    RK_TRY(check_replaceable(ctx, staging, &staging->owned_names));
    remove_flat_directory(staging->subdirectories[DRAFTS]);
    if (mkdir(staging->subdirectories[DRAFTS], 0700) != 0 ||
        (mkdir(staging->subdirectories[PROGRESS], 0700) != 0 && errno != EEXIST))
        return rk_fail_system(ctx, "write in", staging->hidden_directory);
    return RK_OK;
}

rk_status rk_staging_open_directory(rk_context *ctx, const char *directory, const char *const *names,
                                    size_t name_count, bool force, rk_staging **out) {
    RK_TRY(RK_NEW(*out, 1));
    rk_staging *staging = *out;
    staging->lock_descriptor = -1;
    staging->force = force;
    if (!*directory || !*names[0])
        return rk_fail(ctx, RK_ERROR_USAGE, "the output needs a name");
    RK_TRY(rk_format_string(ctx, &staging->directory, "%s", directory));
    for (size_t end = strlen(directory); end > 1 && directory[end - 1] == '/'; end--)
        staging->directory[end - 1] = '\0';
    for (size_t i = 0; i < name_count; i++) {
        RK_TRY(rk_string_list_add(ctx, &staging->names, names[i], strlen(names[i])));
        RK_TRY(rk_string_list_add(ctx, &staging->owned_names, names[i], strlen(names[i])));
        RK_TRY(rk_list_sidecar_names(ctx, names[i], &staging->owned_names));
    }

    if (rk_comm_is_root(ctx))
        RK_TRY(prepare_directory(ctx, staging));
    const char *draft_directory = rk_comm_is_root(ctx) ? staging->subdirectories[DRAFTS] : "/dev/null";
    RK_TRY(RK_RESERVE(staging->staged_paths.items, staging->staged_paths.capacity, name_count));
    for (size_t *i = &staging->staged_paths.count; *i < name_count; ++*i)
        RK_TRY(rk_format_string(ctx, &staging->staged_paths.items[*i], "%s/%s", draft_directory, names[*i]));
    /* The barrier reports an existing output to the other ranks before they read their inputs. */
    return rk_comm_barrier(ctx);
}

rk_status rk_staging_open_file(rk_context *ctx, const char *path, bool force, rk_staging **out) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    RK_AUTO_FREE char *directory = nullptr;
    if (slash && !*name)
        return rk_fail(ctx, RK_ERROR_USAGE, "the output %s is a directory; expected a file path", path);
    RK_TRY(rk_format_string(ctx, &directory, "%.*s", slash ? (int)(name - path) : 1, slash ? path : "."));
    return rk_staging_open_directory(ctx, directory, &name, 1, force, out);
}

const char *rk_staging_get_path(const rk_staging *staging, size_t index) {
    return staging->staged_paths.items[index];
}

rk_checkpoints *rk_staging_get_checkpoints(rk_staging *staging, const char *fingerprint,
                                           double interval_seconds) {
    staging->checkpoint_files =
        rk_checkpoint_files_create(staging->subdirectories[PROGRESS], fingerprint, interval_seconds);
    return &staging->checkpoint_files.checkpoints;
}

static rk_status add_tombstone_if_present(rk_context *ctx, const rk_staging *staging, const char *name) {
    RK_AUTO_FREE char *path = nullptr;
    RK_AUTO_FREE char *tombstone_path = nullptr;
    FILE *file = nullptr;
    RK_TRY(rk_format_string(ctx, &path, "%s/%s", staging->directory, name));
    if (access(path, F_OK) != 0)
        return RK_OK;
    RK_TRY(rk_format_string(ctx, &tombstone_path, "%s/%s%s", staging->subdirectories[DRAFTS],
                            TOMBSTONE_PREFIX, name));
    RK_TRY(rk_file_open(ctx, tombstone_path, "w", &file));
    return rk_file_finish(ctx, tombstone_path, &file);
}

/* Schedules the deletion of a previous run's optional outputs and sidecar files, which would be mistaken for
 * this run's. */
static rk_status add_tombstones(rk_context *ctx, const rk_staging *staging,
                                const rk_string_list *written_names) {
    for (size_t i = 0, index = 0; staging->force && i < staging->owned_names.count; i++)
        if (!rk_string_list_find(written_names, staging->owned_names.items[i], &index))
            RK_TRY(add_tombstone_if_present(ctx, staging, staging->owned_names.items[i]));
    return RK_OK;
}

rk_status rk_staging_commit(rk_context *ctx, rk_staging *staging) {
    RK_AUTO(rk_string_list) names = {};
    RK_TRY(rk_list_directory(ctx, staging->subdirectories[DRAFTS], &names));
    for (size_t i = 0; i < names.count; i++)
        RK_TRY(flush_to_disk(ctx, staging->subdirectories[DRAFTS], names.items[i]));
    RK_TRY(check_replaceable(ctx, staging, &names));
    RK_TRY(add_tombstones(ctx, staging, &names));
    RK_TRY(rk_poll_cancel(ctx));
    if (rename(staging->subdirectories[DRAFTS], staging->subdirectories[READY]) != 0)
        return rk_fail_system(ctx, "write in", staging->hidden_directory);
    RK_TRY(move_ready_files(ctx, staging));
    staging->is_committed = true;
    return flush_to_disk(ctx, staging->directory, ".");
}

void rk_staging_free(rk_staging *staging) {
    if (!staging)
        return;
    if (staging->is_locked) {
        remove_flat_directory(staging->subdirectories[DRAFTS]);
        if (staging->is_committed)
            remove_flat_directory(staging->subdirectories[PROGRESS]);
        /* These calls fail, as intended, if checkpoints remain. */
        rmdir(staging->subdirectories[PROGRESS]);
        rmdir(staging->hidden_directory);
    }
    close_descriptor(&staging->lock_descriptor);
    for (size_t i = staging->created_directories.count; i > 0; i--)
        rmdir(staging->created_directories.items[i - 1]);
    for (size_t i = 0; i < SUBDIRECTORY_COUNT; i++)
        free(staging->subdirectories[i]);
    rk_string_list_free(&staging->names);
    rk_string_list_free(&staging->staged_paths);
    rk_string_list_free(&staging->owned_names);
    rk_string_list_free(&staging->created_directories);
    free(staging->hidden_directory);
    free(staging->directory);
    free(staging);
}
