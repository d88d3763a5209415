/* The option registry: a typed identifier and a description for every row of options.def and groups.def.
 *
 *     rk_option_set fold_options = RK_OPTION_SET(RK_GROUP_FOLDS, RK_OPT_RULE);
 *     const char *name = rk_settings_find_given(settings, fold_options);
 */
#pragma once

#include "options/values.h"
#include "rangekit/settings.h"

typedef enum {
#define RK_OPTION(id, ...) id,
#include "options/options.def"
#undef RK_OPTION
    RK_OPTION_COUNT
} rk_option_id;

/* The definition of the public type: the value of every option, and which ones the caller set. */
struct rk_settings {
    bool is_given[RK_OPTION_COUNT]; /* set by the caller, even if to the default */
    rk_run_options run;
    rk_command_options command;
    rk_record_options records;
    rk_layer_options layers;
    rk_score_raster_options score_rasters;
    rk_model_options model;
    rk_network_options network;
    rk_background_options background;
    rk_learner_options learner;
    rk_fold_options folds;
    rk_rule_options rule;
    rk_red_list_options red_list;
    rk_figure_options figure;
    rk_rule_comparison_options rule_comparison;
};

/* Groups are numbered after options, and flags after groups, so that an rk_option_set can list all three. */
typedef enum {
    RK_GROUPS_START = RK_OPTION_COUNT,
#define RK_OPTION_GROUP(id, ...) id,
#include "options/groups.def"
#undef RK_OPTION_GROUP
    RK_GROUPS_END
} rk_option_group_id;

typedef enum {
    RK_REPEATABLE = 1 << 9,         /* each value is appended to a string list */
    RK_AFFECTS_FIT = 1 << 10,       /* part of the fingerprint that a checkpoint must match */
    RK_PER_SPECIES_ONLY = 1 << 11,  /* only per-species models read it */
    RK_FILTERS_RECORDS = 1 << 12,   /* selects among occurrence records */
    RK_REDACTED = 1 << 13,          /* may reveal a site, so shared outputs omit its value */
    RK_FREE_TEXT = 1 << 14,         /* a slash in the value is not a directory separator */
    RK_ACCEPTS_LIST_FILE = 1 << 15, /* a value of the form @FILE names an input file */
    RK_SINGLE_USE = 1 << 16,        /* a file or list, which the program rejects if it is given twice */
    RK_ALLOWS_EMPTY = 1 << 17,      /* the empty string is a valid value */
} rk_option_flag;

/* The comments give the type of the member in options/values.h. */
typedef enum {
    RK_TYPE_FLAG,        /* bool */
    RK_TYPE_INTEGER,     /* size_t */
    RK_TYPE_REAL,        /* double */
    RK_TYPE_LENGTH,      /* double, in the option's unit */
    RK_TYPE_BYTE_SIZE,   /* size_t, from text such as 512M or 2G */
    RK_TYPE_ENUM,        /* size_t: an index into `choices` */
    RK_TYPE_STRING,      /* char *, or a string list if RK_REPEATABLE */
    RK_TYPE_INPUT_PATH,  /* likewise; the option may also accept keywords */
    RK_TYPE_OUTPUT_PATH, /* char * */
} rk_option_type;

typedef enum {
    RK_UNIT_NONE,
    RK_UNIT_MILLIMETERS,
    RK_UNIT_METERS,
    RK_UNIT_KILOMETERS,
    RK_UNIT_SECONDS,
    RK_UNIT_COUNT
} rk_option_unit;

/* The models that have options of their own. Bit i is RK_MODELS_WITH_OPTIONS[i]. */
enum {
    RK_FOR_SINR = 1 << 0,
    RK_FOR_HULL = 1 << 1,
    RK_FOR_BUFFER = 1 << 2,
    RK_FOR_MAXENT = 1 << 3,
    RK_FOR_HDDT = 1 << 4,
    RK_FOR_C45 = 1 << 5,
    RK_FOR_CART = 1 << 6,
    RK_FOR_FOREST = 1 << 7,
    RK_FOR_FOREST_SMOTE = 1 << 8,
    RK_FOR_FOREST_BALANCED = 1 << 9,
    RK_FOR_LOGISTIC = 1 << 10,
    RK_FOR_FORESTS = RK_FOR_FOREST | RK_FOR_FOREST_SMOTE | RK_FOR_FOREST_BALANCED,
    RK_FOR_TREE_MODELS = RK_FOR_HDDT | RK_FOR_C45 | RK_FOR_CART | RK_FOR_FORESTS,
};
extern const char *const RK_MODELS_WITH_OPTIONS[]; /* null-terminated */

/* The threshold rules that have options of their own. Bit i is RK_RULES_WITH_OPTIONS[i]. */
enum {
    RK_FOR_RULE_FIXED = 1 << 0,
    RK_FOR_RULE_LPT_R = 1 << 1,
    RK_FOR_RULE_MEAN = 1 << 2,
    RK_FOR_RULE_RANDOM = 1 << 3,
    RK_FOR_RULE_MAX_SSS = 1 << 4,
    RK_FOR_RULE_EQUAL_SS = 1 << 5,
    RK_FOR_RULE_SUBSAMPLE = 1 << 6,
};
extern const char *const RK_RULES_WITH_OPTIONS[]; /* null-terminated */

typedef struct {
    const char *name; /* as on the command line, without dashes */
    rk_option_group_id group;
    rk_option_type type;
    size_t offset;             /* of the value in rk_settings */
    const char *value_name;    /* the placeholder in help; nullptr for a flag */
    const char *default_value; /* or nullptr */
    double min, max;           /* inclusive limits of a number */
    const char *choices;       /* "a|b|c", for RK_TYPE_ENUM */
    const char *keywords;      /* "a|b|c": values that completion suggests for a string or path */
    rk_option_unit unit;
    unsigned flags;         /* rk_option_flag bits, besides those of the group */
    unsigned models, rules; /* RK_FOR_* bits of those that accept the option; 0 for all */
    const char *help;
} rk_option;

typedef struct {
    const char *topic, *heading;
    size_t offset;  /* in rk_settings, of the options struct that holds the group's values */
    unsigned flags; /* rk_option_flag bits */
} rk_option_group;

/* Indexed by rk_option_id. */
extern const rk_option RK_OPTIONS[RK_OPTION_COUNT];
const rk_option_group *rk_get_option_group(rk_option_group_id id);

/* The union of some options, all options of some groups, and all options that have some flags. */
typedef struct {
    size_t count;
    unsigned members[24];
} rk_option_set;

/* Each argument is an rk_option_id, an rk_option_group_id or an rk_option_flag. */
#define RK_OPTION_SET(...)                                                                                   \
    ((rk_option_set){sizeof(unsigned[]){__VA_ARGS__} / sizeof(unsigned), {__VA_ARGS__}})

/* Returns whether `set` lists the option `id`, its group, or one of its flags. */
bool rk_option_set_contains(const rk_option_set *set, rk_option_id id);
