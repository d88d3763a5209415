#include "io/truth/truth_file.h"

#include "base/memory.h"
#include "grid/polyfill.h"
#include "io/records/sites/survey.h"
#include "io/table/table.h"
#include "io/truth/json_truth.h"
#include "io/truth/table_truth.h"
#include "io/vector/range_reader.h"

#include <stdcountof.h>
#include <strings.h>

typedef struct {
    rk_truth truth; /* must be first: the callbacks cast it to this struct */
    rk_range_reader *reader;
} polygon_truth;

static rk_status read_polygons(rk_context *ctx, const rk_truth *self, size_t species, rk_shape *out) {
    return rk_range_reader_read_shape(ctx, ((const polygon_truth *)self)->reader, species, out);
}

static rk_status read_polygon_cells(rk_context *ctx, const rk_truth *self, size_t species,
                                    rk_species_truth *out) {
    RK_AUTO(rk_shape) shape = {};
    out->present.resolution = self->resolution;
    RK_TRY(read_polygons(ctx, self, species, &shape));
    return rk_polyfill_shape(ctx, &shape, &out->present, &out->is_subcell);
}

static void report_polygon_repairs(rk_context *ctx, const rk_truth *self) {
    rk_range_reader_report_repairs(ctx, ((const polygon_truth *)self)->reader);
}

static void destroy_polygon_truth(rk_truth *self) {
    rk_range_reader_free(((polygon_truth *)self)->reader);
}

rk_status rk_polygon_truth_open(rk_context *ctx, const rk_record_options *options, const char *path,
                                const char *layer_name, int resolution, rk_truth **out) {
    polygon_truth *polygons = nullptr;
    RK_TRY(RK_NEW(polygons, 1));
    polygons->truth = (rk_truth){.resolution = resolution,
                                 .read = read_polygon_cells,
                                 .read_shape = read_polygons,
                                 .report_repairs = report_polygon_repairs,
                                 .destroy = destroy_polygon_truth};
    *out = &polygons->truth;
    RK_TRY(rk_range_reader_open_layer(ctx, options, path, layer_name, &polygons->reader));
    polygons->truth.species = rk_range_reader_get_species(polygons->reader);
    return RK_OK;
}

rk_status rk_truth_open(rk_context *ctx, const rk_record_options *options, const char *path, int resolution,
                        rk_truth **out) {
    bool is_table = rk_is_survey_file(path);
    if (!is_table && !rk_is_json_truth(path))
        return rk_polygon_truth_open(ctx, options, path, nullptr, resolution, out);
    rk_listed_truth *listed = nullptr;
    rk_status status = rk_listed_truth_new(ctx, options, resolution, &listed);
    *out = (rk_truth *)listed;
    RK_TRY(status);
    RK_TRY(is_table ? rk_table_truth_read(ctx, options, path, listed)
                    : rk_json_truth_read(ctx, path, listed));
    return rk_listed_truth_finish(ctx, listed, path);
}

void rk_truth_free(rk_truth *truth) {
    if (truth)
        truth->destroy(truth);
    free(truth);
}

rk_status rk_is_partial_truth(rk_context *ctx, const rk_record_options *options, const char *path,
                              bool *out) {
    static const char *const EXPECTED_NAMES[] = {"species", "longitude", "latitude", "present"};
    RK_AUTO_PTR(rk_table) table = nullptr;
    RK_TRY(rk_table_open(ctx, path, options->encoding, &(rk_column_request){"present", false}, 1, &table));
    const rk_string_list *header = rk_table_get_header(table);
    *out = header->count == countof(EXPECTED_NAMES);
    for (size_t i = 0; *out && i < countof(EXPECTED_NAMES); i++)
        *out = strcasecmp(header->items[i], EXPECTED_NAMES[i]) == 0;
    return RK_OK;
}
