/* Publishers' formats, archives and GIS files. */
#include "support/archives.h"
#include "support/cleaning.h"

#include "io/checksum.h"
#include "io/gdal_support.h"
#include "io/records/read_records.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal_utils.h>
#include <math.h>
#include <stdcountof.h>
#include <unistd.h>

#define LYNX_TABLE "species,lon,lat\nLynx lynx,15.5,61.25\n"
#define PUMA_TABLE "latitude\tlongitude\tspecies\n-12.5\t-70.125\tPuma concolor\n"
#define LYNX "Lynx lynx,15.5,61.25\n"
#define PUMA "Puma concolor,-70.125,-12.5\n"

TEST(reads_gbif_simple_download_with_literal_quotes) {
    write_zip(
        "gbif.zip", "0001.csv",
        "gbifID\tspecies\tscientificName\tlocality\toccurrenceStatus\tdecimalLatitude\tdecimalLongitude\t"
        "basisOfRecord\n"
        "1\tPuma concolor\tFelis concolor L.\t\"Old mill\tPRESENT\t-12.5\t-70.125\tHUMAN_OBSERVATION\n"
        "2\tLynx lynx\tLynx lynx lynx\tunder 5\"\tPRESENT\t61.25\t15.5\tPRESERVED_SPECIMEN\n"
        "3\t\tLynx Kerr, 1792\t\tPRESENT\t61\t15\tHUMAN_OBSERVATION\n"
        "4\tLynx lynx\tLynx lynx\t\tABSENT\t62\t15\tHUMAN_OBSERVATION\n"
        "5\tLynx lynx\tLynx lynx\t\tPRESENT\t63\t15\tFOSSIL_SPECIMEN\n"
        "6\tLynx lynx\tLynx lynx\t\tPRESENT\t64\t15\tLIVING_SPECIMEN\n");
    assert_string_equal(get_cleaned_rows("gbif.zip"), LYNX PUMA);
    assert_string_equal(get_dropped_rows("gbif.zip"),
                        "gbif.zip/0001.csv,4,not identified to species\ngbif.zip/0001.csv,5,absent\n"
                        "gbif.zip/0001.csv,6,fossil\ngbif.zip/0001.csv,7,captive or cultivated\n");
    assert_contains(get_cleaned_rows("gbif.zip keep=unidentified"), "\"Lynx Kerr, 1792\",15,61\n");
}

#define TERM "http://rs.tdwg.org/dwc/terms/"
#define FIELD(index, term) "<field index='" #index "' term='" TERM #term "'/>"
#define FILES(location) "<files><location>" location "</location></files>"
#define OCCURRENCE_CORE(attributes, body)                                                                    \
    "<?xml version='1.0'?><archive><core rowType='" TERM "Occurrence' " attributes ">" body                  \
    "</core></archive>"

TEST(darwin_core_follows_meta_xml) {
    write_zip("a.zip", "d/verbatim.txt", PUMA_TABLE, "d/o.txt",
              "1,\"61.25\",15.5,,unmapped\n2,62,16,absent,\n", "d/meta.xml",
              OCCURRENCE_CORE("", FILES("o.txt") FIELD(2, decimalLongitude) FIELD(
                                      1, decimalLatitude) "<field index='3' default='present' term='" TERM
                                                          "occurrenceStatus'/>"
                                                          "<field default='Lynx lynx' term='" TERM
                                                          "scientificName'/>"));
    assert_string_equal(get_cleaned_rows("a.zip"), LYNX);

    write_zip("b.zip", "o.txt", "Title\nA|B|C\n\"Iso\xebtes|10|60\n", "meta.xml",
              OCCURRENCE_CORE(
                  "fieldsTerminatedBy='|' fieldsEnclosedBy='' ignoreHeaderLines='2' encoding='ISO-8859-1'",
                  FILES("o.txt") FIELD(0, species) FIELD(1, decimalLongitude) FIELD(2, decimalLatitude)));
    assert_string_equal(get_cleaned_rows("b.zip"), "\"\"\"Iso\u00ebtes\",10,60\n");
}

TEST(occurrences_inherit_coordinates_and_date_from_the_event_core) {
    write_zip("a.zip", "meta.xml",
              "<archive><core rowType='" TERM
              "Event' fieldsTerminatedBy='\\t'>" FILES("e.txt") "<id index='0'/>" FIELD(0, eventID)
                  FIELD(1, parentEventID) FIELD(2, decimalLongitude) FIELD(3, decimalLatitude)
                      FIELD(4, eventDate) "</core><extension rowType='" TERM "Occurrence'>" FILES(
                          "o.txt") "<coreid index='0'/>" FIELD(1, scientificName)
                          FIELD(2, occurrenceStatus) "</extension></archive>",
              "e.txt", "visit\tsite\t\t\t2020-05-01\nsite\t\t15.5\t61.25\t\nperu\t\t-70.125\t-12.5\t1999\n",
              "o.txt",
              "visit,Lynx lynx,present\nvisit,Puma concolor,absent\nperu,Puma concolor,\nlost,Lynx lynx,\n");
    assert_string_equal(get_cleaned_rows("a.zip"), LYNX PUMA);
    assert_string_equal(
        get_dropped_rows("a.zip years=2020"),
        "a.zip/o.txt,2,absent\na.zip/o.txt,3,outside the years\na.zip/o.txt,4,no coordinates\n");
}

TEST(rejects_invalid_meta_xml_and_locations_outside_the_archive) {
    static const char *const META_XML_FILES[] = {OCCURRENCE_CORE("", FILES("../in.csv")),
                                                 OCCURRENCE_CORE("", FILES("/in.csv")),
                                                 OCCURRENCE_CORE("", FILES("file:in.csv"))};
    write_text("in.csv", LYNX_TABLE);
    for (size_t i = 0; i < countof(META_XML_FILES); i++) {
        write_zip("a.zip", "meta.xml", META_XML_FILES[i], "o.txt", LYNX_TABLE);
        assert_fails(run_clean("a.zip"), RK_ERROR_INPUT, "is outside the archive");
    }
    write_zip("a.zip", "meta.xml", OCCURRENCE_CORE("", FILES("in.csv") FIELD(0, species)), "o.txt", "");
    assert_fails(run_clean("a.zip"), RK_ERROR_INPUT, "refers to in.csv, which is not in the archive");
    write_zip("a.zip", "meta.xml", "<archive><core", "o.txt", LYNX_TABLE);
    assert_fails(run_clean("a.zip"), RK_ERROR_INPUT, "a.zip/meta.xml: cannot read it as XML");
}

TEST(inaturalist_export_uses_public_coordinates_and_scientific_names) {
    write_text("in.csv",
               "description,quality_grade,captive_cultivated,private_latitude,private_longitude,latitude,"
               "longitude,public_positional_accuracy,coordinates_obscured,species_guess,scientific_name\n"
               "\"seen\ntwice\",research,false,-12.4,-70.1,-12.5,-70.125,31000,true,Cat,Puma concolor puma\n"
               ",research,false,,,61.25,15.5,10,false,Puma concolor,Lynx lynx\n"
               ",needs_id,false,,,61,15,10,false,,Lynx lynx\n"
               ",casual,true,,,61,15,10,false,,Lynx lynx\n"
               ",research,false,,,61,15,10,false,Lynx lynx,Lynx\n"
               ",research,false,61,15,,,,true,,Lynx lynx\n");
    assert_string_equal(get_cleaned_rows("in.csv max-uncertainty=1000"), LYNX PUMA);
    assert_string_equal(get_dropped_rows("in.csv"),
                        "in.csv,5,not research grade or not approved\n"
                        "in.csv,6,captive or cultivated\n"
                        "in.csv,7,not identified to species\nin.csv,8,no coordinates\n");
    assert_string_equal(get_cleaned_rows("in.csv drop-obscured=true"), LYNX);
}

TEST(inaturalist_open_data_takes_names_from_taxa_csv) {
    static const char OBSERVATIONS[] = "observation_uuid\tlatitude\tlongitude\ttaxon_id\tquality_grade\n"
                                       "a\t61.25\t15.5\t11\tresearch\nb\t-12.5\t-70.125\t22\tresearch\n"
                                       "c\t61\t15\t10\tresearch\nd\t61\t15\t99\tresearch\n";
    static const char TAXA[] =
        "taxon_id\tancestry\trank_level\trank\tname\tactive\n10\t1\t20\tgenus\tLynx\ttrue\n"
        "11\t1/10\t10\tspecies\tLynx lynx\ttrue\n22\t1/21\t5\tsubspecies\tPuma concolor puma\ttrue\n";
    append_gzip("observations.csv.gz", OBSERVATIONS);
    assert_contains(get_cleaned_rows("observations.csv.gz"), "11,15.5,61.25\n");
    assert_contains(get_notes(), "--taxa");
    write_text("names.tsv", TAXA);
    assert_string_equal(get_cleaned_rows("observations.csv.gz taxa=names.tsv"), LYNX PUMA);
    write_zip("all.tar", "x/observations.csv", OBSERVATIONS, "x/taxa.csv", TAXA);
    assert_string_equal(get_cleaned_rows("all.tar"), LYNX PUMA);
    append_gzip("taxa.csv.gz", TAXA);
    assert_string_equal(get_dropped_rows("observations.csv.gz"),
                        "observations.csv.gz,4,not identified to species\n"
                        "observations.csv.gz,5,taxon id not in the taxa file\n");
}

TEST(sinr_table_takes_names_from_json_and_separates_homonyms) {
    write_text("train.csv", "observation_uuid,latitude,longitude,taxon_id,observed_on\n"
                            "a,61.25,15.5,11,2020-01-02\nb,50,10,5,2020-01-02\nc,51,11,6,2020-01-02\n"
                            "d,52,12,7,2020-01-02\n");
    write_text("geo_prior_train_meta.json",
               "[{\"taxon_id\": 11, \"latin_name\": \"Lynx lynx\", \"count\": 1},"
               "{\"taxon_id\": 5, \"latin_name\": \"Morus alba\"}, {\"taxon_id\": 6, \"latin_name\": \"Morus "
               "alba\"},"
               "{\"taxon_id\": 7, \"latin_name\": \"Lynx lynx carpathicus\"}]");
    assert_string_equal(get_cleaned_rows("train.csv"),
                        LYNX "Lynx lynx carpathicus,12,52\nMorus alba (5),10,50\nMorus alba (6),11,51\n");
    write_text("other.json", "[{\"id\": 11}]");
    assert_exit(run("rangekit clean train.csv --taxa other.json"), 1, "item 1 is invalid");
}

TEST(ebird_counts_a_shared_checklist_once) {
    write_zip(
        "ebd.zip", "terms_of_use.txt", "Be \"fair.\n", "ebd_sampling.txt", "LATITUDE\tLONGITUDE\n1\t2\n",
        "ebd.txt",
        "CATEGORY\tSCIENTIFIC NAME\tEXOTIC CODE\tOBSERVATION COUNT\tLATITUDE\tLONGITUDE\tGROUP IDENTIFIER\t"
        "APPROVED\tTRIP COMMENTS\t\n"
        "species\tAnas acuta\t\tX\t50\t-100\tG1\t1\t\"windy\t\n"
        "species\tAnas acuta\t\t2\t50\t-100\tG1\t1\t\t\n"
        "issf\tAnas crecca\tN\t1\t50\t-100\tG1\t1\t\t\n"
        "species\tAnas acuta\t\t1\t50\t-100\tG2\t1\t\t\n"
        "slash\tAythya marila/affinis\t\t1\t50\t-100\t\t1\t\t\n"
        "spuh\tAnatinae sp.\t\t1\t50\t-100\t\t1\t\t\n"
        "hybrid\tAnas platyrhynchos x rubripes\t\t1\t50\t-100\t\t1\t\t\n"
        "species\tAix galericulata\tX\t1\t50\t-100\t\t1\t\t\n"
        "species\tAix sponsa\t\t1\t50\t-100\t\t0\t\t\n");
    assert_string_equal(get_cleaned_rows("ebd.zip"),
                        "Anas acuta,-100,50\nAnas acuta,-100,50\nAnas crecca,-100,50\n");
    assert_contains(get_notes(), "9 rows read: 3 used, of 2 species, and 6 dropped");
    assert_contains(get_notes(), "1  escapee");
    assert_contains(get_dropped_rows("ebd.zip"), "ebd.zip/ebd.txt,3,copy of a shared checklist\n");
    get_cleaned_rows("ebd.zip keep=shared,escapee keep=unverified");
    assert_contains(get_notes(), "9 rows read: 6 used");
}

TEST(reads_obis_and_swd_files) {
    assert_string_equal(
        clean_text("\"decimalLongitude\",\"decimalLatitude\",\"scientificName\",\"speciesID\","
                   "\"individualCount\",\"occurrenceStatus\"\n-64,47.5,\"Gadus morhua\",7,NA,NA\n"
                   "-63,47,\"Gadus morhua\",7,0,NA\n-62,47,\"Gadus morhua\",7,0,\"present\"\n",
                   ""),
        "Gadus morhua,-64,47.5\nGadus morhua,-62,47\n");
    write_text("swd.csv", "species,x,y,rain\nnsw36,150,-30,-9999\nnsw36,-9999,-9999,5\n");
    assert_string_equal(get_cleaned_rows("swd.csv"), "nsw36,150,-30\n");
    assert_string_equal(get_dropped_rows("swd.csv"), "swd.csv,3,no coordinates\n");
}

TEST(combines_multiple_files_and_archive_members) {
    write_text("lynx.csv", LYNX_TABLE);
    append_gzip("puma.gz", PUMA_TABLE);
    assert_string_equal(get_cleaned_rows("puma.gz lynx.csv"), LYNX PUMA);
    append_gzip("puma.gz", PUMA_TABLE);
    assert_string_equal(get_cleaned_rows("puma.gz"), PUMA PUMA);
    write_zip("both.zip", "lynx.csv", LYNX_TABLE, "__MACOSX/._lynx.csv", LYNX_TABLE, "p\u00fama.tsv",
              PUMA_TABLE);
    assert_string_equal(get_cleaned_rows("both.zip"), LYNX PUMA);
    assert_string_equal(get_cleaned_rows("both.zip sheet=ly*"), LYNX);
}

TEST(standard_input_may_be_text_gzip_or_zip) {
    write_text("a", LYNX_TABLE);
    append_gzip("b", LYNX_TABLE);
    write_zip("c", "lynx.csv", LYNX_TABLE);
    assert_string_equal(run_ok("for f in a b c; do cat $f | rangekit clean - | tail -n 1; done").out,
                        LYNX LYNX LYNX);

    RK_AUTO(rk_records) records = {};
    RK_AUTO(rk_cleaning_summary) summary = {};
    rk_checksum expected;
    assert_non_null(freopen("b", "rb", stdin));
    assert_ok(rk_records_read(ctx, &(rk_record_options){.thinning_km = NAN},
                              (rk_files){(const char *[]){"a", "-"}, 2}, nullptr, &records, &summary));
    assert_ok(rk_checksum_compute_file(ctx, "b", &expected));
    assert_string_equal(summary.pipe_checksums.items[0], "");
    assert_string_equal(summary.pipe_checksums.items[1], expected.hex);
}

TEST(rejects_truncated_or_damaged_archives) {
    append_gzip("a.gz", LYNX_TABLE LYNX LYNX);
    write_zip("a.zip", "a.csv", LYNX_TABLE LYNX LYNX);
    for (size_t is_zip = 0, size = 0; is_zip < 2; is_zip++) {
        char *bytes = read_file(is_zip ? "a.zip" : "a.gz", &size);
        for (size_t length = 4; length < size; length += 3) {
            write_bytes("partial", bytes, length);
            assert_fails(run_clean("partial"), RK_ERROR_INPUT, "truncated");
        }
        bytes[is_zip ? size / 2 - 20 : size - 6] ^= 1;
        write_bytes("damaged", bytes, size);
        assert_fails(run_clean("damaged"), RK_ERROR_INPUT, "damaged");
    }
}

/* Converts a vector file, with ogr2ogr's command-line `options`. */
static void convert_vector_file(const char *source_path, const char *output_path, const char *options) {
    GDALDatasetH source = nullptr;
    assert_ok(rk_gdal_open(ctx, source_path, GDAL_OF_VECTOR, &source));
    char **arguments = CSLTokenizeString(options);
    GDALVectorTranslateOptions *parsed = GDALVectorTranslateOptionsNew(arguments, nullptr);
    GDALDatasetH result = GDALVectorTranslate(output_path, nullptr, 1, &source, parsed, nullptr);
    require(result, "%s", CPLGetLastErrorMsg());
    GDALClose(result);
    GDALClose(source);
    GDALVectorTranslateOptionsFree(parsed);
    CSLDestroy(arguments);
}

TEST(filters_recognize_truncated_shapefile_column_names) {
    static const char *const TABLES[] = {
        "occurrenceID,occurrenceRemarks,occurrenceStatus,coordinatePrecision,coordinateUncertaintyInMeters,"
        "species,WKT\n"
        "id1,,PRESENT,0.01,1,a,POINT (100 1)\nid2,,ABSENT,,,a,POINT (100 2)\nid3,,PRESENT,0.5,300000,a,POINT "
        "(100 3)\n",
        "public_positional_accuracy,coordinates_obscured,taxon_geoprivacy,scientific_name,WKT\n"
        "90000,true,,Aus bus,POINT (100 1)\n90000,false,obscured,Aus bus,POINT (100 2)\n90000,false,,Aus "
        "bus,POINT (100 3)\n"};
    static const char *const EXPECTED_ROWS[] = {"a,100,1\n", "Aus bus,100,1\nAus bus,100,2\n"};
    for (size_t i = 0; i < countof(TABLES); i++) {
        write_text("a.csv", TABLES[i]);
        convert_vector_file("a.csv", i ? "b.shp" : "a.shp", "-a_srs EPSG:4326");
        assert_string_equal(get_cleaned_rows("a.csv"), EXPECTED_ROWS[i]);
        assert_string_equal(get_cleaned_rows(i ? "b.shp" : "a.shp"), EXPECTED_ROWS[i]);
    }
    /* Column names as R's sf package abbreviates them. */
    assert_string_equal(
        clean_text("scntfcN,occrrnS,crdnUIM,bssOfRc,x,y\nAus bus,PRESENT,,,100,1\nAus bus,ABSENT,,,100,2\n"
                   "Aus bus,,300000,,100,3\nAus bus,,,FOSSIL_SPECIMEN,100,4\n",
                   ""),
        "Aus bus,100,1\n");
}

#define FEATURE(name, geometry)                                                                              \
    "{\"type\":\"Feature\",\"properties\":{\"scientificName\":\"" name                                       \
    "\",\"x\":1,\"y\":1},\"geometry\":" geometry "}"
#define POINT(coordinates) "{\"type\":\"Point\",\"coordinates\":[" coordinates "]}"

TEST(gis_points_come_from_their_geometry_in_any_coordinate_system) {
    write_text(
        "a.geojson",
        "{\"type\":\"FeatureCollection\",\"features\":[" FEATURE(
            "Lynx lynx", POINT("15.5,61.25")) "," FEATURE("Puma concolor",
                                                          POINT("-70.125,-12.5")) "," FEATURE("Lynx lynx",
                                                                                              "null") "]}");
    convert_vector_file("a.geojson", "a.gpkg", "");
    convert_vector_file("a.geojson", "a.shp", "");
    convert_vector_file("a.geojson", "a.shp.zip", "");
    assert_string_equal(get_cleaned_rows("a.geojson a.gpkg a.shp a.shp.zip"),
                        LYNX LYNX LYNX LYNX PUMA PUMA PUMA PUMA);
    assert_contains(get_notes(), "4  no coordinates");

    convert_vector_file("a.geojson", "metres.gpkg", "-t_srs EPSG:3857");
    char *end = nullptr;
    assert_near(strtod(get_cleaned_rows("metres.gpkg crs=EPSG:32633") + strlen("Lynx lynx,"), &end), 15.5,
                1e-9);
    assert_near(strtod(end + 1, nullptr), 61.25, 1e-9);

    assert_int_equal(truncate("a.shp", 130), 0);
    assert_fails(run_clean("a.shp"), RK_ERROR_INPUT, "a.shp: cannot read it");
    write_text("line.geojson", FEATURE("a", "{\"type\":\"LineString\",\"coordinates\":[[1,2],[3,4]]}"));
    assert_fails(run_clean("line.geojson"), RK_ERROR_INPUT, "has a LINESTRING geometry");
}

TEST(a_shapefile_needs_its_attributes_and_may_need_an_encoding) {
    write_text("a.geojson", FEATURE("Iso\u00ebtes a", POINT("100,1")));
    convert_vector_file("a.geojson", "a.shp", "-lco ENCODING=ISO-8859-1");
    assert_string_equal(get_cleaned_rows("a.shp encoding=WINDOWS-1252"), "Iso\u00ebtes a,100,1\n");
    run_ok("rm a.cpg");
    assert_fails(run_clean("a.shp"), RK_ERROR_INPUT, "--encoding");
    assert_string_equal(get_cleaned_rows("a.shp encoding=WINDOWS-1252"), "Iso\u00ebtes a,100,1\n");
    run_ok("rm a.dbf");
    assert_fails(run_clean("a.shp"), RK_ERROR_INPUT, "put its .dbf file in the same directory");
}

TEST(a_workbook_may_have_titles_and_several_sheets) {
    write_text("titled.csv",
               "My survey,b,c\n,,\nSpecies,Lon,Lat\nLynx lynx,15.5,61\u00b015'N\nLynx lynx,,\n");
    write_text("notes.csv", "a,b\nc,d\n");
    write_text("puma.tsv", PUMA_TABLE);
    convert_vector_file("notes.csv", "a.xlsx", "");
    convert_vector_file("titled.csv", "a.xlsx", "-update");
    assert_string_equal(get_cleaned_rows("a.xlsx"), LYNX);
    assert_string_equal(get_dropped_rows("a.xlsx"), "a.xlsx/titled,5,no coordinates\n");
    convert_vector_file("puma.tsv", "a.xlsx", "-update");
    assert_fails(run_clean("a.xlsx"), RK_ERROR_INPUT,
                 "several sheets or layers: titled, puma. Select one with --sheet");
    assert_string_equal(get_cleaned_rows("a.xlsx sheet=puma"), PUMA);
    assert_string_equal(get_cleaned_rows("a.xlsx sheet=*"), LYNX PUMA);
}

#define SHEET_TEXT(cell, text) "<c r='" cell "' t='inlineStr'><is><t>" text "</t></is></c>"

static void write_workbook(const char *path, const char *workbook) {
    write_zip(
        path, "[Content_Types].xml",
        "<Types><Override "
        "ContentType='application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml'/></Types>",
        "xl/workbook.xml", workbook, "xl/_rels/workbook.xml.rels",
        "<Relationships><Relationship Id='a' Target='worksheets/sheet1.xml' "
        "Type='http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet'/></"
        "Relationships>",
        "xl/styles.xml", "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='14'/></cellXfs></styleSheet>",
        "xl/worksheets/sheet1.xml",
        "<worksheet><sheetData><row r='1'>" SHEET_TEXT("A1", "sp") SHEET_TEXT("B1", "x") SHEET_TEXT("C1", "y")
            SHEET_TEXT("D1", "date") "</row><row r='2'>" SHEET_TEXT(
                "A2", "a") "<c r='B2'><v>100</v></c><c r='C2'><v>1</v></c><c r='D2' "
                           "s='1'><v>43861</v></c></row></sheetData></worksheet>");
}

#define WORKBOOK(from_1904)                                                                                  \
    "<workbook><workbookPr date1904='" from_1904 "'/><sheets><sheet name='s' r:id='a'/></sheets></workbook>"

/* Serial day 43861 is 31 January 2020 in the 1900 date system, and 1 February 2024 in the 1904 system. */
TEST(supports_the_1904_date_system_in_workbooks) {
    write_workbook("windows.xlsx", WORKBOOK("false"));
    write_workbook("mac.xlsx", WORKBOOK("1"));
    assert_string_equal(get_cleaned_rows("windows.xlsx years=2020 months=jan"), "a,100,1\n");
    assert_string_equal(get_cleaned_rows("mac.xlsx years=2024 months=feb"), "a,100,1\n");
}

TEST(a_workbook_may_be_zipped_but_needs_its_extension) {
    write_workbook("mac.xlsx", WORKBOOK("true"));
    assert_int_equal(CPLCopyFile("/vsizip/a.zip/mac.xlsx", "mac.xlsx"), 0);
    assert_string_equal(get_cleaned_rows("a.zip years=2024"), "a,100,1\n");
    run_ok("mv mac.xlsx mac.csv");
    assert_fails(run_clean("mac.csv"), RK_ERROR_INPUT, "mac.csv is an Excel workbook");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(reads_gbif_simple_download_with_literal_quotes),
        SCRATCH_TEST(darwin_core_follows_meta_xml),
        SCRATCH_TEST(occurrences_inherit_coordinates_and_date_from_the_event_core),
        SCRATCH_TEST(rejects_invalid_meta_xml_and_locations_outside_the_archive),
        SCRATCH_TEST(inaturalist_export_uses_public_coordinates_and_scientific_names),
        SCRATCH_TEST(inaturalist_open_data_takes_names_from_taxa_csv),
        SCRATCH_TEST(sinr_table_takes_names_from_json_and_separates_homonyms),
        SCRATCH_TEST(ebird_counts_a_shared_checklist_once),
        SCRATCH_TEST(reads_obis_and_swd_files),
        SCRATCH_TEST(combines_multiple_files_and_archive_members),
        SCRATCH_TEST(standard_input_may_be_text_gzip_or_zip),
        SCRATCH_TEST(rejects_truncated_or_damaged_archives),
        SCRATCH_TEST(filters_recognize_truncated_shapefile_column_names),
        SCRATCH_TEST(gis_points_come_from_their_geometry_in_any_coordinate_system),
        SCRATCH_TEST(a_shapefile_needs_its_attributes_and_may_need_an_encoding),
        SCRATCH_TEST(a_workbook_may_have_titles_and_several_sheets),
        SCRATCH_TEST(supports_the_1904_date_system_in_workbooks),
        SCRATCH_TEST(a_workbook_may_be_zipped_but_needs_its_extension),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
