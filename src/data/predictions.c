#include "data/predictions.h"

#include <stdlib.h>

void rk_predictions_free(rk_predictions *predictions) {
    rk_string_list_free(&predictions->classes);
    rk_string_list_free(&predictions->photo_ids);
    free(predictions->points);
    free(predictions->true_classes);
    free(predictions->offsets);
    free(predictions->candidates);
    *predictions = (rk_predictions){};
}
