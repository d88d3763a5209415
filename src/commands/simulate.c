/* The command simulate: writes virtual species, with their records and true ranges. */
#include "commands/command_table.h"
#include "io/results/record_table.h"
#include "io/staging/staging.h"
#include "io/vector/range_writer.h"

enum { OCCURRENCES_FILE, RANGES_FILE, FILE_COUNT };
static const char *const FILE_NAMES[FILE_COUNT] = {"occurrences.csv", "ranges.gpkg"};

/* For this command, --species is a count and not a list of names. */
static const rk_option SPECIES_COUNT_OPTION = {
    .name = "species", .group = RK_GROUP_SPECIES, .type = RK_TYPE_INTEGER, .min = 1, .max = 999999};
constexpr size_t DEFAULT_SPECIES_COUNT = 100;
constexpr size_t DEFAULT_RECORDS_PER_SPECIES = 544;

static rk_status write_batch_ranges(rk_context *ctx, const rk_simulation *simulation,
                                    rk_range_writer *writer) {
    for (size_t i = 0; i < simulation->batch_size; i++) {
        const rk_simulated_species *species = &simulation->batch[i];
        rk_range_feature feature = {.species = species->name,
                                    .threshold = NAN,
                                    .area_km2 = rk_shape_compute_area_km2(&species->range),
                                    .shape = &species->range};
        RK_TRY(rk_range_writer_add(ctx, writer, RK_LAYER_RANGES, &feature));
    }
    return RK_OK;
}

static rk_status write_simulation(rk_context *ctx, rk_simulation *simulation, const rk_staging *staging) {
    RK_AUTO_PTR(rk_csv) csv = nullptr;
    RK_AUTO_PTR(rk_range_writer) writer = nullptr;
    RK_TRY(rk_csv_open(ctx, rk_staging_get_path(staging, OCCURRENCES_FILE), RK_RECORD_TABLE_HEADER, &csv));
    RK_TRY(rk_range_writer_open(ctx, rk_staging_get_path(staging, RANGES_FILE), 1, &writer));
    for (size_t first = 0; first < simulation->species_count; first += RK_SIMULATION_BATCH_SIZE) {
        RK_TRY(rk_report_progress(ctx, "Simulating", (double)first / (double)simulation->species_count));
        RK_TRY(rk_simulation_generate_batch(ctx, simulation, first));
        RK_TRY(rk_record_table_add_simulated(ctx, csv, simulation));
        RK_TRY(write_batch_ranges(ctx, simulation, writer));
    }
    RK_TRY(rk_report_progress(ctx, "Simulating", 1));
    RK_TRY(rk_csv_finish(ctx, csv));
    return rk_range_writer_finish(ctx, writer);
}

rk_status rk_simulate(rk_context *ctx, const rk_settings *settings, const char *output_directory) {
    RK_AUTO_PTR(rk_staging) staging = nullptr;
    RK_AUTO(rk_simulation) simulation = {};
    size_t species_count = DEFAULT_SPECIES_COUNT;
    RK_TRY(rk_command_begin(ctx, RK_COMMAND_SIMULATE, settings, nullptr, (rk_files){}));
    if (settings->command.species)
        RK_TRY(rk_option_parse_number(ctx, &SPECIES_COUNT_OPTION, settings->command.species, &species_count));
    size_t record_count =
        rk_get_count_or_default(settings->command.record_count, species_count * DEFAULT_RECORDS_PER_SPECIES);
    if (record_count < species_count)
        return rk_fail(
            ctx, RK_ERROR_USAGE,
            "--records must be at least --species, as each species gets a record; found %zu for %zu species",
            record_count, species_count);
    RK_TRY(rk_staging_open_directory(ctx, output_directory, FILE_NAMES, FILE_COUNT, settings->run.force,
                                     &staging));

    RK_TRY(rk_simulation_init(ctx, settings->run.seed, species_count, record_count, &simulation));
    RK_TRY(write_simulation(ctx, &simulation, staging));
    RK_TRY(rk_staging_commit(ctx, staging));
    rk_emit_completion(ctx, output_directory, "Simulated %zu records of %zu species", record_count,
                       species_count);
    return RK_OK;
}
