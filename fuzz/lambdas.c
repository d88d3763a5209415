/* Fuzzes the Maxent importer. The input is a .lambdas file, a null byte, and its omission table. An accepted
 * model must score from 0 to 1 in every output format, and its exported text must be accepted too. */
#include "base/memory.h"
#include "io/model/lambdas_model.h"
#include "models/maxent/maxent.h"
#include "models/maxent/options.h"
#include "models/per_species/submodels.h"

#include <float.h>
#include <stdcountof.h>
#include <string.h>

static rk_status read_model(rk_context *ctx, const char *chars, size_t size, rk_model *model) {
    RK_AUTO(rk_lambdas_file) file = {};
    size_t length = strnlen(chars, size);
    RK_TRY(rk_string_list_add(ctx, &model->species, "a", 1));
    RK_TRY(rk_lambdas_parse(ctx, chars, length, &model->predictors, &file));
    RK_TRY(rk_lambdas_parse_curve(ctx, chars + length, size - length, &file));
    return rk_lambdas_build_model(ctx, &file, model);
}

static void check_scores(rk_context *ctx, rk_schema schema, rk_parameter *parameters,
                         size_t parameter_count) {
    static const float VALUES[] = {0, 1, -2.5F, 1e-40F, FLT_MAX, -FLT_MAX};
    RK_AUTO_FREE float *values = rk_allocate(ctx, schema.variable_count * RK_BLOCK_POINTS, sizeof *values);
    float scores[RK_BLOCK_POINTS];
    if (!values)
        abort();
    for (size_t variable = 0; variable < schema.variable_count; variable++)
        for (size_t i = 0; i < countof(VALUES); i++)
            values[variable * RK_BLOCK_POINTS + i] =
                schema.variables[variable].class_count ? (float)(i % 2) : VALUES[i];
    rk_maxent_header header = rk_maxent_get_header(parameters);
    for (uint32_t format = 0; format < (header.curve_length ? RK_OUTPUT_FORMAT_COUNT : RK_CUMULATIVE_OUTPUT);
         format++)
        for (header.clamping = 0; header.clamping < RK_CLAMPING_MODE_COUNT; header.clamping++) {
            header.output_format = format;
            rk_maxent_set_header(parameters, &header);
            rk_maxent_score(schema, parameters, parameter_count,
                            &(rk_learner_rows){values, countof(VALUES), RK_BLOCK_POINTS, nullptr}, scores);
            for (size_t i = 0; i < countof(VALUES); i++)
                if (!(scores[i] >= 0 && scores[i] <= 1))
                    abort();
        }
}

static void check_model(rk_context *ctx, const rk_model *model) {
    rk_submodels submodels;
    RK_AUTO_FREE rk_variable *variables = rk_allocate(ctx, model->predictors.count, sizeof *variables);
    RK_AUTO(rk_string_buffer) text = {};
    RK_AUTO(rk_model) reimported = {};
    if (!variables || rk_submodels_open_unchecked(ctx, model, rk_model_get_name(model), &rk_maxent_learner,
                                                  &submodels) != RK_OK)
        abort();
    size_t start = rk_submodels_read_schema(&submodels, model, 0, variables);
    rk_schema schema = {variables, model->predictors.count};
    check_scores(ctx, schema, (rk_parameter *)submodels.parameters + start, submodels.offsets[1] - start);
    if (rk_lambdas_format(ctx, schema, submodels.parameters + start, &text) != RK_OK ||
        read_model(ctx, text.chars, text.length, &reimported) != RK_OK)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    RK_AUTO_PTR(rk_context) ctx = rk_context_new();
    RK_AUTO(rk_model) model = {};
    if (read_model(ctx, (const char *)bytes, size, &model) == RK_OK)
        check_model(ctx, &model);
    else if (!*rk_context_error(ctx))
        abort();

    return 0;
}
