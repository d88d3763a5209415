#include "support/support.h"

#include "base/strings.h"
#include "io/file.h"

#include <ftw.h>
#include <math.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef __GLIBC__
extern char **environ;
#endif
rk_context *ctx;

static char *temp_directory;
static rk_string_buffer note_log;
static void **blocks;
static size_t block_count, block_capacity;

void stop_test(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort();
}

void check_contains(const char *file, int line, const char *text, const char *substring) {
    if (!strstr(text, substring))
        stop_test(file, line, "\"%s\" is not in:\n%s", substring, text);
}

void check_near(const char *file, int line, double actual, double expected, double tolerance) {
    if (!(fabs(actual - expected) <= tolerance))
        stop_test(file, line, "%.12g is not within %g of %.12g", actual, tolerance, expected);
}

run_result check_succeeded(const char *file, int line, run_result result) {
    if (result.status != 0)
        stop_test(file, line, "exit status %d:\n%s", result.status, result.err);
    return result;
}

void check_failure(const char *file, int line, rk_status actual, rk_status expected, const char *substring) {
    if (actual != expected)
        stop_test(file, line, "status %d, expected %d: %s", actual, expected, rk_context_error(ctx));
    check_contains(file, line, rk_context_error(ctx), substring);
    rk_clear_error(ctx);
}

void check_exit(const char *file, int line, run_result result, int expected, const char *substring) {
    if (result.status != expected)
        stop_test(file, line, "exit status %d, expected %d:\n%s", result.status, expected, result.err);
    check_contains(file, line, result.err, substring);
}

static void record_note(void *, const char *note) {
    assert_ok(rk_string_buffer_printf(ctx, &note_log, "%s\n", note));
}

const char *get_notes(void) {
    return note_log.chars ? note_log.chars : "";
}

int set_up_temp_directory(void **) {
    const char *temp_root = getenv("TMPDIR");
    ctx = rk_context_new();
    rk_context_on_note(ctx, record_note, nullptr);
    assert_ok(
        rk_format_string(ctx, &temp_directory, "%s/rangekit-test-XXXXXX", temp_root ? temp_root : "/tmp"));
    return mkdtemp(temp_directory) ? chdir(temp_directory) : -1;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    return remove(path);
}

int tear_down_temp_directory(void **) {
    int result = chdir("/") | nftw(temp_directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    while (block_count)
        free(blocks[--block_count]);
    rk_string_buffer_free(&note_log);
    free(temp_directory);
    rk_context_free(ctx);
    return result;
}

void *allocate_test_memory(size_t count, size_t size) {
    assert_ok(RK_RESERVE(blocks, block_capacity, block_count + 1));
    void *block = blocks[block_count++] = rk_allocate_aligned(ctx, count, size);
    require(block, "out of memory");
    return block;
}

void write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = nullptr;
    assert_ok(rk_file_open(ctx, path, "wb", &file));
    fwrite(bytes, 1, size, file);
    assert_ok(rk_file_finish(ctx, path, &file));
}

void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

char *read_file(const char *path, size_t *size) {
    void *bytes = nullptr;
    size_t length = 0;
    assert_ok(rk_file_read(ctx, path, &bytes, &length));
    char *text = memcpy(allocate_test_memory(length + 1, 1), bytes, length);
    free(bytes);
    if (size)
        *size = length;
    return text;
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool are_files_equal(const char *a, const char *b) {
    size_t a_size = 0, b_size = 0;
    const char *a_bytes = read_file(a, &a_size), *b_bytes = read_file(b, &b_size);
    return a_size == b_size && memcmp(a_bytes, b_bytes, a_size) == 0;
}

run_result run(const char *format, ...) {
    char command[4096], *script = nullptr;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    assert_ok(rk_format_string(ctx, &script, "PATH=\"${0%%/*}:$PATH\"; (%s) >.stdout 2>.stderr", command));
    char *argv[] = {"sh", "-c", script, RANGEKIT_PROGRAM, nullptr};
    pid_t child = 0;
    int status = 0;
    bool ran = posix_spawnp(&child, "sh", nullptr, nullptr, argv, environ) == 0 &&
               waitpid(child, &status, 0) == child;
    free(script);
    require(ran && WIFEXITED(status), "could not run: %s", command);
    return (run_result){WEXITSTATUS(status), read_file(".stdout", nullptr), read_file(".stderr", nullptr)};
}
