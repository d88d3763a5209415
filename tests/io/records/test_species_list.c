/* Species list files, with and without a header. */
#include "support/support.h"

#include "io/records/species/species_list.h"

#include <stdcountof.h>

/* Reads a file that contains `text` as a species list. Returns the names, each followed by "|". */
static const char *read_species_list(const char *text, const char *encoding) {
    RK_AUTO(rk_string_list) names = {};
    char *joined = allocate_test_memory(256, 1), *end = joined;
    write_text("list.txt", text);
    assert_ok(rk_species_list_read(ctx, "list.txt", encoding, &names));
    for (size_t i = 0; i < names.count; i++)
        end = stpcpy(stpcpy(end, names.items[i]), "|");

    return joined;
}

TEST(reads_a_list_from_plain_lines_or_a_table) {
    static const char *const LISTS[] = {
        "Puma concolor\nLynx lynx",
        "\ufeffPuma concolor \r\n\r\n\"Lynx lynx\"\r\n",
        "Puma concolor;;\rLynx lynx;;\r;;\r",
        "# cats\nSpecies\nPuma concolor\nLynx lynx\n",
        "family,scientific name,records\nFelidae,Puma concolor,12\nFelidae,NA,1\nFelidae,Lynx lynx,5\n",
        "\"\",\"x\"\n\"1\",\"Puma concolor\"\n\"2\",\"Lynx lynx\"\n",
    };
    for (size_t i = 0; i < countof(LISTS); i++)
        assert_string_equal(read_species_list(LISTS[i], nullptr), "Puma concolor|Lynx lynx|");
}

TEST(a_headerless_line_keeps_its_commas) {
    assert_string_equal(read_species_list("Puma concolor (Linnaeus, 1771)\n", nullptr),
                        "Puma concolor (Linnaeus, 1771)|");
}

TEST(non_utf8_input_requires_an_encoding) {
    RK_AUTO(rk_string_list) names = {};
    assert_string_equal(read_species_list("Iso\xebtes\n", "WINDOWS-1252"), "Iso\u00ebtes|");
    assert_fails(rk_species_list_read(ctx, "list.txt", nullptr, &names), RK_ERROR_INPUT,
                 "list.txt:1: the text is not UTF-8");
    write_bytes("list.txt", "\xff\xfeP\0u\0", 6);
    assert_fails(rk_species_list_read(ctx, "list.txt", nullptr, &names), RK_ERROR_INPUT, "--encoding UTF-16");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(reads_a_list_from_plain_lines_or_a_table),
        SCRATCH_TEST(a_headerless_line_keeps_its_commas),
        SCRATCH_TEST(non_utf8_input_requires_an_encoding),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
