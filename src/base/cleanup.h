/* Scope-based resource release.
 *
 *     RK_AUTO_FREE float *scores = nullptr;         // free(scores) at the end of the scope
 *     RK_AUTO(rk_string_list) names = {};           // rk_string_list_free(&names)
 *     RK_AUTO_PTR(rk_staging) staging = nullptr;    // the destructor given to RK_DEFINE_CLEANUP
 *     RK_TRY(RK_NEW(scores, count));
 *     *out = RK_MOVE(scores);                       // transfers ownership
 *
 * Declare and initialize one variable per declaration. Variables are released in reverse order. */
#pragma once

#include <stdlib.h>
#include <string.h>

/* `pointer_address` is the address of a pointer of any type. */
static inline void rk_free_indirect(void *pointer_address) {
    void *pointer;
    memcpy((void *)&pointer, pointer_address, sizeof pointer);
    free(pointer);
}

/* Attribute for a pointer that is released with free. */
#define RK_AUTO_FREE [[gnu::cleanup(rk_free_indirect)]]

/* Declares a struct value whose destructor is `void type_free(type *)`. */
#define RK_AUTO(type) [[gnu::cleanup(type##_free)]] type

/* Declares a pointer to a heap object whose type has an RK_DEFINE_CLEANUP. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): a type in a declaration cannot be parenthesized.
#define RK_AUTO_PTR(type) [[gnu::cleanup(type##_cleanup)]] type *

/* Makes RK_AUTO_PTR(type) call `destructor` on a pointer that is not null. */
#define RK_DEFINE_CLEANUP(type, destructor)                                                                  \
    [[maybe_unused]] static inline void type##_cleanup(__typeof__(type) **pointer) {                         \
        if (*pointer)                                                                                        \
            (void)destructor(*pointer);                                                                      \
    }                                                                                                        \
    static_assert(true, "consumes the semicolon")

/* Evaluates to the value of `variable` (a pointer or a struct), and zeroes the variable. */
#define RK_MOVE(variable)                                                                                    \
    __extension__({                                                                                          \
        __typeof__(variable) moved_value = (variable);                                                       \
        (variable) = (__typeof__(variable)){};                                                               \
        moved_value;                                                                                         \
    })
