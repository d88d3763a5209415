/* Table dialects, encodings, malformed tables and species name normalization. */
#include "support/cleaning.h"

#include "io/records/species/species_dictionary.h"
#include "io/table/row_block.h"

#include <stdcountof.h>

#define HEADER "species,longitude,latitude\n"
static const char EXPECTED[] = "Lynx lynx,15.5,61.25\nPuma concolor,-70.125,-12.5\n";

TEST(every_dialect_yields_the_same_records) {
    static const char *const TABLES[] = {
        HEADER "Puma concolor,-70.125,-12.5\nLynx lynx,15.5,61.25",
        "species\tlon\tlat\nPuma concolor\t-70.125\t-12.5\nLynx lynx\t15.5\t61.25\n",
        "species;lon;lat\r\nPuma concolor;-70,125;-12,5\r\nLynx lynx;15,5;6,125E+01\r\n",
        "species|lng|lat\nPuma concolor|-70.125|-12.5\nLynx lynx|15.5|61.25\n",
        "species,x,y\rPuma concolor,-70.125,-12.5\rLynx lynx,15.5,61.25\r",
        "\ufeffspecies,lon,lat\nPuma concolor,-70.125,-12.5\n\ufeffspecies,lon,lat\nLynx lynx,15.5,61.25\n",
        HEADER "\nPuma concolor,-70.125,-12.5\n,,\n   \n\"\",\"\",\"\"\nLynx lynx,15.5,61.25\n,,,,,\n\n",
        "Cats, by species\nExported: 2024\n\n" HEADER "Puma concolor,-70.125,-12.5\nLynx lynx,15.5,61.25\n",
        "sep=;\nspecies;lon;lat\nPuma concolor;-70.125;-12.5\nLynx lynx;15.5;61.25\n",
        " species , lon , lat \n Puma concolor\u00a0, -70.125 , -12.5\n \"Lynx lynx\" ,\t15.5,61.25 \n",
        "LATITUDE (WGS84),Notes,dwc:decimalLongitude,Species Name\n-12.5,,-70.125,Puma concolor\n"
        "61.25,\"two\nlines, \"\"quoted\"\"\",15.5,Lynx lynx\n",
        HEADER "Puma concolor,\"-70,125\",\"-12,5\"\nLynx lynx,15.5,61.25,\n",
        "species,lon,lat,notes,more\nPuma concolor,-70.125,-12.5,\"Big\" cat\nLynx lynx,15.5,61.25,5\" "
        "paw,\n",
        HEADER ",degrees,degrees\nPuma concolor,-70.125,-12.5\nLynx lynx,15.5,61.25\nTotal,-54.625,48.75\n",
        "genus,species,lon,lat\nPuma,concolor,-70.125,-12.5\nLynx,Lynx lynx,15.5,61.25\n",
        "species,scientificName,lon,lat\n,Puma concolor Kerr,-70.125,-12.5\nLynx lynx,,15.5,61.25\n",
        "name,longitude,latitude\nPuma concolor,289.875,-12.5\nLynx lynx,15.5,61.25\n",
        HEADER "Puma concolor,-70.125,-12.5\rLynx lynx,15.5,61.25\r\n# by A. Observer\r",
        HEADER "\"Puma concolor (Linnaeus, 1771)\",-70.125,-12.5\nLynx lynx L.,15.5,61.25\n",
        "species,lat,N/S,lon,E/W\nPuma concolor,12.5,S,70.125,W\nLynx lynx,61.25,N,15.5,E\n",
        "species,lon (negative for west),lat (N/S)\nPuma concolor,-70.125,-12.5\nLynx lynx,15.5,61.25\n",
        "species,lat_d,lat_m,lat_s,NS,lon_d,lon_m,lon_s,EW\nPuma concolor,12,30,0,S,70,7,30,W\n"
        "Lynx lynx,61,15,,N,15,30,NA,E\n",
        "species,lat,lat_min,lon,lon_min\nPuma concolor,-12,30,-70,7.5\nLynx lynx,61.25,15,15.5,30\n",
        "WKT,species\n\"POINT (-70.125 -12.5)\",Puma concolor\nPoint Z(15.5 61.25 300),Lynx lynx\nPOINT "
        "EMPTY,a\n",
        "species,x,y,pr_ab\nPuma concolor,-70.125,-12.5,1\nLynx lynx,15.5,61.25,1\nLynx lynx,16,62,0\n",
        "species,x,y,Uncertainty (km)\nPuma concolor,-70.125,-12.5,2\nLynx lynx,15.5,61.25,900 m\nLynx "
        "lynx,16,62,60\n",
        HEADER "Puma concolor,-70.125,-12.5\nLynx lynx,15.5,61.25\nUnidentified,16,62\n",
        /* From R: write.csv, write.csv after read.csv, write.csv2 and write.table. */
        "\"\",\"species\",\"x\",\"y\"\n\"1\",\"Puma concolor\",-70.125,-12.5\n\"2\",\"Lynx "
        "lynx\",15.5,61.25\n",
        "X,species,x,y\n1,Puma concolor,-70.125,-12.5\n2,Lynx lynx,15.5,61.25\n",
        "\"\";\"species\";\"x\";\"y\"\n\"1\";\"Puma concolor\";-70,125;-12,5\n\"2\";\"Lynx "
        "lynx\";15,5;61,25\n",
        "species\tx\ty\n1\tPuma concolor\t-70.125\t-12.5\n2\tLynx lynx\t15.5\t61.25\n",
        "\"species\" \"note\" \"x\" \"y\"\n\"a\" \"Puma concolor\" \"say \\\"hi\\\"\" -70.125 -12.5\n"
        "\"b\" \"Lynx lynx\" NA 15.5 61.25\n",
        /* Excel's tab-separated text has enclosing quotes, while publishers' downloads have literal ones. */
        "species\tlon\tlat\tnote\nPuma concolor\t-70.125\t-12.5\t\"a\tb\nc\"\n\"Lynx lynx\"\t15.5\t61.25\t\n",
        "note\tspecies\tlon\tlat\n\"a\tb\nc\td\te\"\tPuma concolor\t-70.125\t-12.5\n\tLynx "
        "lynx\t15.5\t61.25\n",
        "note\tspecies\tlon\tlat\n\"big\tPuma concolor\t-70.125\t-12.5\n5\"\tLynx lynx\t15.5\t61.25\n",
    };
    for (size_t i = 0; i < countof(TABLES); i++)
        require(strcmp(clean_text(TABLES[i], ""), EXPECTED) == 0, "%s\nproduced:\n%s", TABLES[i],
                read_file("out.csv", nullptr));
}

TEST(rejects_malformed_tables_with_line_and_cause) {
    static const char *const CASES[][2] = {
        {HEADER "a,1,2\n\"b,3,4\nc,5,6\n", "in.csv:3: a quote opens here and is not closed"},
        {HEADER "\"a,1,2\nb,3,4\n\"c\",5,6\n", "in.csv:2: a quote opens here"},
        {"sp,x,y,note\na,1,2,\"big\nb,3,4,\nc,5,6,7\"\n", "in.csv:2: a quote opens here"},
        {"sp\tx\ty\na\t1\t2\n\"b\t3\t4\n", "in.csv:3: a quote opens the name \"b"},
        {"id,species,x,y\n1,Lynx lynx (L., 1758),15,61\n", "in.csv:2: the row has more fields"},
        {HEADER "a,1,2\nb,3,5,4,5\n", "in.csv:3: the row has more fields than the header's 3"},
        {HEADER "a,1,2\nspecies,latitude,longitude\nb,3,4\n", "in.csv:3: a second header starts here"},
        {"species,lon,lat,lat\na,1,2,3\n", "in.csv:1: columns 3 and 4 are both called 'lat'"},
        {"species,lon,lat,a,b,c\na,1,2,,,\nb,1,2", "in.csv:3: the file ends after 3 of the row's 6"},
        {"species,ost,nord\na,1,2\n", "in.csv:1: there is no 'longitude' column among: species, ost, nord"},
        {"Art,lon,lat\nPuma concolor,1,2\nLynx lynx,3,4\n", "'Art' may contain species names"},
        {HEADER "a,(70.5),2\nb,(71.5),3\n", "in.csv:2: cannot read '(70.5)', '2' as coordinates"},
        {"x,y,Puma,Lynx\n100,1,0,1\n100,2,1,0\n",
         "in.csv:1: no column is called species, and the zeros in 'Puma'"},
        {"site,x,y,Puma\n1,100,1,0\n2,100,2,7\n", "the zeros in 'Puma' may be absences"},
        {"sp,geometry\na,\"LINESTRING (1 2, 3 4)\"\nb,\"MULTIPOINT (1 2, 3 4)\"\n",
         "cannot read 'LINESTRING"},
        {HEADER, "in.csv: there is a header but no row"},
        {"", "in.csv is empty"},
    };
    for (size_t i = 0; i < countof(CASES); i++)
        assert_fails(run_clean_text(CASES[i][0], ""), RK_ERROR_INPUT, CASES[i][1]);
}

TEST(options_select_the_columns) {
    assert_string_equal(clean_text("Art,ost,nord,species,lon\nLynx lynx,15.5,61.25,1,1\n",
                                   "species-column=art longitude=ost latitude=nord"),
                        "Lynx lynx,15.5,61.25\n");
    assert_string_equal(
        clean_text("x,y,Puma,Lynx\n100,1,0,1\n100,2,1,0\n", "presence-column=Lynx species-name=Lynx"),
        "Lynx,100,1\n");
}

TEST(non_utf8_input_requires_the_encoding_option) {
    static const char WINDOWS_1252_TABLE[] =
        "species,lon,lat,place\nLynx lynx,15,61,\xc5re\nIso\xebtes lacustris,10,60,\n";
    assert_fails(run_clean_text(WINDOWS_1252_TABLE, ""), RK_ERROR_INPUT,
                 "in.csv:3: the text is not UTF-8; specify the file's encoding");
    assert_string_equal(get_cleaned_rows("in.csv encoding=WINDOWS-1252"),
                        "Iso\u00ebtes lacustris,10,60\nLynx lynx,15,61\n");
    assert_fails(run_clean("in.csv encoding=klingon"), RK_ERROR_USAGE, "unknown encoding 'klingon'");
    assert_string_equal(clean_text("species,lon,lat,place\nLynx lynx,15,61,\xc5re\n", ""),
                        "Lynx lynx,15,61\n");

    static const char UTF16_TABLE[] = "\xff\xfes\0p\0\t\0x\0\t\0y\0\r\0\n\0a\0\t\0001\0\t\0002\0";
    write_bytes("wide.txt", UTF16_TABLE, sizeof UTF16_TABLE - 1);
    assert_fails(run_clean("wide.txt"), RK_ERROR_INPUT, "--encoding UTF-16");
    assert_string_equal(get_cleaned_rows("wide.txt encoding=UTF-16"), "a,1,2\n");
}

TEST(spellings_of_one_name_are_merged_with_a_note) {
    assert_string_equal(
        clean_text(HEADER "Puma concolor,100,1\npuma  concolor ,100,2\nPuma_concolor,100,3\n"
                          "PUMA CONCOLOR,100,4\nIsoe\u0308tes a,100,5\nIso\u00ebtes a,100,6\n",
                   ""),
        "Iso\u00ebtes a,100,5\nIso\u00ebtes a,100,6\nPuma concolor,100,1\nPuma concolor,100,2\n"
        "Puma concolor,100,3\nPuma concolor,100,4\n");
    assert_contains(get_notes(), "merged names");
    assert_contains(get_notes(), "'Puma_concolor' as 'Puma concolor'");
}

TEST(unusual_names_are_escaped_and_round_trip) {
    static const char EXPECTED_ROWS[] =
        "../a/b,100,1\n0042,100,1\n<script>x</script>,100,1\n'=1+1,100,1\n'@a,100,1\n"
        "Bombus sp. 1,100,1\n\"O'Neil's \"\"cat\"\", big\",100,1\nSimulated 0001,100,1\n"
        "nsw36,100,1\nsp_1,100,1\n";
    assert_string_equal(clean_text(HEADER "=1+1,100,1\n../a/b,100,1\n<script>x</script>,100,1\n@a,100,1\n"
                                          "\"O'Neil's \"\"cat\"\", big\",100,1\nnsw36,100,1\nsp_1,100,1\n"
                                          "Simulated 0001,100,1\n0042,100,1\nBombus sp. 1,100,1\n",
                                   ""),
                        EXPECTED_ROWS);
    assert_string_equal(clean_text(read_file("out.csv", nullptr), ""), EXPECTED_ROWS);
}

TEST(strips_authors_and_subspecies_from_scientific_names) {
    assert_string_equal(
        clean_text("scientificName,x,y\n\"Puma concolor (Linnaeus, 1771)\",100,1\n"
                   "Puma concolor couguar,100,2\nPuma (Puma) concolor Kerr,100,3\nPuma,100,4\n"
                   "\"Puma Jardine, 1834\",100,5\nPuma sp.,100,6\nAnas acuta x crecca,100,7\n"
                   "Aythya marila/affinis,100,8\nnsw36,100,9\n",
                   ""),
        "Puma concolor,100,1\nPuma concolor,100,2\nPuma concolor,100,3\nnsw36,100,9\n");
    assert_contains(get_notes(), "5  not identified to species");
}

TEST(resolves_synonym_chains_and_rejects_conflicts) {
    write_text("names.csv", "synonym,accepted\nFelis_concolor,Puma couguar\nPuma couguar,Puma concolor\n");
    assert_string_equal(
        clean_text(HEADER "felis concolor,100,1\nPuma concolor,100,2\n", "synonyms=names.csv"),
        "Puma concolor,100,1\nPuma concolor,100,2\n");
    write_text("names.csv", "synonym,accepted\na,b\nb,a\n");
    assert_fails(run_clean("in.csv synonyms=names.csv"), RK_ERROR_INPUT,
                 "names.csv:3: the synonyms of 'b' form a cycle");
    write_text("names.csv", "synonym,accepted\na,b\na,c\n");
    assert_fails(run_clean("in.csv synonyms=names.csv"), RK_ERROR_INPUT,
                 "names.csv:3: 'a' is already a synonym of 'b'");
}

TEST(a_file_without_a_species_column_is_one_species) {
    write_text("Puma_concolor.csv", ",site,lon,lat\n0,A1,100,1\n1,A2,,\n");
    assert_string_equal(get_cleaned_rows("Puma_concolor.csv"), "Puma concolor,100,1\n");
    assert_contains(get_notes(), "no species column");
    assert_string_equal(get_cleaned_rows("Puma_concolor.csv species-name=cat"), "cat,100,1\n");
}

/* Returns `prefix`, `count` copies of `repeated`, and `suffix`, concatenated. */
static const char *make_long_text(const char *prefix, char repeated, size_t count, const char *suffix) {
    char *text = allocate_test_memory(strlen(prefix) + count + strlen(suffix) + 1, 1),
         *cursor = stpcpy(text, prefix);
    memset(cursor, repeated, count);
    stpcpy(cursor + count, suffix);
    return text;
}

TEST(accepts_large_rows_and_reports_exceeded_limits) {
    assert_string_equal(clean_text(make_long_text("sp,x,y,note\na,100,1,\"", '\n', 1 << 20, "\"\n"), ""),
                        "a,100,1\n");
    assert_fails(run_clean_text(make_long_text(HEADER "a,1,2\n", 'a', RK_MAX_ROW_BYTES + (1 << 20), ""), ""),
                 RK_ERROR_INPUT, "in.csv:3: the row is longer than the limit of 32 MB");
    assert_fails(run_clean_text(make_long_text("sp,x,y", ',', RK_MAX_TABLE_COLUMNS, "z\n"), ""),
                 RK_ERROR_INPUT, "the limit of 250000");
    assert_fails(run_clean_text(make_long_text(HEADER, 'a', RK_MAX_SPECIES_NAME_BYTES + 1, ",1,2\n"), ""),
                 RK_ERROR_INPUT, "limit of 1000 bytes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_dialect_yields_the_same_records),
        SCRATCH_TEST(rejects_malformed_tables_with_line_and_cause),
        SCRATCH_TEST(options_select_the_columns),
        SCRATCH_TEST(non_utf8_input_requires_the_encoding_option),
        SCRATCH_TEST(spellings_of_one_name_are_merged_with_a_note),
        SCRATCH_TEST(unusual_names_are_escaped_and_round_trip),
        SCRATCH_TEST(strips_authors_and_subspecies_from_scientific_names),
        SCRATCH_TEST(resolves_synonym_chains_and_rejects_conflicts),
        SCRATCH_TEST(a_file_without_a_species_column_is_one_species),
        SCRATCH_TEST(accepts_large_rows_and_reports_exceeded_limits),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
