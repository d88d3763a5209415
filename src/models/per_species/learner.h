/* The interface of a model that is fitted one species at a time. The rest of this directory makes a learner a
 * model: it collects the rows, fits the species in parallel, and stores their parameters. Each call to a
 * learner runs on one thread. */
#pragma once

#include "base/random.h"
#include "base/strings.h"
#include "data/point.h"
#include "kernels/spatial.h"
#include "options/values.h"

/* A predictor, as a learner sees it. */
typedef struct {
    const char *name;
    size_t class_count;   /* 0 for a numeric variable */
    const float *classes; /* the value of each class in the user's data, ascending */
} rk_variable;

typedef struct {
    const rk_variable *variables;
    size_t variable_count;
} rk_schema;

/* A borrowed matrix of `count` rows, stored as values[variable * stride + row]. All values are finite. A
 * class is given as its index in rk_variable.classes; in scoring, one that was not seen in training is
 * `class_count`. The rows of one species need not include every class. */
typedef struct {
    const float *values;
    size_t count, stride;
    const rk_point *points; /* in any units, and used only for spatial folds; nullptr in scoring */
} rk_learner_rows;

static inline const float *rk_learner_rows_get_column(const rk_learner_rows *rows, size_t variable) {
    return rows->values + variable * rows->stride;
}

/* The training data of one species. The negatives are background points or absences. Both sets of rows are
 * nonempty, and their order is independent of the input's. The presences are at distinct points. */
typedef struct {
    rk_schema schema;
    rk_learner_rows presences, negatives;
    const rk_learner_options *options;
    rk_random random; /* keyed by the seed, the species and the learner */
} rk_training_set;

/* One 32-bit element of a fitted model. */
typedef union {
    uint32_t integer;
    float real;
} rk_parameter;

/* The result of fitting one species. Zero-initialize it. The parameters are written to the model file, so
 * they must not reveal any training row. The strings are static, or nullptr. */
typedef struct {
    rk_parameter *parameters;
    size_t parameter_count, parameter_capacity;
    const char *failure_reason;  /* why there is no model; the parameters are then ignored */
    const char *constant_reason; /* why the model has the same score everywhere */
    const char *warning;         /* the complete status text of a model that is usable but suspect */
} rk_learner_fit;

static inline void rk_learner_fit_free(rk_learner_fit *fit) {
    free(fit->parameters);
    *fit = (rk_learner_fit){};
}

typedef struct rk_learner {
    const char *name;
    bool memorizes_presences; /* whether its scores reveal the training presences; see snapping.h */

    /* Fills *out, which the caller frees even on failure. An error status stops all species, so it is only
     * for allocation failure and cancellation; other failures set out->failure_reason. */
    rk_status (*fit)(rk_context *ctx, const rk_training_set *training_set, rk_learner_fit *out);
    /* Validates untrusted `parameters`. Returns true only if `score` is memory-safe on them and gives no NaN.
     */
    bool (*is_valid)(rk_schema schema, const rk_parameter *parameters, size_t parameter_count);
    /* Fills scores[row], from 0 to 1, for at most RK_BLOCK_POINTS rows. Every bit of a score depends only on
     * its row. Each column may be read, and `scores` written, up to RK_BLOCK_POINTS elements. */
    void (*score)(rk_schema schema, const rk_parameter *parameters, size_t parameter_count,
                  const rk_learner_rows *rows, float *scores);
} rk_learner;
