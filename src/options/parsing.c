#include "options/parsing.h"

#include "base/number.h"
#include "rangekit/settings.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

rk_status rk_match_name(rk_context *ctx, const char *category, const char *name,
                        const char *const *candidates, size_t count, size_t *index) {
    constexpr size_t MAX_LISTED_CANDIDATES = 20;
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(name, candidates[i]) == 0) {
            *index = i;
            return RK_OK;
        }
    const char *nearest = rk_nearest_name(name, candidates, count);
    if (nearest)
        return rk_fail(ctx, RK_ERROR_USAGE, "unknown %s '%s'; did you mean '%s'?", category, name, nearest);
    RK_AUTO(rk_string_buffer) expected = {};
    RK_TRY(rk_string_list_summarize(ctx, &(rk_string_list){.items = (char **)candidates, .count = count},
                                    MAX_LISTED_CANDIDATES, &expected));
    return rk_fail(ctx, RK_ERROR_USAGE, "unknown %s '%s'; choose from %s", category, name, expected.chars);
}

/* Sets *index to the position of `text` in `choices`, which has the form "a|b|c". */
static rk_status parse_choice(rk_context *ctx, const char *option_name, const char *choices, const char *text,
                              size_t *index) {
    RK_AUTO(rk_string_list) list = {};
    for (size_t length = 0; *choices; choices += length + (choices[length] == '|')) {
        length = strcspn(choices, "|");
        RK_TRY(rk_string_list_add(ctx, &list, choices, length));
    }
    return rk_match_name(ctx, option_name, text, (const char *const *)list.items, list.count, index);
}

/* If `text` ends in a unit such as G, GB or GiB, sets *length to the length of the number before it, and
 * returns the unit in bytes. Otherwise returns 1. */
static double strip_size_unit(const char *text, size_t *length) {
    static const char PREFIXES[] = "KMGT";
    size_t number_length = strspn(text, "0123456789.");
    const char *unit = text + number_length + strspn(text + number_length, " ");
    const char *prefix = *unit ? strchr(PREFIXES, toupper((unsigned char)*unit)) : nullptr;
    if (!prefix || (unit[1] && strcasecmp(unit + 1, "B") != 0 && strcasecmp(unit + 1, "iB") != 0))
        return 1;
    *length = number_length;
    return pow(1024, (double)(prefix - PREFIXES + 1));
}

rk_status rk_option_parse_number(rk_context *ctx, const rk_option *option, const char *text, void *out) {
    size_t length = strlen(text);
    double unit = option->type == RK_TYPE_BYTE_SIZE ? strip_size_unit(text, &length) : 1, number = 0;
    bool is_integer = option->type == RK_TYPE_INTEGER;
    if (rk_number_parse(text, length, &number) && number * unit >= option->min &&
        number * unit <= option->max && (!is_integer || number == floor(number))) {
        if (option->type == RK_TYPE_REAL || option->type == RK_TYPE_LENGTH)
            *(double *)out = number;
        else
            *(size_t *)out = (size_t)(number * unit);
        return RK_OK;
    }
    if (option->type == RK_TYPE_BYTE_SIZE)
        return rk_fail(ctx, RK_ERROR_USAGE, "--%s takes a size of at least %.0fM, such as 2G, not '%s'",
                       option->name, option->min / (1 << 20), text);
    return rk_fail(ctx, RK_ERROR_USAGE, "--%s takes %s from %.15g to %.15g, not '%s'", option->name,
                   is_integer ? "an integer" : "a number", option->min, option->max, text);
}

/* Returns the offset of the option's value within the struct of its group. */
static size_t get_member_offset(const rk_option *option) {
    return option->offset - rk_get_option_group(option->group)->offset;
}

rk_status rk_option_parse(rk_context *ctx, const rk_option *option, const char *text, void *values) {
    void *member = (char *)values + get_member_offset(option);
    size_t choice = 0;
    if (!*text && !(option->flags & RK_ALLOWS_EMPTY))
        return rk_fail(ctx, RK_ERROR_USAGE, "--%s was given an empty value", option->name);
    switch (option->type) {
    case RK_TYPE_FLAG:
        RK_TRY(parse_choice(ctx, option->name, "false|true", text, &choice));
        *(bool *)member = choice;
        return RK_OK;
    case RK_TYPE_ENUM:
        return parse_choice(ctx, option->name, option->choices, text, member);
    case RK_TYPE_STRING:
    case RK_TYPE_INPUT_PATH:
    case RK_TYPE_OUTPUT_PATH:
        if (option->flags & RK_REPEATABLE)
            return rk_string_list_add(ctx, member, text, strlen(text));
        free(*(char **)member);
        return rk_format_string(ctx, member, "%s", text);
    default:
        return rk_option_parse_number(ctx, option, text, member);
    }
}

/* Does nothing if `text` is nullptr. */
static rk_status append_string(rk_context *ctx, rk_string_list *texts, const char *text) {
    return text ? rk_string_list_add(ctx, texts, text, strlen(text)) : RK_OK;
}

/* Does nothing if `number` is NaN. */
static rk_status append_number(rk_context *ctx, rk_string_list *texts, double number) {
    char text[RK_NUMBER_SIZE];
    rk_number_format(number, 15, text);
    return isnan(number) ? RK_OK : append_string(ctx, texts, text);
}

rk_status rk_option_format(rk_context *ctx, const rk_option *option, const void *values,
                           rk_string_list *texts) {
    const void *member = (const char *)values + get_member_offset(option);
    const char *choice = option->choices;
    switch (option->type) {
    case RK_TYPE_FLAG:
        return append_string(ctx, texts, *(const bool *)member ? "true" : "false");
    case RK_TYPE_ENUM:
        for (size_t i = 0; i < *(const size_t *)member; i++)
            choice += strcspn(choice, "|") + 1;
        return rk_string_list_add(ctx, texts, choice, strcspn(choice, "|"));
    case RK_TYPE_STRING:
    case RK_TYPE_INPUT_PATH:
    case RK_TYPE_OUTPUT_PATH:
        if (!(option->flags & RK_REPEATABLE))
            return append_string(ctx, texts, *(char *const *)member);
        for (size_t i = 0; i < ((const rk_string_list *)member)->count; i++)
            RK_TRY(append_string(ctx, texts, ((const rk_string_list *)member)->items[i]));
        return RK_OK;
    case RK_TYPE_REAL:
    case RK_TYPE_LENGTH:
        return append_number(ctx, texts, *(const double *)member);
    default:
        return *(const size_t *)member == RK_UNSET
                   ? RK_OK
                   : append_number(ctx, texts, (double)*(const size_t *)member);
    }
}

rk_status rk_option_group_init(rk_context *ctx, rk_option_group_id group, void *values) {
    for (const rk_option *option = RK_OPTIONS; option < RK_OPTIONS + RK_OPTION_COUNT; option++) {
        if (option->group != group)
            continue;
        void *member = (char *)values + get_member_offset(option);
        if (option->default_value)
            RK_TRY(rk_option_parse(ctx, option, option->default_value, values));
        else if (option->type == RK_TYPE_INTEGER)
            *(size_t *)member = RK_UNSET;
        else if (option->type == RK_TYPE_REAL || option->type == RK_TYPE_LENGTH)
            *(double *)member = NAN;
    }
    return RK_OK;
}

void rk_option_group_free(rk_option_group_id group, void *values) {
    for (const rk_option *option = RK_OPTIONS; option < RK_OPTIONS + RK_OPTION_COUNT; option++) {
        if (option->group != group)
            continue;
        void *member = (char *)values + get_member_offset(option);
        if (option->flags & RK_REPEATABLE)
            rk_string_list_free(member);
        else if (option->type == RK_TYPE_STRING || option->type == RK_TYPE_INPUT_PATH ||
                 option->type == RK_TYPE_OUTPUT_PATH)
            free(*(char **)member);
    }
}
