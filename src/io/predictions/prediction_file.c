
#include "io/predictions/prediction_file.h"

#include "io/predictions/prediction_archive.h"
#include "io/predictions/prediction_table.h"

#include <inttypes.h>
#include <stdio.h>

/* Adds the model's taxon ids, and the --taxa and --synonyms files. */
static rk_status load_dictionary(rk_context *ctx, const rk_prediction_source *source,
                                 rk_species_dictionary *dictionary) {
    const rk_record_options *options = source->options;
    dictionary->keeps_unidentified = true;
    for (size_t s = 0; source->taxon_ids && s < source->species->count; s++) {
        char id[16];
        snprintf(id, sizeof id, "%" PRIu32, source->taxon_ids[s]);
        RK_TRY(rk_species_dictionary_add_class(ctx, dictionary, id, source->species->items[s]));
    }
    if (options->taxa_path)
        RK_TRY(rk_species_dictionary_read_taxa(ctx, dictionary, options->taxa_path));
    return rk_species_dictionary_read_synonyms(ctx, dictionary, options);
}

rk_status rk_predictions_read(rk_context *ctx, const rk_prediction_source *source, rk_predictions *out) {
    RK_AUTO(rk_prediction_builder) builder = {.dictionary = RK_SPECIES_DICTIONARY_INITIALIZER,
                                              .predictions = out};
    bool is_archive = rk_has_extension(source->path, ".npz");
    if (source->locations_path && !is_archive)
        return rk_fail(ctx, RK_ERROR_USAGE, "--points gives the locations of an .npz, and %s has its own",
                       source->path);
    RK_TRY(load_dictionary(ctx, source, &builder.dictionary));
    RK_TRY(is_archive ? rk_read_prediction_archive(ctx, source->options, source->path, source->locations_path,
                                                   &builder)
                      : rk_read_prediction_table(ctx, source->options, source->path, &builder));
    if (rk_predictions_get_candidate_count(out) == 0)
        return rk_fail(ctx, RK_ERROR_INPUT, "%s contains no prediction", source->path);
    return rk_prediction_builder_finish(ctx, &builder);
}
