/* The Maxent learner, which minimizes the same objective as maxent.jar 3.4.4. See docs/maxent.md. */
#pragma once

#include "models/per_species/learner.h"

extern const rk_learner rk_maxent_learner;
