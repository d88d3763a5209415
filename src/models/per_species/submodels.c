#include "models/per_species/submodels.h"

#include "base/memory.h"
#include "base/statistics.h"

#include <stdio.h>
#include <string.h>

constexpr int NAME_SIZE = 96;
constexpr int CACHE_LINE_SIZE = 64;

static const char *format_tensor_name(char buffer[NAME_SIZE], const char *name, const char *suffix) {
    snprintf(buffer, NAME_SIZE, "%s.%s", name, suffix);
    return buffer;
}

size_t rk_variable_find_class(const rk_variable *variable, float value) {
    size_t index = 0;
    RK_BISECT(index, 0, variable->class_count, variable->classes[index] < value);
    return index < variable->class_count && variable->classes[index] == value ? index : variable->class_count;
}

size_t rk_deduplicate_classes(float *values, size_t count) {
    size_t distinct_count = 0;
    rk_sort_floats(values, count);
    for (size_t i = 0; i < count; i++)
        if (distinct_count == 0 || values[i] != values[distinct_count - 1])
            values[distinct_count++] = values[i];
    return distinct_count;
}

rk_status rk_submodel_prepend_header(rk_context *ctx, rk_schema schema, rk_learner_fit *fit) {
    size_t header_length = 1, body_length = fit->failure_reason ? 0 : fit->parameter_count;
    for (size_t v = 0; v < schema.variable_count && !fit->failure_reason; v++)
        header_length += schema.variables[v].class_count ? 1 + schema.variables[v].class_count : 0;
    rk_parameter *parameters = nullptr;
    RK_TRY(RK_NEW(parameters, header_length + body_length));
    rk_parameter *next = parameters;
    (next++)->integer = fit->failure_reason    ? RK_SUBMODEL_FAILED
                        : fit->constant_reason ? RK_SUBMODEL_CONSTANT
                                               : RK_SUBMODEL_OK;
    for (size_t v = 0; v < schema.variable_count && !fit->failure_reason; v++) {
        const rk_variable *variable = &schema.variables[v];
        if (variable->class_count)
            (next++)->integer = (uint32_t)variable->class_count;
        for (size_t i = 0; i < variable->class_count; i++)
            (next++)->real = variable->classes[i];
    }
    if (body_length)
        memcpy(next, fit->parameters, body_length * sizeof *parameters);
    free(fit->parameters);
    fit->parameters = parameters;
    fit->parameter_count = fit->parameter_capacity = header_length + body_length;
    return RK_OK;
}

rk_status rk_submodels_store(rk_context *ctx, const char *name, const rk_learner_fit *fits, size_t count,
                             rk_tensors *tensors) {
    char buffer[NAME_SIZE];
    uint32_t *offsets = nullptr;
    rk_parameter *parameters = nullptr;
    RK_TRY(rk_tensors_add(ctx, tensors, format_tensor_name(buffer, name, "first"), RK_UINT32, 1, count + 1,
                          &offsets));
    for (size_t s = 0; s < count; s++) {
        if (fits[s].parameter_count > UINT32_MAX - offsets[s])
            return rk_fail(ctx, RK_ERROR_INPUT,
                           "the model would exceed 16 GB; fit fewer species at a time with --species");
        offsets[s + 1] = offsets[s] + (uint32_t)fits[s].parameter_count;
    }
    RK_TRY(rk_tensors_add(ctx, tensors, format_tensor_name(buffer, name, "words"), RK_UINT32, 1,
                          offsets[count], &parameters));
    for (size_t s = 0; s < count; s++)
        memcpy(parameters + offsets[s], fits[s].parameters, fits[s].parameter_count * sizeof *parameters);
    return RK_OK;
}

size_t rk_submodels_read_schema(const rk_submodels *submodels, const rk_model *model, size_t species,
                                rk_variable *variables) {
    size_t offset = submodels->offsets[species] + 1, end = submodels->offsets[species + 1];
    for (size_t v = 0; v < model->predictors.count; v++) {
        variables[v] = (rk_variable){.name = model->predictors.items[v]};
        if (!model->is_categorical[v])
            continue;
        if (offset >= end || submodels->parameters[offset].integer == 0)
            return end + 1;
        variables[v].class_count = submodels->parameters[offset].integer;
        variables[v].classes = (const float *)(submodels->parameters + offset + 1);
        offset += 1 + variables[v].class_count;
    }
    return offset;
}

rk_status rk_submodels_open_unchecked(rk_context *ctx, const rk_model *model, const char *name,
                                      const rk_learner *learner, rk_submodels *out) {
    char buffer[NAME_SIZE];
    size_t count = model->species.count;
    out->learner = learner;
    RK_TRY(rk_tensors_get_offsets(ctx, &model->tensors, format_tensor_name(buffer, name, "first"), count,
                                  UINT32_MAX, &out->offsets));
    return rk_tensors_get_values(ctx, &model->tensors, format_tensor_name(buffer, name, "words"), RK_UINT32,
                                 1, out->offsets[count], &out->parameters);
}

rk_status rk_submodels_open(rk_context *ctx, const rk_model *model, const char *name,
                            const rk_learner *learner, rk_submodels *out) {
    char buffer[NAME_SIZE];
    RK_AUTO_FREE rk_variable *variables = nullptr;
    RK_TRY(rk_submodels_open_unchecked(ctx, model, name, learner, out));
    RK_TRY(RK_NEW(variables, model->predictors.count));
    bool is_valid = model->predictors.count > 0;
    for (size_t s = 0; s < model->species.count && is_valid; s++) {
        uint32_t fit_status = out->parameters[out->offsets[s]].integer;
        if (fit_status == RK_SUBMODEL_FAILED)
            continue;
        size_t start = rk_submodels_read_schema(out, model, s, variables), end = out->offsets[s + 1];
        is_valid = fit_status < RK_SUBMODEL_FAILED && start <= end &&
                   learner->is_valid((rk_schema){variables, model->predictors.count}, out->parameters + start,
                                     end - start);
    }
    return is_valid ? RK_OK : rk_fail_invalid_tensor(ctx, format_tensor_name(buffer, name, "words"));
}

static size_t round_up_to_cache_lines(size_t bytes) {
    return rk_divide_up(bytes, CACHE_LINE_SIZE) * CACHE_LINE_SIZE;
}

size_t rk_block_predictors_get_size(const rk_model *model) {
    return round_up_to_cache_lines(sizeof(rk_block_predictors)) +
           round_up_to_cache_lines(model->predictors.count *
                                   (2 * sizeof(float[RK_BLOCK_POINTS]) + sizeof(rk_variable)));
}

rk_status rk_block_predictors_fill(rk_context *ctx, const rk_model *model, rk_block *block) {
    size_t predictor_count = model->predictors.count;
    rk_block_predictors *predictors = block->scratch;
    predictors->values = (void *)((char *)block->scratch + round_up_to_cache_lines(sizeof *predictors));
    predictors->encoded_values = predictors->values + predictor_count * RK_BLOCK_POINTS;
    predictors->variables = (void *)(predictors->encoded_values + predictor_count * RK_BLOCK_POINTS);
    if (!block->values)
        RK_TRY(model->layers->sample(ctx, model->layers, RK_SAMPLE_NEAREST, block->points, block->point_count,
                                     predictors->values, RK_BLOCK_POINTS));
    memset(predictors->is_missing, 0, sizeof predictors->is_missing);
    for (size_t v = 0; v < predictor_count; v++)
        for (size_t i = 0; i < block->point_count; i++) {
            size_t offset = v * RK_BLOCK_POINTS + i;
            float value = block->values ? block->values[i * predictor_count + v] : predictors->values[offset];
            predictors->is_missing[i] |= !isfinite(value);
            predictors->encoded_values[offset] = predictors->values[offset] = isfinite(value) ? value : 0;
        }
    return RK_OK;
}

void rk_submodels_score(const rk_submodels *submodels, const rk_model *model, const rk_block *block,
                        size_t species, float *scores) {
    if (rk_submodels_get_status(submodels, species) == RK_SUBMODEL_FAILED)
        return;
    const rk_block_predictors *predictors = block->scratch;
    size_t start = rk_submodels_read_schema(submodels, model, species, predictors->variables);
    for (size_t v = 0; v < model->predictors.count; v++)
        for (size_t offset = v * RK_BLOCK_POINTS;
             model->is_categorical[v] && offset < (v + 1) * RK_BLOCK_POINTS; offset++)
            predictors->encoded_values[offset] =
                (float)rk_variable_find_class(&predictors->variables[v], predictors->values[offset]);
    submodels->learner->score((rk_schema){predictors->variables, model->predictors.count},
                              submodels->parameters + start, submodels->offsets[species + 1] - start,
                              &(rk_learner_rows){.values = predictors->encoded_values,
                                                 .count = block->point_count,
                                                 .stride = RK_BLOCK_POINTS},
                              scores);
}
