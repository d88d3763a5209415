/* The decision tree and random forest learners. See docs/trees.md. */
#pragma once

#include "models/per_species/learner.h"

extern const rk_learner rk_hddt_learner, rk_c45_learner, rk_cart_learner;
extern const rk_learner rk_forest_learner, rk_smote_forest_learner, rk_balanced_forest_learner;
