#include "terminal.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

constexpr int BAR_WIDTH = 24;
constexpr double BAR_INTERVAL_SECONDS = 0.2;
constexpr double LOG_INTERVAL_SECONDS = 30;

static volatile sig_atomic_t caught_signal;

static struct {
    char stage[64];
    double start_time, start_fraction, last_print_time;
    bool is_visible, is_log_enabled, is_on_terminal;
} bar;

static double get_monotonic_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void terminal_clear_progress(void) {
    if (bar.is_visible)
        fputs("\r\033[K", stderr);
    bar.is_visible = false;
}

static void print_note(void *, const char *note) {
    terminal_clear_progress();
    fprintf(stderr, "%s\n", note);
}

static void print_progress(void *, const char *stage, double fraction) {
    double now = get_monotonic_seconds();
    if (fraction >= 1) {
        terminal_clear_progress();
        bar.stage[0] = '\0';
        return;
    }
    if (strcmp(stage, bar.stage) != 0) {
        snprintf(bar.stage, sizeof bar.stage, "%s", stage);
        bar.start_time = bar.last_print_time = now;
        bar.start_fraction = fraction;
    }
    if (now - bar.last_print_time < (bar.is_on_terminal ? BAR_INTERVAL_SECONDS : LOG_INTERVAL_SECONDS) ||
        fraction <= bar.start_fraction)
        return;
    long seconds_left = (long)((now - bar.start_time) * (1 - fraction) / (fraction - bar.start_fraction)) + 1;
    /* Line wrapping is disabled around the bar; otherwise a narrow terminal would fill with old bars. */
    fprintf(stderr, "%s%s [%-*.*s] %2d%%, %ld:%02ld:%02ld left%s", bar.is_on_terminal ? "\r\033[?7l" : "",
            stage, BAR_WIDTH, (int)(fraction * BAR_WIDTH), "########################", (int)(fraction * 100),
            seconds_left / 3600, seconds_left / 60 % 60, seconds_left % 60,
            bar.is_on_terminal ? "\033[K\033[?7h" : "\n");
    bar.last_print_time = now;
    bar.is_visible = bar.is_on_terminal;
}

void terminal_enable_progress_log(void) {
    bar.is_log_enabled = true;
}

static void handle_signal(int signal_number) {
    caught_signal = signal_number;
}

bool terminal_was_interrupted(void *) {
    return caught_signal != 0;
}

void terminal_attach(rk_context *ctx, bool is_quiet) {
    /* With SA_RESETHAND, a second Ctrl-C terminates the program immediately. */
    struct sigaction action = {.sa_handler = handle_signal, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    /* Exceeding the file size limit then makes the write fail, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
    rk_context_on_cancel(ctx, terminal_was_interrupted, nullptr);
    if (!is_quiet)
        rk_context_on_note(ctx, print_note, nullptr);
    bar.is_on_terminal = isatty(STDERR_FILENO);
    if (!is_quiet && (bar.is_on_terminal || bar.is_log_enabled))
        rk_context_on_progress(ctx, print_progress, nullptr);
}

void terminal_raise_caught_signal(void) {
    if (caught_signal)
        raise(caught_signal);
}
