/* The classes of categorical predictors are matched by label, in both rasters and tables. */
#include "support/command_fixtures.h"
#include "support/gis_fixtures.h"

#include <stdcountof.h>

#define FIT "rangekit fit p.csv --model logistic --background b.csv --force -o m.safetensors "
#define PREDICT "rangekit predict m.safetensors --force -o s.csv "

/* Writes DIRECTORY/cover.tif, a row of three pixels. `legend` is the band's metadata as XML. */
static void write_cover_layer(const char *directory, const double codes[3], const char *legend) {
    char path[64], xml[1024];
    run_ok("mkdir %s", directory);
    snprintf(path, sizeof path, "%s/cover.tif", directory);
    write_raster(path, (test_raster){.width = 3, .height = 1, .left = 20, .top = 51, .cells = codes});
    snprintf(path, sizeof path, "%s/cover.tif.aux.xml", directory);
    snprintf(xml, sizeof xml, "<PAMDataset><PAMRasterBand band='1'>%s</PAMRasterBand></PAMDataset>", legend);
    write_text(path, xml);
}

#define CATEGORIES(a, b, c)                                                                                  \
    "<CategoryNames><Category>" a "</Category><Category>" b "</Category><Category>" c                        \
    "</Category></CategoryNames>"
#define FIELD(name, type) "<FieldDefn><Name>" name "</Name><Type>" type "</Type><Usage>0</Usage></FieldDefn>"
#define ROW(code, name) "<Row index='" code "'><F>1" code "</F><F>land</F><F>" name "</F></Row>"

/* In each layer that has labels, the pixels are crop, forest and town from west to east. */
static void write_cover_layers(void) {
    write_cover_layer("now", (double[]){0, 1, 2}, CATEGORIES("crop", "forest", "town"));
    write_cover_layer("recoded", (double[]){2, 0, 1}, CATEGORIES("Forest", "town", "crop"));
    write_cover_layer("table", (double[]){11, 12, 10},
                      "<GDALRasterAttributeTable>" FIELD("code", "0") FIELD("realm", "2") FIELD("class", "2")
                          ROW("0", "town") ROW("1", "crop") ROW("2", "forest") "</GDALRasterAttributeTable>");
    write_cover_layer("unlabeled", (double[]){0, 1, 2}, "");
    write_cover_layer("german", (double[]){0, 1, 2}, CATEGORIES("Acker", "Wald", "Stadt"));
    write_text("t.csv", "site,x,y,cover\nw,20.5,50.5,crop\nm,21.5,50.5,forest\ne,22.5,50.5,town\n");
}

static void assert_scores(const char *options, double west, double middle, double east) {
    run_ok(PREDICT "--points t.csv %s", options);
    assert_near(read_table_number("s.csv", "w", "sp1"), west, 1e-3);
    assert_near(read_table_number("s.csv", "m", "sp1"), middle, 1e-3);
    assert_near(read_table_number("s.csv", "e", "sp1"), east, 1e-3);
}

static void write_training_tables(void) {
    write_text("p.csv", "species,x,y,cover\nsp1,20.5,50.5,crop\nsp1,21.5,50.5,forest\n");
    write_text(
        "b.csv",
        "x,y,cover\n20.2,50.5,crop\n20.4,50.5,crop\n20.6,50.5,crop\n21.2,50.5,forest\n22.5,50.5,town\n");
}

TEST(raster_labels_match_across_other_codes_and_tables) {
    write_cover_layers();
    write_training_tables();
    run_ok(FIT "--layers now");
    const char *const sources[] = {"--layers now", "--layers recoded", "--layers table", "--layers unlabeled",
                                   ""};
    for (size_t i = 0; i < countof(sources); i++)
        assert_scores(sources[i], 0.25, 0.5, 0);
    assert_exit(run(PREDICT "--points t.csv --layers german"), 1, "knows none of the classes");
}

TEST(table_labels_match_labeled_rasters) {
    write_cover_layers();
    write_training_tables();
    run_ok(FIT "--categorical cover");
    assert_scores("--layers recoded", 0.25, 0.5, 0);
    assert_exit(run(PREDICT "--points t.csv --layers unlabeled"), 1, "this layer has only numbers");
    assert_exit(run(PREDICT "--points t.csv --layers german"), 1, "knows none of the classes");
}

TEST(a_model_fitted_without_labels_matches_codes) {
    write_cover_layers();
    write_training_tables();
    write_cover_layer("numbered", (double[]){0, 1, 2}, CATEGORIES("2", "1", "0"));
    run_ok(FIT "--layers unlabeled --categorical cover");
    assert_scores("--layers german", 0.25, 0.5, 0);
    assert_exit(run(PREDICT "--points t.csv --layers numbered"), 1, "may mean either");
}

TEST(a_label_may_start_with_any_character) {
    write_text("p.csv", "species,x,y,cover\nsp1,1,1,0-10\nsp1,2,1,<5%\n");
    write_text("b.csv", "x,y,cover\n1,2,0-10\n2,2,0-10\n3,2,0-10\n4,2,<5%\n5,2,none\n");
    write_text("t.csv", "site,cover\nw,0-10\nm,<5%\ne,None\n");
    run_ok(FIT "--categorical cover");
    assert_scores("", 0.25, 0.5, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(raster_labels_match_across_other_codes_and_tables),
        SCRATCH_TEST(table_labels_match_labeled_rasters),
        SCRATCH_TEST(a_model_fitted_without_labels_matches_codes),
        SCRATCH_TEST(a_label_may_start_with_any_character),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
