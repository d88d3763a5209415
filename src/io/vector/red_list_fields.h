/* The polygon attributes that the IUCN Red List's mapping standard requires. */
#pragma once

#include "options/values.h"

/* The value is `text`, or `number` if that is nullptr. */
typedef struct {
    const char *name, *text;
    int number;
} rk_red_list_attribute;

constexpr int RK_RED_LIST_FIELD_COUNT = 8;

/* Fills `out` for one polygon, borrowing `species` and the options' strings. `is_only_possible` selects the
 * presence code "possibly extant" instead of "extant". */
void rk_get_red_list_attributes(const rk_red_list_options *options, const char *species,
                                bool is_only_possible, rk_red_list_attribute out[RK_RED_LIST_FIELD_COUNT]);
