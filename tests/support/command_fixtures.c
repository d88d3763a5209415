#include "support/command_fixtures.h"

#include "io/model/model_file.h"
#include "io/table/table.h"
#include "models/scorer.h"

#include <ogr_api.h>

const char *const MODELS[MODEL_COUNT] = {"--model auto", TINY_SINR, "--model hull", "--model buffer"};

void add_records(const char *path, const char *species, const rk_point *points, size_t count) {
    if (!file_exists(path))
        write_text(path, "species,longitude,latitude\n");
    FILE *file = fopen(path, "a");
    require(file, "cannot open %s", path);
    for (size_t i = 0; i < count; i++)
        fprintf(file, "%s,%.7f,%.7f\n", species, remainder(points[i].longitude, 360), points[i].latitude);
    assert_int_equal(fclose(file), 0);
}

void add_random_records(const char *path, const char *species, rk_box box, size_t count) {
    rk_random random = rk_random_stream(count, species, "scatter");
    rk_point *points = allocate_test_memory(count, sizeof *points);
    for (size_t i = 0; i < count; i++) {
        points[i].longitude = rk_random_between(&random, box.west, box.east);
        points[i].latitude = rk_random_between(&random, box.south, box.north);
    }
    add_records(path, species, points, count);
}

void write_three_species(void) {
    add_random_records("records.csv", "Alpha a", (rk_box){20, 0, 24, 4}, 60);
    add_random_records("records.csv", "Beta b", (rk_box){26, -14, 29, -11}, 60);
    add_random_records("records.csv", "Gamma c", (rk_box){-62, -6, -60, -4}, 60);
}

void write_box(const char *path, rk_box box) {
    char text[256];
    snprintf(text, sizeof text,
             "{\"type\":\"Polygon\",\"coordinates\":[[[%g,%g],[%g,%g],[%g,%g],[%g,%g],[%g,%g]]]}", box.west,
             box.south, box.east, box.south, box.east, box.north, box.west, box.north, box.west, box.south);
    write_text(path, text);
}

const char *read_table_text(const char *path, const char *key, const char *column) {
    RK_AUTO_PTR(rk_table) table = nullptr;
    char *text = nullptr;
    assert_ok(rk_table_open(ctx, path, nullptr, &(rk_column_request){column, true}, 1, &table));
    for (bool has_row = true; !text;) {
        assert_ok(rk_table_read_row(ctx, table, &has_row));
        require(has_row, "%s has no row %s", path, key);
        rk_field first_field = rk_table_get_column_field(table, 0), value = rk_table_get_field(table, 0);
        if (first_field.length == strlen(key) && memcmp(first_field.chars, key, first_field.length) == 0)
            text = memcpy(allocate_test_memory(value.length + 1, 1), value.chars, value.length);
    }
    return text;
}

double read_table_number(const char *path, const char *key, const char *column) {
    const char *text = read_table_text(path, key, column);
    return strcmp(text, "NA") == 0 ? NAN : strtod(text, nullptr);
}

static OGRGeometryH read_range(const char *path, const char *species) {
    GDALDatasetH file = open_dataset(path, GDAL_OF_VECTOR);
    OGRLayerH layer = GDALDatasetGetLayerByName(file, "ranges");
    OGRGeometryH range = nullptr;
    layer = layer ? layer : GDALDatasetGetLayer(file, 0);
    for (OGRFeatureH feature = nullptr; !range && (feature = OGR_L_GetNextFeature(layer));
         OGR_F_Destroy(feature))
        if (strcmp(OGR_F_GetFieldAsString(feature, OGR_F_GetFieldIndex(feature, "species")), species) == 0)
            range = OGR_F_StealGeometry(feature);
    GDALClose(file);
    require(range, "%s has no range of %s", path, species);
    return range;
}

bool range_contains(const char *path, const char *species, rk_point point) {
    OGRGeometryH range = read_range(path, species), ogr_point = OGR_G_CreateGeometry(wkbPoint);
    OGR_G_SetPoint_2D(ogr_point, 0, point.longitude, point.latitude);
    bool is_inside = OGR_G_Intersects(range, ogr_point);
    OGR_G_DestroyGeometry(ogr_point);
    OGR_G_DestroyGeometry(range);
    return is_inside;
}

double read_range_area_km2(const char *path, const char *species) {
    OGRGeometryH range = read_range(path, species);
    require(OGR_G_IsValid(range), "the range of %s in %s is invalid", species, path);
    double area = OGR_G_GeodesicArea(range) / 1e6;
    OGR_G_DestroyGeometry(range);
    return area;
}

rk_model load_model(const char *path) {
    rk_model model = {};
    assert_ok(rk_model_load(ctx, path, &model));
    return model;
}

float score_point(const rk_model *model, const char *species, rk_point point) {
    RK_AUTO_PTR(rk_scorer) scorer = nullptr;
    size_t index = 0;
    float score = NAN;
    require(rk_string_list_find(&model->species, species, &index), "the model lacks %s", species);
    assert_ok(rk_scorer_new(ctx, model, &scorer));
    assert_ok(rk_scorer_score_points(ctx, scorer, 0, &point, 1, &index, 1, &score, 1));
    return score;
}
