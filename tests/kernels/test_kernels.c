#include "support/support.h"

#include "base/random.h"
#include "kernels/kernels.h"

#include <math.h>
#include <stdcountof.h>

/* Either side of every vector width. One more float, past the end, must stay untouched. */
static const size_t SIZES[] = {1, 3, 4, 7, 8, 15, 16, 17, 33, 257};
static const float SENTINEL = 12345;

typedef void check(const rk_kernel_set *kernels, size_t size, rk_random *random);

static void check_every_set_and_size(check *run_check) {
    rk_random random = {7};
    for (size_t set = 0; rk_get_kernel_set(set); set++)
        for (size_t i = 0; i < countof(SIZES); i++)
            run_check(rk_get_kernel_set(set), SIZES[i], &random);
}

static float *make_random_floats(rk_random *random, size_t count, double low, double high) {
    float *values = allocate_test_memory(count + 1, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)rk_random_between(random, low, high);
    values[count] = SENTINEL;
    return values;
}

static float *copy_floats(const float *values, size_t count) {
    return memcpy(allocate_test_memory(count + 1, sizeof *values), values, (count + 1) * sizeof *values);
}

static void check_activation(const rk_kernel_set *kernels, size_t width, rk_random *random) {
    size_t rows = 5, count = rows * width;
    const float *before = make_random_floats(random, count, -1, 1),
                *bias = make_random_floats(random, width, -1, 1);
    const float *upstream = make_random_floats(random, count, -1, 1);
    float *after = copy_floats(before, count), *gradient = copy_floats(before, count),
          *sums = copy_floats(bias, width);
    kernels->activate(after, bias, rows, width, (rk_dropout){});
    kernels->activate_backward(upstream, after, 2, rows, width, gradient, sums);
    for (size_t column = 0; column < width; column++) {
        double sum = bias[column];
        for (size_t i = column; i < count; i += width) {
            double input = (double)before[i] + bias[column];
            assert_near(after[i], fmax(input, 0), 2e-7);
            assert_near(gradient[i], input > 0 ? 2.0 * upstream[i] : 0, 0);
            sum += gradient[i];
        }
        assert_near(sums[column], sum, 2e-6);
    }
    kernels->add(before, upstream, count, after);
    for (size_t i = 0; i < count; i++)
        assert_near(after[i], (double)before[i] + upstream[i], 2e-7);
    assert_true(after[count] == SENTINEL && gradient[count] == SENTINEL && sums[width] == SENTINEL);
}

TEST(activations_match_the_reference) {
    check_every_set_and_size(check_activation);
}

TEST(dropout_keeps_the_expected_fraction_and_the_same_units_in_every_set) {
    const size_t rows = 999, width = 37, count = rows * width;
    rk_random random = {8};
    const float *ones = make_random_floats(&random, count, 1, 1),
                *zeros = make_random_floats(&random, width, 0, 0);
    float *first = copy_floats(ones, count), *other_key = copy_floats(ones, count);
    rk_get_kernel_set(0)->activate(first, zeros, rows, width, (rk_dropout){42, 0.2F});
    rk_get_kernel_set(0)->activate(other_key, zeros, rows, width, (rk_dropout){43, 0.2F});
    double kept = 0, kept_by_both = 0;
    for (size_t i = 0; i < count; i++) {
        assert_true(first[i] == 0 || first[i] == 1.25F);
        kept += first[i] > 0;
        kept_by_both += first[i] > 0 && other_key[i] > 0;
    }
    assert_near(kept / (double)count, 0.8, 0.01);
    assert_near(kept_by_both / (double)count, 0.64, 0.01);
    for (size_t set = 1; rk_get_kernel_set(set); set++) {
        float *values = copy_floats(ones, count);
        rk_get_kernel_set(set)->activate(values, zeros, rows, width, (rk_dropout){42, 0.2F});
        assert_memory_equal(values, first, (count + 1) * sizeof *values);
    }
}

static void check_loss(const rk_kernel_set *kernels, size_t count, rk_random *random) {
    float *logits = make_random_floats(random, count, -20, 20);
    logits[count / 2] = count % 2 ? 200 : -200;
    float *scores = copy_floats(logits, count), *gradient = copy_floats(logits, count);
    double loss = 0, expected_loss = 0;
    kernels->sigmoid(scores, count);
    kernels->absence_loss(gradient, count, 3, &loss);
    float *without_loss = copy_floats(logits, count);
    kernels->absence_loss(without_loss, count, 3, nullptr);
    assert_memory_equal(without_loss, gradient, (count + 1) * sizeof *gradient);
    for (size_t i = 0; i < count; i++) {
        double p = 1 / (1 + exp(-(double)logits[i])), q = 1 / (1 + exp((double)logits[i]));
        assert_near(scores[i], p, 3e-7 * p + 1e-30);
        assert_near(gradient[i], 3 * p * q / (q + 1e-5), 3e-6 * p + 1e-11);
        expected_loss -= 3 * log(q + 1e-5);
    }
    assert_near(loss, expected_loss, 3e-7 * ((double)count + expected_loss));
    assert_true(scores[count] == SENTINEL && gradient[count] == SENTINEL);
}

TEST(sigmoid_and_loss_match_the_reference) {
    check_every_set_and_size(check_loss);
}

static void check_adam(const rk_kernel_set *kernels, size_t count, rk_random *random) {
    const float *p = make_random_floats(random, count, -1, 1),
                *g = make_random_floats(random, count, -1e-3, 1e-3);
    const float *m = make_random_floats(random, count, -1e-3, 1e-3),
                *v = make_random_floats(random, count, 1e-8, 1e-6);
    float *parameters = copy_floats(p, count), *gradient = copy_floats(g, count);
    float *mean = copy_floats(m, count), *variance = copy_floats(v, count);
    kernels->adam(parameters, gradient, mean, variance, count, (rk_adam_step){0.01F, 2});
    for (size_t i = 0; i < count; i++) {
        double new_mean = 0.9 * m[i] + 0.1 * g[i], new_variance = 0.999 * v[i] + 0.001 * g[i] * g[i];
        assert_near(mean[i], new_mean, 3e-10);
        assert_near(variance[i], new_variance, 3e-13);
        assert_near(parameters[i], p[i] - 0.01 * new_mean / (2 * sqrt(new_variance) + 1e-8), 2e-7);
        assert_true(gradient[i] == 0);
    }
    assert_true(parameters[count] == SENTINEL && gradient[count] == SENTINEL);
}

TEST(adam_matches_the_reference) {
    check_every_set_and_size(check_adam);
}

static double get_element(rk_operand matrix, size_t row, size_t column) {
    return matrix.values[matrix.is_transposed ? column * matrix.stride + row : row * matrix.stride + column];
}

static rk_operand make_random_operand(rk_random *random, size_t rows, size_t columns, bool transposed,
                                      double zeros) {
    size_t stride = (transposed ? rows : columns) + 1, count = stride * (transposed ? columns : rows) - 1;
    float *values = make_random_floats(random, count, -1, 1);
    for (size_t i = 0; i < count; i++)
        values[i] = rk_random_uniform(random) < zeros ? 0 : values[i];
    return (rk_operand){values, stride, transposed};
}

static void check_product(rk_product *multiply, size_t rows, size_t columns, size_t inner,
                          rk_random *random) {
    for (size_t form = 0; form < 8; form++) {
        rk_operand a = make_random_operand(random, rows, inner, form & 1, form % 3 ? 0.7 : 0);
        rk_operand b = make_random_operand(random, inner, columns, form & 2, 0);
        const float *before = make_random_floats(random, rows * columns, -1, 1);
        float *out = copy_floats(before, rows * columns);
        multiply(rows, columns, inner, a, b, form & 4 ? RK_ACCUMULATE : RK_OVERWRITE, out);
        for (size_t i = 0; i < rows * columns; i++) {
            double sum = form & 4 ? before[i] : 0;
            for (size_t k = 0; k < inner; k++)
                sum += get_element(a, i / columns, k) * get_element(b, k, i % columns);
            assert_near(out[i], sum, 2e-5);
        }
        assert_true(out[rows * columns] == SENTINEL);
    }
}

static const rk_kernel_set *packing_set;

static void pack_and_multiply(size_t rows, size_t columns, size_t inner, rk_operand a, rk_operand b,
                              rk_product_mode mode, float *out) {
    float *packed = allocate_test_memory(inner * (columns + RK_MAX_STRIP_WIDTH), sizeof *packed);
    packing_set->pack_columns(columns, inner, b, packed);
    packing_set->multiply_strips(rows, columns, inner, a, packed, mode, out, columns);
}

TEST(sparse_and_packed_products_match_the_reference) {
    const size_t shapes[][3] = {{1, 1, 1}, {3, 17, 5}, {8, 256, 128}, {261, 33, 65}, {12, 131, 199}};
    rk_random random = {9};
    for (size_t set = 0; rk_get_kernel_set(set); set++)
        for (size_t i = 0; i < countof(shapes); i++) {
            packing_set = rk_get_kernel_set(set);
            check_product(packing_set->multiply_sparse, shapes[i][0], shapes[i][1], shapes[i][2], &random);
            check_product(pack_and_multiply, shapes[i][0], shapes[i][1], shapes[i][2], &random);
        }
}

TEST(packed_products_equal_sparse_ones_to_the_bit) {
    const size_t shapes[][3] = {{1, 32, 1}, {6, 32, 5}, {13, 96, 131}};
    rk_random random = {10};
    for (size_t set = 0; rk_get_kernel_set(set); set++)
        for (size_t i = 0; i < countof(shapes); i++) {
            size_t rows = shapes[i][0], columns = shapes[i][1], inner = shapes[i][2];
            const float *a = make_random_floats(&random, rows * inner, -1, 1);
            rk_operand b = make_random_operand(&random, inner, columns, i % 2 == 0, 0);
            float *packed = allocate_test_memory(inner * columns, sizeof *packed);
            float *out = copy_floats(make_random_floats(&random, rows * columns, -1, 1), rows * columns),
                  *expected = copy_floats(out, rows * columns);
            rk_get_kernel_set(set)->multiply_sparse(rows, columns, inner, rk_operand_plain(a, inner), b,
                                                    RK_OVERWRITE, expected);
            rk_get_kernel_set(set)->pack_columns(columns, inner, b, packed);
            rk_get_kernel_set(set)->multiply_packed(rows, columns, inner, a, packed, out);
            assert_memory_equal(out, expected, (rows * columns + 1) * sizeof *out);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(activations_match_the_reference),
        SCRATCH_TEST(dropout_keeps_the_expected_fraction_and_the_same_units_in_every_set),
        SCRATCH_TEST(sigmoid_and_loss_match_the_reference),
        SCRATCH_TEST(adam_matches_the_reference),
        SCRATCH_TEST(sparse_and_packed_products_match_the_reference),
        SCRATCH_TEST(packed_products_equal_sparse_ones_to_the_bit),
    };
    for (size_t set = 0; rk_get_kernel_set(set); set++)
        print_message("Instruction set: %s\n", rk_get_kernel_set(set)->name);
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
