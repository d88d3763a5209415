/* What tests share: cmocka, a context, a temporary working directory, and a way to run the program. */
#pragma once

#include "base/context.h"
#include "base/memory.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* Fresh for each SCRATCH_TEST, which also runs in its own empty directory. */
extern rk_context *ctx;

int set_up_temp_directory(void **state);
int tear_down_temp_directory(void **state);
#define SCRATCH_TEST(test)                                                                                   \
    cmocka_unit_test_setup_teardown(test, set_up_temp_directory, tear_down_temp_directory)
#define TEST(name) static void name(void **)

/* cmocka's failures do not return, which analysers cannot see. */
[[noreturn]] void stop_test(const char *file, int line, const char *format, ...) RK_PRINTF(3);
#define require(condition, ...) ((condition) ? (void)0 : stop_test(__FILE__, __LINE__, __VA_ARGS__))

#define assert_ok(call) require((call) == RK_OK, "%s", rk_context_error(ctx))
#define assert_contains(text, substring) check_contains(__FILE__, __LINE__, text, substring)
void check_contains(const char *file, int line, const char *text, const char *substring);
#define assert_near(actual, expected, tolerance) check_near(__FILE__, __LINE__, actual, expected, tolerance)
void check_near(const char *file, int line, double actual, double expected, double tolerance);

/* Asserts that `call` returns the status `expected`, with an error message that contains `substring`. */
#define assert_fails(call, expected, substring) check_failure(__FILE__, __LINE__, call, expected, substring)
void check_failure(const char *file, int line, rk_status actual, rk_status expected, const char *substring);

/* Returns zeroed memory. It is freed when the test ends, like the results of read_file and run. */
void *allocate_test_memory(size_t count, size_t size);

void write_text(const char *path, const char *text);
void write_bytes(const char *path, const void *bytes, size_t size);
/* Returns the file's contents with a terminator. `size` may be nullptr. */
char *read_file(const char *path, size_t *size);
bool file_exists(const char *path);
bool are_files_equal(const char *a, const char *b);

/* Returns all notes emitted on `ctx`, one per line. */
const char *get_notes(void);

typedef struct {
    int status;
    const char *out, *err;
} run_result;

/* Runs a shell command in which `rangekit` is the program under test. */
run_result run(const char *format, ...) RK_PRINTF(1);
#define run_ok(...) check_succeeded(__FILE__, __LINE__, run(__VA_ARGS__))
run_result check_succeeded(const char *file, int line, run_result result);
/* Asserts that a result of `run` has the exit status `expected`, and `substring` in its standard error. */
#define assert_exit(result, expected, substring) check_exit(__FILE__, __LINE__, result, expected, substring)
void check_exit(const char *file, int line, run_result result, int expected, const char *substring);
