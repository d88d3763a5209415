/* The logistic learner: ridge-penalized logistic regression on standardized numeric predictors and class
 * indicators. */
#include "base/memory.h"
#include "models/linear/additive.h"
#include "models/linear/learners.h"
#include "models/linear/logistic.h"

#include <math.h>

/* A column of the design matrix: a numeric variable, or the indicator of one class. */
typedef struct {
    size_t variable, parameter_offset, class_index;
    float center, scale;
} design_term;

typedef struct {
    const rk_training_set *training_set;
    size_t row_count, term_count;
    design_term *terms; /* terms[0] is the intercept */
    float *design;
} design_matrix;

static void design_matrix_free(design_matrix *matrix) {
    free(matrix->terms);
    free(matrix->design);
}

/* Appends the standardized column of `term` to `matrix`, unless the column is constant. */
static void add_term(design_matrix *matrix, design_term term) {
    const rk_training_set *training_set = matrix->training_set;
    bool is_categorical = training_set->schema.variables[term.variable].class_count;
    float *column = matrix->design + matrix->term_count * matrix->row_count;
    for (size_t i = 0, presence_count = training_set->presences.count; i < matrix->row_count; i++) {
        float value =
            i < presence_count
                ? rk_learner_rows_get_column(&training_set->presences, term.variable)[i]
                : rk_learner_rows_get_column(&training_set->negatives, term.variable)[i - presence_count];
        column[i] = is_categorical ? (float)((size_t)value == term.class_index) : value;
    }
    rk_column_sums sums = rk_compute_column_sums(
        &(rk_learner_rows){.values = column, .count = matrix->row_count, .stride = matrix->row_count}, 0,
        column[0]);
    double variance = (sums.sum_of_squares - sums.sum * sums.sum / sums.count) / (sums.count - 1);
    if (variance <= 0)
        return;
    term.center = (float)(column[0] + sums.sum / sums.count);
    term.scale = (float)(1 / sqrt(variance));
    for (size_t i = 0; i < matrix->row_count; i++)
        column[i] = (column[i] - term.center) * term.scale;
    matrix->terms[matrix->term_count++] = term;
}

static void write_parameters(const design_matrix *matrix, const float *coefficients,
                             rk_parameter *parameters) {
    parameters[0].real = coefficients[0];
    for (size_t i = 1; i < matrix->term_count; i++) {
        design_term term = matrix->terms[i];
        rk_parameter *term_parameters = parameters + term.parameter_offset;
        if (!matrix->training_set->schema.variables[term.variable].class_count) {
            term_parameters[RK_TERM_CENTER].real = term.center;
            term_parameters[RK_TERM_SCALE].real = term.scale;
            term_parameters[RK_TERM_SLOPE].real = coefficients[i];
            continue;
        }
        /* The class effects have a mean of zero over the rows, so a class without an effect scores as the
         * mean. */
        for (size_t j = 1; j < matrix->term_count; j++)
            if (matrix->terms[j].variable == term.variable)
                term_parameters[matrix->terms[j].class_index].real +=
                    coefficients[i] * term.scale * ((float)(i == j) - term.center);
    }
}

static rk_status fit_logistic(rk_context *ctx, const rk_training_set *training_set, rk_learner_fit *out) {
    rk_schema schema = training_set->schema;
    RK_AUTO(design_matrix) matrix = {.training_set = training_set,
                                     .row_count =
                                         training_set->presences.count + training_set->negatives.count,
                                     .term_count = 1};
    RK_AUTO_FREE float *coefficients = nullptr;
    size_t max_term_count = 1;
    for (size_t v = 0; v < schema.variable_count; v++)
        max_term_count += RK_MAX(schema.variables[v].class_count, 1);
    RK_TRY(rk_additive_allocate_parameters(ctx, schema, out));
    RK_TRY(RK_NEW(matrix.terms, max_term_count));
    RK_TRY(RK_NEW(matrix.design, max_term_count * matrix.row_count));
    RK_TRY(RK_NEW(coefficients, max_term_count + matrix.row_count));
    for (size_t i = 0; i < matrix.row_count; i++)
        matrix.design[i] = 1;
    for (size_t v = 0, parameter_offset = 1; v < schema.variable_count;
         parameter_offset += rk_additive_count_parameters(&schema.variables[v++]))
        for (size_t c = 0; c < RK_MAX(schema.variables[v].class_count, 1); c++)
            add_term(&matrix,
                     (design_term){.variable = v, .parameter_offset = parameter_offset, .class_index = c});
    RK_TRY(rk_logistic_fit_precisely(ctx,
                                     &(rk_logistic_problem){.design = matrix.design,
                                                            .weights = matrix.design,
                                                            .term_count = matrix.term_count,
                                                            .row_count = matrix.row_count,
                                                            .positive_count = training_set->presences.count,
                                                            .ridge = 2 * training_set->options->ridge},
                                     coefficients, coefficients + max_term_count));
    write_parameters(&matrix, coefficients, out->parameters);
    rk_additive_flag_if_constant(schema, out);
    return RK_OK;
}

const rk_learner rk_logistic_learner = {
    .name = "logistic", .fit = fit_logistic, .is_valid = rk_additive_is_valid, .score = rk_additive_score};
