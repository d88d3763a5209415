#include "models/kind.h"

#include "distributed/communicator.h"
#include "kernels/gpu/gpu.h"
#include "models/interface.h"
#include "models/per_species/learner.h"

const char *rk_model_kind_get_name(const rk_model_kind *kind) {
    return kind->name;
}

const char *rk_model_kind_get_default_rule(const rk_model_kind *kind) {
    return kind->default_rule;
}

bool rk_model_kind_accepts_layers(const rk_model_kind *kind) {
    return kind->accepts_layers;
}

bool rk_model_kind_accepts_tables(const rk_model_kind *kind) {
    return kind->is_pointwise;
}

bool rk_model_kind_needs_background(const rk_model_kind *kind) {
    return kind->needs_background;
}

bool rk_model_kind_is_calibrated(const rk_model_kind *kind) {
    return kind->is_calibrated;
}

bool rk_model_kind_fits_species_independently(const rk_model_kind *kind) {
    return kind->fits_species_independently;
}

bool rk_model_kind_needs_heldout_rows(const rk_model_kind *kind) {
    return !kind->learner || kind->learner->memorizes_presences;
}

bool rk_model_kind_uses_learner_options(const rk_model_kind *kind) {
    return kind->learner;
}

bool rk_model_kind_uses_network_options(const rk_model_kind *kind) {
    return kind->uses_network_options;
}

rk_status rk_model_kind_check_device(rk_context *ctx, const rk_network_options *options,
                                     const rk_model_kind *kind) {
    if (!options || options->device != RK_DEVICE_CUDA)
        return RK_OK;
    if (!kind->use_gpu)
        return rk_fail(ctx, RK_ERROR_USAGE, "--device cuda is for --model sinr, and the model here is %s",
                       kind->name);
    if (rk_comm_get_size(ctx) > 1)
        return rk_fail(ctx, RK_ERROR_USAGE,
                       "--device cuda uses one GPU, so it cannot be shared among ranks; run one");
    return rk_gpu.find(ctx, &(rk_gpu_device){});
}
