/* Notes and progress bars on standard error, and the handling of SIGINT and SIGTERM. */
#pragma once

#include "rangekit/context.h"

/* Makes progress appear as periodic log lines when standard error is not a terminal. */
void terminal_enable_progress_log(void);
/* Installs the signal handlers and the cancel callback of `ctx`; and, unless `is_quiet`, its note and
 * progress callbacks. */
void terminal_attach(rk_context *ctx, bool is_quiet);
/* Erases the progress bar, if one is visible. */
void terminal_clear_progress(void);
/* An rk_cancel_callback: returns whether SIGINT or SIGTERM was caught. */
bool terminal_was_interrupted(void *);
/* Terminates the process with the signal that was caught, if any, so that a calling script stops too. */
void terminal_raise_caught_signal(void);
