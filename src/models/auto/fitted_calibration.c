#include "models/auto/calibration.h"
const rk_calibration_values rk_fitted_calibration = {0};
