#include "commands/stages/reporting.h"

#include "commands/command_table.h"
#include "io/file.h"
#include "io/json.h"

rk_status rk_optional_report_open(rk_context *ctx, const rk_settings *settings, const char *table_path,
                                  rk_optional_report *out) {
    const char *report_path = settings->command.report_path;
    out->table_path = table_path;
    if (!report_path)
        return RK_OK;
    if (!rk_has_extension(report_path, ".html"))
        return rk_fail(ctx, RK_ERROR_USAGE, "%s: --report writes a web page; name it .html", report_path);
    RK_TRY(rk_staging_open_file(ctx, report_path, settings->run.force, &out->staging));
    const char *staged_path = rk_staging_get_path(out->staging, 0);
    if (!table_path) {
        RK_TRY(rk_format_string(ctx, &out->temporary_table_path, "%s.csv", staged_path));
        out->table_path = out->temporary_table_path;
    }
    return rk_page_open(ctx, staged_path, &out->page);
}

rk_status rk_optional_report_commit(rk_context *ctx, rk_optional_report *report, const char *table_name,
                                    const char *view_name, const rk_settings *settings, json_t *metadata) {
    RK_AUTO_PTR(json_t) owned_metadata = metadata;
    if (!report->page)
        return RK_OK;
    RK_TRY(rk_page_add_file(ctx, report->page, table_name, report->table_path));
    if (report->temporary_table_path && remove(report->temporary_table_path) != 0)
        return rk_fail_system(ctx, "remove", report->temporary_table_path);
    /* The commands that accept --report, evaluate and prior, record the same options. */
    RK_TRY(rk_report_finish(ctx, report->page, view_name, settings,
                            rk_command_get_recorded_options(RK_COMMAND_EVALUATE), RK_MOVE(owned_metadata)));
    return rk_staging_commit(ctx, report->staging);
}

void rk_optional_report_free(rk_optional_report *report) {
    rk_page_free(report->page);
    rk_staging_free(report->staging);
    free(report->temporary_table_path);
}
