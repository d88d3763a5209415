/* The context: the error message and callbacks of library calls. Use one for each calling thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The shared library exports only what is declared between these two macros. */
#ifdef __cplusplus
#define RK_BEGIN_API _Pragma("GCC visibility push(default)") extern "C" {
#define RK_END_API                                                                                           \
    }                                                                                                        \
    _Pragma("GCC visibility pop")
#else
#define RK_BEGIN_API _Pragma("GCC visibility push(default)")
#define RK_END_API _Pragma("GCC visibility pop")
#endif

#if (defined(__cplusplus) && __cplusplus >= 201703L) ||                                                      \
    (defined(__STDC_VERSION__) && __STDC_VERSION__ > 201710L)
#define RK_NODISCARD [[nodiscard]]
#else
#define RK_NODISCARD
#endif

RK_BEGIN_API

/* The result of every function that can fail. Unless it is RK_OK, rk_context_error returns the message. */
typedef enum RK_NODISCARD rk_status {
    RK_OK = 0,
    RK_ERROR_USAGE,    /* a setting is unknown, malformed or in conflict with another */
    RK_ERROR_INPUT,    /* a file's content is invalid */
    RK_ERROR_SYSTEM,   /* a file cannot be opened, read or written */
    RK_ERROR_MEMORY,   /* an allocation failed */
    RK_CANCELLED,      /* the cancel callback returned true */
    RK_WORKER_FINISHED /* in a team, a rank other than 0 has done its work; pass it to rk_context_leave */
} rk_status;

typedef struct rk_context rk_context;

/* Callbacks run only on the thread that called the library, and must not call it with the same context.
 * Their string arguments are valid until they return. */
typedef void rk_note_callback(void *user, const char *note);
typedef void rk_completion_callback(void *user, const char *summary, const char *output_path);
typedef void rk_progress_callback(void *user, const char *stage, double fraction);
typedef bool rk_cancel_callback(void *user);

/* Returns a new context, which the caller frees with rk_context_free; or NULL if out of memory. */
rk_context *rk_context_new(void);
/* `ctx` may be NULL. */
void rk_context_free(rk_context *ctx);

/* Each of the next four replaces the earlier `callback`, or removes it if NULL. `user` is passed to the
 * callback, and must stay valid while the callback is set. */

/* Notes are warnings and summaries for the user, such as the counts of dropped records. */
void rk_context_on_note(rk_context *ctx, rk_note_callback *callback, void *user);
/* Receives a command's final summary, such as "Mapped 3 species". Without this callback, it is a note. */
void rk_context_on_completion(rk_context *ctx, rk_completion_callback *callback, void *user);
/* Each stage reports a `fraction` that increases from 0 to 1. */
void rk_context_on_progress(rk_context *ctx, rk_progress_callback *callback, void *user);
/* Polled during long operations; if it returns true, the running call returns RK_CANCELLED. */
void rk_context_on_cancel(rk_context *ctx, rk_cancel_callback *callback, void *user);

/* Protects the file at `path` from being replaced by any later call with this context, even with the setting
 * "force". Each call protects its own inputs without this. A path that names no file is ignored. Fails only
 * with RK_ERROR_MEMORY. */
rk_status rk_context_spare_file(rk_context *ctx, const char *path);

/* Returns the error message of the last call; never NULL. It is valid until the next call with `ctx`. */
const char *rk_context_error(const rk_context *ctx);

/* Returns the library's version as a static string, such as "0.1.0". */
const char *rk_version(void);

RK_END_API
