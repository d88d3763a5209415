#include "base/context.h"

#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct interned_string {
    struct interned_string *next;
    char chars[];
} interned_string;

typedef struct {
    dev_t device;
    ino_t inode;
    bool expires_after_call;
} file_identity;

struct rk_context {
    rk_note_callback *on_note;
    rk_progress_callback *on_progress;
    rk_cancel_callback *on_cancel;
    rk_completion_callback *on_completion;
    void *note_user, *progress_user, *cancel_user, *completion_user;
    size_t thread_count, memory_budget;
    rk_communicator *communicator;
    interned_string *interned_strings;
    file_identity *protected_files;
    size_t protected_count;
    char error[RK_MESSAGE_SIZE];
};

const char *rk_version(void) {
    return RK_VERSION;
}

rk_context *rk_context_new(void) {
    rk_context *ctx = calloc(1, sizeof *ctx);
    if (ctx)
        rk_context_begin(ctx, 0, (size_t)2 << 30);
    return ctx;
}

void rk_context_free(rk_context *ctx) {
    while (ctx && ctx->interned_strings) {
        interned_string *first = ctx->interned_strings;
        ctx->interned_strings = first->next;
        free(first);
    }
    free(ctx ? ctx->protected_files : nullptr);
    free(ctx);
}

void rk_context_on_note(rk_context *ctx, rk_note_callback *callback, void *user) {
    ctx->on_note = callback;
    ctx->note_user = user;
}

void rk_context_on_progress(rk_context *ctx, rk_progress_callback *callback, void *user) {
    ctx->on_progress = callback;
    ctx->progress_user = user;
}

void rk_context_on_completion(rk_context *ctx, rk_completion_callback *callback, void *user) {
    ctx->on_completion = callback;
    ctx->completion_user = user;
}

void rk_context_on_cancel(rk_context *ctx, rk_cancel_callback *callback, void *user) {
    ctx->on_cancel = callback;
    ctx->cancel_user = user;
}

static rk_status protect_file(rk_context *ctx, const char *path, bool expires_after_call) {
    struct stat file_status;
    if (stat(path, &file_status) != 0)
        return RK_OK;
    file_identity *grown = realloc(ctx->protected_files, (ctx->protected_count + 1) * sizeof *grown);
    if (!grown)
        return rk_fail(ctx, RK_ERROR_MEMORY, "out of memory");
    ctx->protected_files = grown;
    ctx->protected_files[ctx->protected_count++] =
        (file_identity){file_status.st_dev, file_status.st_ino, expires_after_call};
    return RK_OK;
}

rk_status rk_context_spare_file(rk_context *ctx, const char *path) {
    return protect_file(ctx, path, false);
}

rk_status rk_protect_input(rk_context *ctx, const char *path) {
    return protect_file(ctx, path, true);
}

bool rk_is_protected_input(const rk_context *ctx, const struct stat *file_status) {
    for (size_t i = 0; i < ctx->protected_count; i++)
        if (ctx->protected_files[i].device == file_status->st_dev &&
            ctx->protected_files[i].inode == file_status->st_ino)
            return true;
    return false;
}

const char *rk_context_error(const rk_context *ctx) {
    return ctx->error;
}

void rk_context_begin(rk_context *ctx, size_t thread_count, size_t memory_budget) {
    ctx->thread_count = thread_count ? thread_count : (size_t)omp_get_max_threads();
    ctx->memory_budget = memory_budget;
    size_t retained_count = 0;
    for (size_t i = 0; i < ctx->protected_count; i++)
        if (!ctx->protected_files[i].expires_after_call)
            ctx->protected_files[retained_count++] = ctx->protected_files[i];
    ctx->protected_count = retained_count;
    rk_clear_error(ctx);
}

size_t rk_get_thread_count(const rk_context *ctx) {
    return ctx->thread_count;
}

size_t rk_get_memory_budget(const rk_context *ctx) {
    return ctx->memory_budget;
}

rk_communicator *rk_context_get_communicator(const rk_context *ctx) {
    return ctx->communicator;
}

void rk_context_set_communicator(rk_context *ctx, rk_communicator *communicator) {
    ctx->communicator = communicator;
}

rk_status rk_intern_string(rk_context *ctx, const char *chars, size_t length, const char **out) {
    interned_string **entry = &ctx->interned_strings;
    while (*entry && (strncmp((*entry)->chars, chars, length) != 0 || strlen((*entry)->chars) != length))
        entry = &(*entry)->next;
    if (!*entry)
        *entry = calloc(1, sizeof **entry + length + 1);
    if (!*entry)
        return rk_fail(ctx, RK_ERROR_MEMORY, "out of memory");
    *out = memcpy((*entry)->chars, chars, length);
    return RK_OK;
}

/* Replaces control characters by '?', because messages quote input files and are printed to terminals. */
static void format_message(char *message, const char *format, va_list arguments) {
    vsnprintf(message, RK_MESSAGE_SIZE, format, arguments);
    for (char *c = message; *c; c++)
        if (((unsigned char)*c < ' ' && *c != '\n') || *c == 0x7f)
            *c = '?';
}

void rk_set_error(rk_context *ctx, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
#pragma omp critical(rk_error)
    if (!ctx->error[0])
        format_message(ctx->error, format, arguments);
    va_end(arguments);
}

void rk_clear_error(rk_context *ctx) {
    ctx->error[0] = '\0';
}

void rk_emit_note(rk_context *ctx, const char *format, ...) {
    if (!ctx->on_note)
        return;
    char note[RK_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_message(note, format, arguments);
    va_end(arguments);
    ctx->on_note(ctx->note_user, note);
}

void rk_emit_completion(rk_context *ctx, const char *output_path, const char *format, ...) {
    char summary[RK_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_message(summary, format, arguments);
    va_end(arguments);
    if (ctx->on_completion)
        ctx->on_completion(ctx->completion_user, summary, output_path);
    else
        rk_emit_note(ctx, "%s into %s", summary, output_path);
}

rk_status rk_poll_cancel(rk_context *ctx) {
    if (ctx->on_cancel && ctx->on_cancel(ctx->cancel_user))
        return rk_fail(ctx, RK_CANCELLED, RK_INTERRUPTED);
    return RK_OK;
}

rk_status rk_report_progress(rk_context *ctx, const char *stage, double fraction) {
    if (ctx->on_progress)
        ctx->on_progress(ctx->progress_user, stage, fraction);
    return rk_poll_cancel(ctx);
}

double rk_get_monotonic_seconds(void) {
    return omp_get_wtime();
}
