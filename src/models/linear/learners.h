/* The learners whose log odds are additive in the predictors. See docs/classic-models.md. */
#pragma once

#include "models/per_species/learner.h"

extern const rk_learner rk_logistic_learner, rk_bayes_learner;
