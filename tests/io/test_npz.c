/* Reading classifier predictions from NumPy .npz archives, which these tests write byte by byte. */
#include "support/support.h"

#include "io/predictions/prediction_file.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdcountof.h>
#include <stdio.h>

/* One array of an archive. `type`, `order` and `shape` are the header's descr, fortran_order and shape. */
typedef struct {
    const char *name, *type, *order, *shape;
    const void *bytes;
    size_t size;
} npy_member;
#define BYTES(literal) .bytes = (literal), .size = sizeof(literal) - 1

/* float16: 0.25 and 0.75, then the smallest subnormal and 1. */
static const npy_member PROBS = {.name = "probs.npy",
                                 .type = "<f2",
                                 .order = "False",
                                 .shape = "2, 2",
                                 BYTES("\x00\x34\x00\x3a\x01\x00\x00\x3c")};
/* Big-endian and column-major, so the rows are 2, 0 and 1, 2. */
static const npy_member INDS = {
    .name = "inds.npy", .type = ">i2", .order = "True", .shape = "2, 2", BYTES("\0\2\0\1\0\0\0\2")};
static const npy_member TAXA = {.name = "model_to_taxa.npy",
                                .type = "<i8",
                                .order = "False",
                                .shape = "3,",
                                .bytes = (int64_t[]){70000, 5, 12},
                                .size = 24};
static const npy_member LABELS = {
    .name = "labels.npy", .type = "|i1", .order = "False", .shape = "2,", BYTES("\x02\xff")};

static void write_npz(const npy_member *arrays, size_t count) {
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_open_filename(zip, "in.npz");
    for (const npy_member *member = arrays; member < arrays + count; member++) {
        char header[128] = "\x93NUMPY\x01";
        header[8] = (char)snprintf(header + 10, sizeof header - 10,
                                   "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", member->type,
                                   member->order, member->shape);
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, member->name);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_write_header(zip, entry);
        archive_write_data(zip, header, 10 + (size_t)header[8]);
        archive_write_data(zip, member->bytes, member->size);
        archive_entry_free(entry);
    }
    archive_write_free(zip);
}
#define WRITE_NPZ(...) write_npz((npy_member[]){__VA_ARGS__}, countof(((npy_member[]){__VA_ARGS__})))

/* Reads in.npz into *out, replacing its contents, for a model whose only species is taxon 70000. */
static rk_status read_npz(rk_predictions *out) {
    rk_string_list species = {(char *[]){"Zeta z"}, 1, 1};
    rk_predictions_free(out);
    return rk_predictions_read(ctx,
                               &(rk_prediction_source){.path = "in.npz",
                                                       .options = &(rk_record_options){},
                                                       .species = &species,
                                                       .taxon_ids = (uint32_t[]){70000}},
                               out);
}

static void assert_candidate(const rk_predictions *predictions, size_t index, const char *name,
                             double probability) {
    assert_string_equal(predictions->classes.items[predictions->candidates[index].class_index], name);
    assert_near(predictions->candidates[index].probability, probability, 0);
}

TEST(arrays_of_any_dtype_and_order_are_joined_to_location_table) {
    RK_AUTO(rk_predictions) predictions = {};
    write_text("geo_prior_model_meta.csv", "latitude,longitude\n1,2\n3,4\n");
    WRITE_NPZ(LABELS, PROBS, INDS, TAXA);
    assert_ok(read_npz(&predictions));
    assert_candidate(&predictions, 0, "12", 0.25);
    assert_candidate(&predictions, 1, "Zeta z", 0.75);
    assert_candidate(&predictions, 2, "5", 0x1p-24);
    assert_candidate(&predictions, 3, "12", 1);
    assert_string_equal(predictions.classes.items[predictions.true_classes[0]], "12");
    assert_int_equal(predictions.true_classes[1], RK_NO_CLASS);
    assert_string_equal(predictions.photo_ids.items[1], "2");
    assert_near(predictions.points[1].longitude, 4, 0);

    WRITE_NPZ(PROBS, INDS,
              {.name = "model_to_taxa.npy",
               .type = "<U2",
               .order = "False",
               .shape = "3,",
               .bytes = (uint32_t[]){'a', 0xe9, 'b', 0, 'c', 0},
               .size = 24});
    assert_ok(read_npz(&predictions));
    assert_candidate(&predictions, 1, "a\u00e9", 0.75);
    assert_candidate(&predictions, 2, "b", 0x1p-24);
}

TEST(pickles_truncated_arrays_invalid_indexes_and_missing_rows_are_rejected) {
    RK_AUTO(rk_predictions) predictions = {};
    WRITE_NPZ(PROBS, INDS, TAXA);
    assert_fails(read_npz(&predictions), RK_ERROR_USAGE, "give their table with --points");
    write_text("geo_prior_model_meta.csv", "latitude,longitude\n1,2\n");
    assert_fails(read_npz(&predictions), RK_ERROR_INPUT, "has 1 rows for the 2 photos");
    write_text("geo_prior_model_meta.csv", "latitude,longitude\n1,2\n3,4\n");
    WRITE_NPZ(
        PROBS, INDS,
        {.name = "model_to_taxa.npy", .type = "|O", .order = "False", .shape = "3,", BYTES("\x80\x04N.")});
    assert_fails(read_npz(&predictions), RK_ERROR_INPUT, "pickled Python objects");
    WRITE_NPZ(PROBS, INDS,
              {.name = "model_to_taxa.npy",
               .type = "<i8",
               .order = "False",
               .shape = "999999999999,",
               .bytes = TAXA.bytes,
               .size = 24});
    assert_fails(read_npz(&predictions), RK_ERROR_INPUT, "in.npz/model_to_taxa.npy is truncated");
    WRITE_NPZ(PROBS, INDS,
              {.name = "model_to_taxa.npy",
               .type = "<i8",
               .order = "False",
               .shape = "2,",
               .bytes = TAXA.bytes,
               .size = 16});
    assert_fails(read_npz(&predictions), RK_ERROR_INPUT, "row 0 of inds.npy contains 2");
    WRITE_NPZ(PROBS, TAXA);
    assert_fails(read_npz(&predictions), RK_ERROR_INPUT, "lacks inds.npy");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(arrays_of_any_dtype_and_order_are_joined_to_location_table),
        SCRATCH_TEST(pickles_truncated_arrays_invalid_indexes_and_missing_rows_are_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
