#include "models/footprints.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "distributed/communicator.h"
#include "models/realms/inference.h"

#include <string.h>

static const char OFFSETS_TENSOR[] = "footprint.first", CELLS_TENSOR[] = "footprint.cells",
                  COUNTS_TENSOR[] = "footprint.counts", REALMS_TENSOR[] = "footprint.realms",
                  RESOLUTION_TENSOR[] = "footprint.resolution";

constexpr double NARROW_RADIUS_KM = 300;
/* Larger footprints are subsampled to measure their radius. */
constexpr size_t MAX_SAMPLED_CELLS = 256;

typedef struct {
    const rk_records *records;
    const size_t *selected_species;
    rk_footprint_options options;
    uint32_t *offsets;      /* until all tasks finish, offsets[s + 1] is the cell count of species s */
    size_t *record_offsets; /* of each species in the next two arrays, which have an item for each record */
    rk_cell *cells;
    uint32_t *record_counts;
} footprint_job;

static void footprint_job_free(footprint_job *job) {
    free(job->record_offsets);
    free(job->cells);
    free(job->record_counts);
}

static size_t get_sample_stride(size_t cell_count) {
    return rk_divide_up(cell_count, MAX_SAMPLED_CELLS);
}

static rk_status build_footprint(rk_context *, void *data, size_t index, size_t) {
    const footprint_job *job = data;
    const rk_point *points =
        job->records->points +
        job->records->offsets[job->selected_species ? job->selected_species[index] : index];
    size_t record_count = job->record_offsets[index + 1] - job->record_offsets[index];
    rk_cell *cells = job->cells + job->record_offsets[index];
    size_t counted = 0;
    for (size_t i = 0; i < record_count; i++)
        if (!job->options.counts_distinct_points || i == 0 || rk_compare_points(points[i - 1], points[i]))
            cells[counted++] = rk_cell_from_point(points[i], job->options.resolution);
    job->offsets[index + 1] =
        (uint32_t)rk_cells_deduplicate(cells, counted, job->record_counts + job->record_offsets[index]);
    return RK_OK;
}

static rk_status serialize_footprint(rk_context *ctx, void *data, size_t index, rk_serializer *serializer) {
    const footprint_job *job = data;
    RK_TRY(RK_SERIALIZE(serializer, job->offsets[index + 1]));
    RK_TRY(rk_serialize_bytes(ctx, serializer, job->cells + job->record_offsets[index],
                              job->offsets[index + 1] * sizeof *job->cells));
    return rk_serialize_bytes(ctx, serializer, job->record_counts + job->record_offsets[index],
                              job->offsets[index + 1] * sizeof *job->record_counts);
}

rk_status rk_footprints_build(rk_context *ctx, const rk_records *records, const size_t *selected_species,
                              size_t species_count, rk_footprint_options options, rk_tensors *tensors) {
    RK_AUTO(footprint_job) job = {
        .records = records, .selected_species = selected_species, .options = options};
    RK_TRY(RK_NEW(job.record_offsets, species_count + 1));
    for (size_t i = 0; i < species_count; i++)
        job.record_offsets[i + 1] =
            job.record_offsets[i] + rk_records_get_count(records, selected_species ? selected_species[i] : i);
    RK_TRY(RK_NEW(job.cells, job.record_offsets[species_count]));
    RK_TRY(RK_NEW(job.record_counts, job.record_offsets[species_count]));
    RK_TRY(rk_tensors_add_copy(ctx, tensors, RESOLUTION_TENSOR, RK_UINT32, 1, 1,
                               &(uint32_t){(uint32_t)options.resolution}));
    RK_TRY(rk_tensors_add(ctx, tensors, OFFSETS_TENSOR, RK_UINT32, 1, species_count + 1, &job.offsets));
    uint32_t *realms = nullptr;
    RK_TRY(rk_tensors_add(ctx, tensors, REALMS_TENSOR, RK_UINT32, 1, species_count, &realms));
    RK_TRY(rk_infer_realms(ctx, records, selected_species, species_count, realms));
    RK_TRY(rk_distributed_for(ctx, "Gridding records", species_count, build_footprint, serialize_footprint,
                              &job, RK_TO_ALL));
    for (size_t i = 0; i < species_count; i++) {
        memmove(job.cells + job.offsets[i], job.cells + job.record_offsets[i],
                job.offsets[i + 1] * sizeof *job.cells);
        memmove(job.record_counts + job.offsets[i], job.record_counts + job.record_offsets[i],
                job.offsets[i + 1] * sizeof *job.record_counts);
        job.offsets[i + 1] += job.offsets[i];
    }
    RK_TRY(
        rk_tensors_add_copy(ctx, tensors, CELLS_TENSOR, RK_UINT32, 1, job.offsets[species_count], job.cells));
    return rk_tensors_add_copy(ctx, tensors, COUNTS_TENSOR, RK_UINT32, 1, job.offsets[species_count],
                               job.record_counts);
}

bool rk_tensors_contain_footprints(const rk_tensors *tensors) {
    return rk_tensors_find(tensors, RESOLUTION_TENSOR);
}

static rk_status validate_footprint(rk_context *ctx, void *data, size_t species, size_t) {
    const rk_footprints *footprints = data;
    if (!rk_realm_is_valid(footprints->realms[species]))
        return rk_fail_invalid_tensor(ctx, REALMS_TENSOR);
    for (size_t i = footprints->offsets[species]; i < footprints->offsets[species + 1]; i++)
        if (!rk_cell_is_valid(footprints->cells[i], footprints->resolution))
            return rk_fail_invalid_tensor(ctx, CELLS_TENSOR);
    return RK_OK;
}

rk_status rk_footprints_open(rk_context *ctx, const rk_tensors *tensors, size_t species_count,
                             rk_footprints *out) {
    const uint32_t *resolution = nullptr;
    RK_TRY(rk_tensors_get_values(ctx, tensors, RESOLUTION_TENSOR, RK_UINT32, 1, 1, &resolution));
    if (*resolution < RK_FOOTPRINT_RESOLUTION || *resolution > RK_MAX_RESOLUTION)
        return rk_fail_invalid_tensor(ctx, RESOLUTION_TENSOR);
    out->resolution = (int)*resolution;
    RK_TRY(rk_tensors_get_offsets(ctx, tensors, OFFSETS_TENSOR, species_count, UINT32_MAX, &out->offsets));
    RK_TRY(rk_tensors_get_values(ctx, tensors, CELLS_TENSOR, RK_UINT32, 1, out->offsets[species_count],
                                 &out->cells));
    RK_TRY(rk_tensors_get_values(ctx, tensors, COUNTS_TENSOR, RK_UINT32, 1, out->offsets[species_count],
                                 &out->record_counts));
    RK_TRY(rk_tensors_get_values(ctx, tensors, REALMS_TENSOR, RK_UINT32, 1, species_count, &out->realms));
    return rk_parallel_for(ctx, nullptr, species_count, validate_footprint, out);
}

rk_footprint rk_footprints_get(const rk_footprints *footprints, size_t species) {
    if (!footprints->offsets)
        return (rk_footprint){.resolution = RK_FOOTPRINT_RESOLUTION, .realm = RK_REALM_ANY};
    size_t first = footprints->offsets[species];
    return (rk_footprint){.cells = footprints->cells + first,
                          .record_counts = footprints->record_counts + first,
                          .cell_count = footprints->offsets[species + 1] - first,
                          .resolution = footprints->resolution,
                          .realm = (rk_realm)footprints->realms[species]};
}

rk_status rk_footprint_compute_positions(rk_context *ctx, rk_footprint footprint, rk_vector **out) {
    RK_TRY(RK_NEW(*out, footprint.cell_count));
    for (size_t i = 0; i < footprint.cell_count; i++)
        (*out)[i] = rk_vector_from_point(rk_cell_get_center(footprint.cells[i], footprint.resolution));
    return RK_OK;
}

bool rk_footprint_is_narrow(rk_footprint footprint) {
    rk_vector positions[MAX_SAMPLED_CELLS];
    size_t count = 0;
    for (size_t i = 0; i < footprint.cell_count; i += get_sample_stride(footprint.cell_count))
        positions[count++] =
            rk_vector_from_point(rk_cell_get_center(footprint.cells[i], footprint.resolution));
    return count && rk_compute_robust_radius_km(positions, count, sizeof *positions) < NARROW_RADIUS_KM;
}
