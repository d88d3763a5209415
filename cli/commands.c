#include "commands.h"

#include "events.h"

#include <math.h>
#include <stdcountof.h>
#include <stdio.h>
#include <stdlib.h>

static void send_evaluation_events(const rk_evaluation *means) {
    events_send_value("species", (double)means->species);
    events_send_value("species_without_map", (double)means->species_without_map);
    events_send_value("f1", means->f1);
    events_send_value("precision", means->precision);
    events_send_value("recall", means->recall);
    events_send_value("oracle_f1", means->oracle_f1);
    events_send_value("auroc", means->auroc);
    events_send_value("aupr", means->aupr);
    events_send_value("corr", means->corr);
    events_send_value("boyce", means->boyce);
    events_send_value("tss", means->tss);
    events_send_value("kappa", means->kappa);
}

static void print_survey_means(const rk_evaluation *means) {
    static const char *const NAMES[] = {"AUROC", "AUPR", "CORR", "Boyce", "TSS", "kappa", "F1", "omission"};
    double values[] = {means->auroc, means->aupr,  means->corr, means->boyce,
                       means->tss,   means->kappa, means->f1,   1 - means->recall};
    printf("mean");
    for (size_t i = 0; i < countof(values); i++)
        if (!isnan(values[i]))
            printf(" %s %.3f,", NAMES[i], values[i]);
    printf(" over %zu species\n", means->species);
}

static void print_expert_range_means(const rk_evaluation *means) {
    printf("mean F1 %.1f, precision %.1f, recall %.1f, over %zu species\n", 100 * means->f1,
           100 * means->precision, 100 * means->recall, means->species);
    if (means->species_without_map)
        printf("mean F1 %.1f if the %zu species without a map score 0\n",
               100 * means->f1 * (double)means->species /
                   (double)(means->species + means->species_without_map),
               means->species_without_map);
    if (!isnan(means->oracle_f1))
        printf("mean average precision %.1f; oracle F1 %.1f, distance %.1f\n", 100 * means->aupr,
               100 * means->oracle_f1, 100 * (means->f1 - means->oracle_f1));
    fputs(means->breakdown ? means->breakdown : "", stdout);
}

static rk_status run_evaluate(const invocation *call) {
    rk_evaluation means;
    rk_status status =
        rk_evaluate(call->ctx, call->settings, call->operands.paths[0], call->output_path, &means);
    if (status != RK_OK)
        return status;
    send_evaluation_events(&means);
    if (means.is_on_survey)
        print_survey_means(&means);
    else
        print_expert_range_means(&means);
    free(means.breakdown);
    return RK_OK;
}

static rk_status run_prior(const invocation *call) {
    rk_prior_accuracy accuracy;
    rk_status status = rk_prior(call->ctx, call->settings, call->operands.paths[0], call->operands.paths[1],
                                call->output_path, &accuracy);
    if (status == RK_OK && accuracy.photos)
        printf("top-1 accuracy over %zu photos: classifier alone %.2f, with the prior %.2f, with the prior "
               "but no delta %.2f\n",
               accuracy.photos, 100 * accuracy.classifier_alone, 100 * accuracy.with_prior,
               100 * accuracy.without_delta);
    return status;
}

/* Runs compare or info, and prints the text that it returns. */
static rk_status run_text_command(const invocation *call) {
    char *text = nullptr;
    rk_status status = call->command == RK_COMMAND_COMPARE
                           ? rk_compare(call->ctx, call->settings, call->operands, call->output_path, &text)
                           : rk_info(call->ctx, call->settings, call->operands.paths[0], &text);
    if (status == RK_OK)
        fputs(text, stdout);
    free(text);
    return status;
}

static rk_files drop_first_file(rk_files files) {
    return (rk_files){files.paths + 1, files.count - 1};
}

rk_status run_command(const invocation *call) {
    rk_context *ctx = call->ctx;
    const rk_settings *settings = call->settings;
    rk_files operands = call->operands;
    const char *output_path = call->output_path;
    switch (call->command) {
    case RK_COMMAND_MAP:
        return rk_map(ctx, settings, operands, output_path);
    case RK_COMMAND_CLEAN:
        return rk_clean(ctx, settings, operands, output_path);
    case RK_COMMAND_FIT:
        return rk_fit(ctx, settings, operands, output_path);
    case RK_COMMAND_PREDICT:
        return rk_predict(ctx, settings, operands.paths[0], output_path);
    case RK_COMMAND_THRESHOLD:
        return rk_threshold(ctx, settings, operands.paths[0], drop_first_file(operands), output_path);
    case RK_COMMAND_RANGES:
        return rk_ranges(ctx, settings, operands.paths[0], output_path);
    case RK_COMMAND_RICHNESS:
        return rk_richness(ctx, settings, operands.paths[0], output_path);
    case RK_COMMAND_PLOT:
        return rk_plot(ctx, settings, operands.paths[0], drop_first_file(operands), output_path);
    case RK_COMMAND_ASSESS:
        return rk_assess(ctx, settings, operands, output_path);
    case RK_COMMAND_EVALUATE:
        return run_evaluate(call);
    case RK_COMMAND_LAMBDAS:
        return rk_lambdas(ctx, settings, operands.paths[0], output_path);
    case RK_COMMAND_COMPARE:
    case RK_COMMAND_INFO:
        return run_text_command(call);
    case RK_COMMAND_EXPLAIN:
        return rk_explain(ctx, settings, operands, output_path);
    case RK_COMMAND_PROJECT:
        return rk_project(ctx, settings, operands, output_path);
    case RK_COMMAND_PRIOR:
        return run_prior(call);
    case RK_COMMAND_CHECKLIST:
        return rk_checklist(ctx, settings, operands.paths[0], output_path);
    case RK_COMMAND_SIMULATE:
        return rk_simulate(ctx, settings, output_path);
    case RK_COMMAND_COUNT:
        break;
    }
    unreachable();
}
