/* Fuzzes the model file reader, and scores each accepted model. The checksum is ignored, because a malformed
 * file can have a valid one. */
#include "io/model/model_file.h"
#include "base/memory.h"
#include "base/random.h"
#include "io/file.h"
#include "io/model/safetensors.h"
#include "models/scorer.h"

#include <math.h>
#include <stdcountof.h>
#include <string.h>

/* The first point is within the range of the seed models' records. */
static const rk_point POINTS[] = {{11.2, 48.3}, {12.9, 47.1}, {-180, 0}, {180, -90}, {-70.5, 89.9}};
static constexpr size_t POINT_COUNT = countof(POINTS);

/* Mock layers, which have no values in the southern hemisphere. */
static rk_status sample_mock_layers(rk_context *, const rk_predictors *layers, rk_sampling,
                                    const rk_point *points, size_t count, float *values, size_t stride) {
    for (size_t layer = 0; layer < layers->names.count; layer++)
        for (size_t i = 0; i < count; i++)
            values[layer * stride + i] = points[i].latitude < 0 ? NAN : floorf((float)points[i].longitude);
    return RK_OK;
}

static void score_every_species(rk_context *ctx, rk_model *model) {
    rk_predictors layers = {.names = model->predictors,
                            .summaries = model->summaries,
                            .is_categorical = model->is_categorical,
                            .sample = sample_mock_layers};
    RK_AUTO_PTR(rk_scorer) scorer = nullptr;
    float scores[POINT_COUNT];
    model->layers = model->predictors.count ? &layers : nullptr;
    if (rk_scorer_new(ctx, model, &scorer) != RK_OK)
        abort();
    for (size_t species = 0; species < model->species.count; species++) {
        if (rk_scorer_score_points(ctx, scorer, 0, POINTS, POINT_COUNT, &species, 1, scores, POINT_COUNT) !=
            RK_OK)
            abort();
        for (size_t i = 0; i < POINT_COUNT; i++)
            if (scores[i] < 0 || scores[i] > 1)
                abort();
        rk_model_support_intersects_cap(model, species, (rk_cap){rk_vector_from_point(POINTS[0]), 100}, true);
        rk_model_get_map_resolution(model, species, RK_UNSET);
    }
    model->layers = nullptr;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    RK_AUTO_PTR(FILE) file = fmemopen((void *)bytes, size, "rb");
    if (!file)
        return 0;
    RK_AUTO_PTR(rk_context) ctx = rk_context_new();
    RK_AUTO(rk_model) model = {};
    bool is_checksum_valid = false;
    rk_context_begin(ctx, 1, 1 << 28);
    if (rk_model_read(ctx, file, size, &model, &is_checksum_valid) == RK_OK &&
        rk_model_open(ctx, &model) == RK_OK)
        score_every_species(ctx, &model);
    else if (!*rk_context_error(ctx))
        abort();

    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t max_size);

static void reshape_tensor(rk_context *ctx, rk_tensor *tensor, rk_random *random) {
    size_t old_count = tensor->row_count * tensor->column_count;
    size_t *dimension = rk_random_below(random, 2) ? &tensor->row_count : &tensor->column_count;
    *dimension = rk_random_below(random, RK_MIN(*dimension, 64) + 3);
    if (tensor->row_count > 4096 || tensor->column_count > 4096)
        tensor->row_count = tensor->column_count = 0;
    uint32_t *values = rk_allocate(ctx, tensor->row_count * tensor->column_count, RK_TENSOR_ITEM_SIZE);
    if (!values)
        abort();
    for (size_t i = 0; old_count && i < tensor->row_count * tensor->column_count; i++)
        values[i] = ((const uint32_t *)tensor->values)[i % old_count];
    free(tensor->values);
    tensor->values = values;
}

static void mutate_tensor(rk_context *ctx, rk_tensor *tensor, rk_random *random) {
    static const float EXTREMES[] = {0, -1, 1e-44F, 1e-20F, 1e9F, 3e38F, -3e38F};
    size_t count = tensor->row_count * tensor->column_count, choice = rk_random_below(random, 4);
    if (choice == 0 || count == 0)
        reshape_tensor(ctx, tensor, random);
    else if (choice == 1)
        ((float *)tensor->values)[rk_random_below(random, count)] =
            EXTREMES[rk_random_below(random, countof(EXTREMES))];
    else
        LLVMFuzzerMutate(tensor->values, count * RK_TENSOR_ITEM_SIZE, count * RK_TENSOR_ITEM_SIZE);
}

/* Almost any byte-level mutation invalidates the JSON header or its offsets, so half of the mutations instead
 * modify one tensor and serialize the file again. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed) {
    rk_random random = rk_random_stream(seed, "", "mutation");
    RK_AUTO_PTR(FILE) file = rk_random_below(&random, 2) ? fmemopen(bytes, size, "rb") : nullptr;
    RK_AUTO_PTR(rk_context) ctx = rk_context_new();
    rk_safetensors_header header = {};
    RK_AUTO(rk_tensors) tensors = {};
    RK_AUTO_FREE char *serialized = nullptr;
    size_t length = 0;
    if (file && rk_safetensors_read_header(ctx, file, size, &header) == RK_OK && header.metadata &&
        rk_safetensors_read_tensors(ctx, file, &header, &tensors) == RK_OK && tensors.count) {
        mutate_tensor(ctx, &tensors.items[rk_random_below(&random, tensors.count)], &random);
        FILE *copy = open_memstream(&serialized, &length);
        if (!copy || rk_safetensors_write(ctx, copy, header.metadata, &tensors) != RK_OK || fclose(copy) != 0)
            abort();
    }

    if (length && length <= max_size)
        memcpy(bytes, serialized, length);
    else
        length = LLVMFuzzerMutate(bytes, size, max_size);

    json_decref(header.entries);

    return length;
}
