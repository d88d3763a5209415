/* The library's side of rk_context: errors, notes, progress, resource limits and protected inputs. */
#pragma once

#include "base/cleanup.h"
#include "rangekit/context.h"

/* Marks a function whose parameter number `format_index` is a printf format, followed by its arguments. */
#define RK_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Returns the status of `call` from the enclosing function, unless it is RK_OK. */
#define RK_TRY(call)                                                                                         \
    do {                                                                                                     \
        rk_status try_status = (call);                                                                       \
        if (try_status != RK_OK)                                                                             \
            return try_status;                                                                               \
    } while (0)

RK_DEFINE_CLEANUP(rk_context, rk_context_free);

/* Size in bytes of an error message or a note, including the terminator. Longer ones are truncated. */
constexpr size_t RK_MESSAGE_SIZE = 4096;
/* The error message of RK_CANCELLED. */
#define RK_INTERRUPTED "interrupted; no result was written or replaced"

/* Sets the error message from a printf format, and evaluates to the status `code`. It is a macro so that
 * static analyzers see the result. */
#define rk_fail(ctx, code, ...) (rk_set_error(ctx, __VA_ARGS__), (rk_status)(code))
/* Thread-safe. Only the first message since rk_context_begin or rk_clear_error is kept. */
void rk_set_error(rk_context *ctx, const char *format, ...) RK_PRINTF(2);
void rk_clear_error(rk_context *ctx);

/* Starts a public call: clears the error and the inputs of rk_protect_input, and sets the limits. A
 * `thread_count` of 0 means one thread per logical CPU. `memory_budget` is in bytes. */
void rk_context_begin(rk_context *ctx, size_t thread_count, size_t memory_budget);
size_t rk_get_thread_count(const rk_context *ctx);
/* Returns the limit, in bytes, on caches and blocks of work. */
size_t rk_get_memory_budget(const rk_context *ctx);

/* Prevents outputs from replacing the file at `path`, until the next rk_context_begin. A path that names no
 * file is ignored. */
rk_status rk_protect_input(rk_context *ctx, const char *path);
/* Returns whether the file with this device and inode was passed to rk_protect_input or
 * rk_context_spare_file. */
struct stat;
bool rk_is_protected_input(const rk_context *ctx, const struct stat *file_status);

/* Storage for distributed/communicator.c, which owns the communicator. It is nullptr in a single process. */
typedef struct rk_communicator rk_communicator;
rk_communicator *rk_context_get_communicator(const rk_context *ctx);
void rk_context_set_communicator(rk_context *ctx, rk_communicator *communicator);

/* Sets *out to a terminated copy of the `length` bytes at `chars`. The context owns the copy, and equal
 * strings share one. Not thread-safe. */
rk_status rk_intern_string(rk_context *ctx, const char *chars, size_t length, const char **out);

/* The next four invoke the user's callbacks, so only the calling thread (thread 0 of a parallel loop) may
 * use them. */

/* Passes a printf-formatted message to the note callback. */
void rk_emit_note(rk_context *ctx, const char *format, ...) RK_PRINTF(2);
/* Passes a printf-formatted summary to the completion callback, or else emits the note "SUMMARY into
 * OUTPUT_PATH". */
void rk_emit_completion(rk_context *ctx, const char *output_path, const char *format, ...) RK_PRINTF(3);
/* Returns RK_CANCELLED if the cancel callback returns true. */
rk_status rk_poll_cancel(rk_context *ctx);
/* Reports that `stage` is `fraction` (0 to 1) complete, then calls rk_poll_cancel. End each stage with 1. */
rk_status rk_report_progress(rk_context *ctx, const char *stage, double fraction);

double rk_get_monotonic_seconds(void);
