#include "io/model/lambdas.h"

#include "base/memory.h"
#include "base/number.h"
#include "io/table/field.h"

#include <float.h>
#include <math.h>
#include <stdcountof.h>
#include <string.h>

/* A feature's line has a term, a weight, a minimum and a maximum. */
constexpr size_t FEATURE_FIELD_COUNT = 4;
constexpr size_t MAX_VARIABLE_COUNT = 10000;

static const struct {
    const char *name;
    size_t offset;
} HEADER_FIELDS[] = {
    {"linearPredictorNormalizer", offsetof(rk_maxent_header, linear_predictor_normalizer)},
    {"densityNormalizer", offsetof(rk_maxent_header, density_normalizer)},
    {"numBackgroundPoints", offsetof(rk_maxent_header, background_size)},
    {"entropy", offsetof(rk_maxent_header, entropy)},
};

static double *get_header_field(rk_maxent_header *header, size_t index) {
    return (double *)((char *)header + HEADER_FIELDS[index].offset);
}

/* Returns the trimmed text before the next `delimiter`, or all of it if there is none, and advances
 * *remaining past it. */
static rk_field consume_until(rk_field *remaining, char delimiter) {
    const char *found = memchr(remaining->chars, delimiter, remaining->length);
    size_t length = found ? (size_t)(found - remaining->chars) : remaining->length,
           consumed_length = length + (found != nullptr);
    rk_field token = {remaining->chars, length};
    *remaining = (rk_field){remaining->chars + consumed_length, remaining->length - consumed_length};
    return rk_field_trim(token);
}

static bool contains_char(rk_field text, char character) {
    return memchr(text.chars, character, text.length);
}

static bool equals_string(rk_field text, const char *string) {
    return rk_field_equals(text, rk_field_from_string(string));
}

static bool parse_number(rk_field text, double *out) {
    return rk_number_parse(text.chars, text.length, out);
}

/* The format has no escaping, so a name must not contain the operators of a feature term. */
static bool is_valid_variable_name(rk_field name) {
    for (size_t i = 0; i < name.length; i++)
        if ((unsigned char)name.chars[i] < ' ' || strchr("*^=<'`,", name.chars[i]))
            return false;
    return name.length > 0 && rk_field_trim(name).length == name.length;
}

/* Sets the feature's kind and its threshold or class, and the names of its variables, which are equal unless
 * it is a product. Returns false if `term` is malformed. */
static bool parse_term(rk_field term, rk_maxent_feature *feature, rk_field names[2]) {
    bool is_valid = true;
    names[0] = term;
    if (term.length > 2 && term.chars[0] == '(' && term.chars[term.length - 1] == ')' &&
        (contains_char(term, '=') || contains_char(term, '<'))) {
        rk_field after = {term.chars + 1, term.length - 2};
        feature->kind = contains_char(after, '=') ? RK_MAXENT_INDICATOR : RK_MAXENT_THRESHOLD;
        rk_field before = consume_until(&after, feature->kind == RK_MAXENT_THRESHOLD ? '<' : '=');
        names[0] = feature->kind == RK_MAXENT_THRESHOLD ? after : before;
        is_valid = parse_number(feature->kind == RK_MAXENT_THRESHOLD ? before : after, &feature->low) &&
                   fabs(feature->low) <= FLT_MAX;
    } else if (term.length && (term.chars[0] == '\'' || term.chars[0] == '`')) {
        feature->kind = term.chars[0] == '`' ? RK_MAXENT_REVERSE_HINGE : RK_MAXENT_FORWARD_HINGE;
        names[0] = (rk_field){term.chars + 1, term.length - 1};
    } else if (contains_char(term, '^')) {
        feature->kind = RK_MAXENT_QUADRATIC;
        names[0] = consume_until(&term, '^');
        is_valid = equals_string(term, "2");
    } else if (contains_char(term, '*')) {
        feature->kind = RK_MAXENT_PRODUCT;
        names[0] = consume_until(&term, '*');
    }
    names[1] = feature->kind == RK_MAXENT_PRODUCT ? term : names[0];
    return is_valid && is_valid_variable_name(names[0]) && is_valid_variable_name(names[1]);
}

static rk_status find_or_add_variable(rk_context *ctx, rk_field name, rk_string_list *names, uint32_t *out) {
    for (*out = 0; *out < names->count; ++*out)
        if (equals_string(name, names->items[*out]))
            return RK_OK;
    if (names->count == MAX_VARIABLE_COUNT)
        return rk_fail(ctx, RK_ERROR_INPUT, "it has more than %zu predictors", MAX_VARIABLE_COUNT);
    return rk_string_list_add(ctx, names, name.chars, name.length);
}

static rk_status parse_line(rk_context *ctx, rk_field line, size_t line_number,
                            rk_string_list *variable_names, rk_lambdas_file *out) {
    rk_field term = consume_until(&line, ','), term_names[2];
    double values[FEATURE_FIELD_COUNT - 1];
    size_t value_count = 0;
    bool is_valid = true;
    for (; is_valid && line.length; value_count++)
        is_valid =
            value_count < countof(values) && parse_number(consume_until(&line, ','), &values[value_count]);
    for (size_t i = 0; is_valid && value_count == 1 && i < countof(HEADER_FIELDS); i++)
        if (equals_string(term, HEADER_FIELDS[i].name)) {
            if (!isnan(*get_header_field(&out->header, i)))
                return rk_fail(ctx, RK_ERROR_INPUT, "line %zu repeats %s; a .lambdas file contains one model",
                               line_number, HEADER_FIELDS[i].name);
            *get_header_field(&out->header, i) = values[0];
            return RK_OK;
        }
    if (!is_valid || value_count != countof(values))
        return rk_fail(ctx, RK_ERROR_INPUT, "line %zu is not 'feature, weight, minimum, maximum'",
                       line_number);
    rk_maxent_feature feature = {
        .weight = values[0], .low = values[1], .high = values[2], .kind = RK_MAXENT_LINEAR};
    if (feature.low > feature.high)
        return rk_fail(ctx, RK_ERROR_INPUT, "line %zu has its minimum above its maximum", line_number);
    if (!parse_term(term, &feature, term_names))
        return rk_fail(ctx, RK_ERROR_INPUT,
                       "line %zu names no feature of Maxent's; a predictor's name cannot hold * ^ = < ' or `",
                       line_number);
    RK_TRY(find_or_add_variable(ctx, term_names[0], variable_names, &feature.variable));
    RK_TRY(find_or_add_variable(ctx, term_names[1], variable_names, &feature.second_variable));
    RK_TRY(RK_RESERVE(out->features, out->feature_capacity, (size_t)out->header.feature_count + 1));
    out->features[out->header.feature_count++] = feature;
    return RK_OK;
}

rk_status rk_lambdas_parse(rk_context *ctx, const char *chars, size_t length, rk_string_list *variable_names,
                           rk_lambdas_file *out) {
    rk_field remaining = {chars, length};
    out->header = (rk_maxent_header){.prevalence = 0.5};
    for (size_t i = 0; i < countof(HEADER_FIELDS); i++)
        *get_header_field(&out->header, i) = NAN;
    for (size_t line_number = 1; remaining.length; line_number++) {
        rk_field line = consume_until(&remaining, '\n');
        if (line.length)
            RK_TRY(parse_line(ctx, line, line_number, variable_names, out));
    }
    for (size_t i = 0; i < countof(HEADER_FIELDS); i++)
        if (isnan(*get_header_field(&out->header, i)))
            return rk_fail(ctx, RK_ERROR_INPUT, "it has no line for %s; it may be truncated",
                           HEADER_FIELDS[i].name);
    return out->header.feature_count ? RK_OK : rk_fail(ctx, RK_ERROR_INPUT, "it has no features");
}

rk_status rk_lambdas_parse_curve(rk_context *ctx, const char *chars, size_t length, rk_lambdas_file *out) {
    rk_field remaining = {chars, length};
    uint32_t point_count = 0;
    double previous_raw = 0, percent = 0;
    consume_until(&remaining, '\n');
    while (remaining.length) {
        rk_field line = consume_until(&remaining, '\n');
        double raw = 0;
        if (line.length == 0)
            continue;
        if (!parse_number(consume_until(&line, ','), &raw) ||
            !parse_number(consume_until(&line, ','), &percent) || raw < previous_raw || raw > 1 ||
            percent < 0 || percent > 100.001)
            return RK_OK;
        RK_TRY(RK_RESERVE(out->curve, out->curve_capacity, (size_t)point_count + 1));
        out->curve[point_count++] = (rk_cumulative_point){(float)raw, (float)RK_MIN(percent / 100, 1)};
        previous_raw = raw;
    }
    out->header.curve_length = percent > 99.999 ? point_count : 0;
    return RK_OK;
}

void rk_lambdas_file_free(rk_lambdas_file *lambdas) {
    free(lambdas->features);
    free(lambdas->curve);
}

/* Formats `value` with the fewest digits that round-trip. An integer gets ".0", as maxent.jar writes it. */
static const char *format_double(double value, char text[RK_NUMBER_SIZE]) {
    double parsed = NAN;
    size_t length = 0;
    for (int digits = 15; digits <= 17 && parsed != value; digits++) {
        length = rk_number_format(value, digits, text);
        rk_number_parse(text, length, &parsed);
    }
    if (!strpbrk(text, ".e"))
        memcpy(text + length, ".0", 3);
    return text;
}

static rk_status format_feature(rk_context *ctx, rk_schema schema, rk_maxent_feature feature,
                                rk_string_buffer *text) {
    const char *name = schema.variables[feature.variable].name;
    char numbers[3][RK_NUMBER_SIZE];
    if (feature.kind == RK_MAXENT_INDICATOR)
        RK_TRY(rk_string_buffer_printf(
            ctx, text, "(%s=%s)", name,
            format_double(schema.variables[feature.variable].classes[(size_t)feature.low], numbers[0])));
    else if (feature.kind == RK_MAXENT_THRESHOLD)
        RK_TRY(rk_string_buffer_printf(ctx, text, "(%s<%s)", format_double(feature.low, numbers[0]), name));
    else if (feature.kind == RK_MAXENT_PRODUCT)
        RK_TRY(rk_string_buffer_printf(ctx, text, "%s*%s", name,
                                       schema.variables[feature.second_variable].name));
    else if (feature.kind == RK_MAXENT_LINEAR || feature.kind == RK_MAXENT_QUADRATIC)
        RK_TRY(rk_string_buffer_printf(ctx, text, "%s%s", name,
                                       feature.kind == RK_MAXENT_QUADRATIC ? "^2" : ""));
    else
        RK_TRY(rk_string_buffer_printf(ctx, text, "%c%s",
                                       feature.kind == RK_MAXENT_FORWARD_HINGE ? '\'' : '`', name));
    if (feature.kind == RK_MAXENT_INDICATOR || feature.kind == RK_MAXENT_THRESHOLD)
        feature.low = 0, feature.high = 1;
    return rk_string_buffer_printf(ctx, text, ", %s, %s, %s\n", format_double(feature.weight, numbers[0]),
                                   format_double(feature.low, numbers[1]),
                                   format_double(feature.high, numbers[2]));
}

/* Whether this is the feature that is written for each variable even with weight 0. For a continuous variable
 * it carries the clamping limits. */
static bool is_mandatory_feature(rk_maxent_feature feature) {
    return feature.kind == RK_MAXENT_LINEAR || (feature.kind == RK_MAXENT_INDICATOR && feature.low == 0);
}

rk_status rk_lambdas_format(rk_context *ctx, rk_schema schema, const rk_parameter *parameters,
                            rk_string_buffer *text) {
    rk_maxent_header header = rk_maxent_get_header(parameters);
    for (uint32_t v = 0; v < schema.variable_count; v++) {
        if (!is_valid_variable_name(rk_field_from_string(schema.variables[v].name)))
            return rk_fail(ctx, RK_ERROR_INPUT,
                           "a .lambdas file cannot hold the name '%s'; rename that predictor without "
                           "* ^ = < ' ` or a comma, and fit again",
                           schema.variables[v].name);
        rk_variable_limits limits = rk_maxent_get_limits(parameters)[v];
        rk_maxent_feature placeholder = {.low = limits.min,
                                         .high = limits.max,
                                         .kind = RK_MAXENT_LINEAR,
                                         .variable = v,
                                         .second_variable = v};
        if (schema.variables[v].class_count)
            placeholder.kind = RK_MAXENT_INDICATOR, placeholder.low = 0;
        bool is_written = false;
        for (size_t i = 0; i < header.feature_count; i++) {
            rk_maxent_feature feature = rk_maxent_get_feature(schema, parameters, i);
            if (feature.variable == v && is_mandatory_feature(feature)) {
                RK_TRY(format_feature(ctx, schema, feature, text));
                is_written = true;
            }
        }
        if (!is_written)
            RK_TRY(format_feature(ctx, schema, placeholder, text));
    }
    for (size_t i = 0; i < header.feature_count; i++)
        if (!is_mandatory_feature(rk_maxent_get_feature(schema, parameters, i)))
            RK_TRY(format_feature(ctx, schema, rk_maxent_get_feature(schema, parameters, i), text));
    for (size_t i = 0; i < countof(HEADER_FIELDS); i++) {
        char number[RK_NUMBER_SIZE];
        rk_number_format(*get_header_field(&header, i), 17, number);
        RK_TRY(rk_string_buffer_printf(ctx, text, "%s, %s\n", HEADER_FIELDS[i].name, number));
    }
    return RK_OK;
}

rk_status rk_lambdas_format_curve(rk_context *ctx, rk_schema schema, const rk_parameter *parameters,
                                  rk_string_buffer *text) {
    const rk_cumulative_point *curve = rk_maxent_get_cumulative_curve(schema, parameters);
    RK_TRY(rk_string_buffer_printf(ctx, text, "Raw value,Corresponding cumulative value\n"));
    for (size_t i = 0; i < rk_maxent_get_header(parameters).curve_length; i++) {
        char raw[RK_NUMBER_SIZE], percent[RK_NUMBER_SIZE];
        rk_number_format(curve[i].raw, 9, raw);
        rk_number_format(100.0 * curve[i].fraction, 9, percent);
        RK_TRY(rk_string_buffer_printf(ctx, text, "%s,%s\n", raw, percent));
    }
    return RK_OK;
}
