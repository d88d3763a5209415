#include "models/per_species/fit_checkpoints.h"

#include "base/memory.h"

#include <stdio.h>

constexpr int NAME_SIZE = 96;

static const char *format_checkpoint_name(char buffer[NAME_SIZE], const char *name, size_t first) {
    snprintf(buffer, NAME_SIZE, "fits-%s-%zu", name, first);
    return buffer;
}

rk_status rk_learner_fit_serialize(rk_context *ctx, rk_learner_fit *fit, rk_serializer *serializer) {
    RK_TRY(RK_SERIALIZE(serializer, fit->parameter_count));
    RK_TRY(RK_SERIALIZE_ARRAY(serializer, fit->parameters, fit->parameter_count));
    RK_TRY(rk_serialize_interned_string(ctx, serializer, &fit->failure_reason));
    RK_TRY(rk_serialize_interned_string(ctx, serializer, &fit->constant_reason));
    return rk_serialize_interned_string(ctx, serializer, &fit->warning);
}

rk_status rk_save_fit_checkpoint(rk_context *ctx, rk_checkpoints *checkpoints, const char *name,
                                 rk_learner_fit *fits, size_t first, size_t end) {
    RK_AUTO(rk_serializer) serializer = {};
    char buffer[NAME_SIZE];
    for (size_t s = first; s < end; s++)
        RK_TRY(rk_learner_fit_serialize(ctx, &fits[s], &serializer));
    return checkpoints->save(ctx, checkpoints, format_checkpoint_name(buffer, name, first),
                             serializer.buffer.chars, serializer.buffer.length);
}

rk_status rk_load_fit_checkpoints(rk_context *ctx, rk_checkpoints *checkpoints, const char *name,
                                  rk_learner_fit *fits, size_t *loaded_count) {
    char buffer[NAME_SIZE];
    for (*loaded_count = 0;;) {
        RK_AUTO_FREE void *bytes = nullptr;
        size_t size = 0;
        RK_TRY(checkpoints->load(ctx, checkpoints, format_checkpoint_name(buffer, name, *loaded_count),
                                 &bytes, &size));
        if (!bytes)
            break;
        rk_serializer serializer = rk_serializer_from_bytes(bytes, size);
        while (serializer.reader.offset < size)
            RK_TRY(rk_learner_fit_serialize(ctx, &fits[(*loaded_count)++], &serializer));
    }
    if (*loaded_count)
        rk_emit_note(ctx, "Resuming with the saved %s fits of %zu species.", name, *loaded_count);
    return RK_OK;
}
