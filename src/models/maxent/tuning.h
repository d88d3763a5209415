/* Selects Maxent's feature classes and regularization multiplier by spatial block cross-validation. */
#pragma once

#include "models/per_species/learner.h"

typedef struct {
    unsigned feature_classes; /* RK_USE_ flags */
    double multiplier;
} rk_maxent_hyperparameters;

/* Evaluates subsets of hyperparameters->feature_classes with multiples of hyperparameters->multiplier. It
 * replaces *hyperparameters only by a combination that is no worse in every fold and better in total. With
 * fewer than 8 presences it does nothing. */
rk_status rk_maxent_tune(rk_context *ctx, const rk_training_set *training_set,
                         rk_maxent_hyperparameters *hyperparameters);
