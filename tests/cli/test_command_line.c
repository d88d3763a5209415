/* Exit statuses, help and the standard streams of the program. */
#include "support/command_fixtures.h"

#include "rangekit/commands.h"

#include <fcntl.h>
#include <stdcountof.h>
#include <unistd.h>

typedef struct {
    const char *arguments, *message;
} failure_case;

/* Each case exits with `expected_status` and its message, prints no result and leaves no new file. */
static void assert_cases_fail(const failure_case *cases, size_t count, int expected_status) {
    const char *listing_before = run_ok("ls -A").out;
    for (size_t i = 0; i < count; i++) {
        run_result result = run("rangekit %s", cases[i].arguments);
        require(result.status == expected_status, "%s exits with %d: %s", cases[i].arguments, result.status,
                result.err);
        assert_contains(result.err, cases[i].message);
        assert_string_equal(result.out, "");
        assert_string_equal(run_ok("ls -A").out, listing_before);
    }
}

static void write_hull_map(void) {
    write_three_species();
    run_ok("rangekit map records.csv --model hull -o maps && cp maps/model.safetensors model");
}

TEST(usage_errors_exit_2_with_a_suggestion_and_write_nothing) {
    static const failure_case CASES[] = {
        {"", "Usage: rangekit COMMAND"},
        {"mpa", "did you mean 'map'?"},
        {"map records.csv -o out --modle hull", "did you mean --model?"},
        {"map records.csv -o out --model snir", "did you mean 'sinr'?"},
        {"map records.csv -o out --rule lptr", "did you mean 'lpt-r'?"},
        {"map records.csv -o out --mask lnd", "did you mean 'land'?"},
        {"map records.csv -o out --resolution 9", "from 3 to 8, not '9'"},
        {"map records.csv -o out --threads", "--threads: missing argument"},
        {"map records.csv", "the output path is missing; give it with -o"},
        {"map -o out", "an input file is missing"},
        {"map records.csv -o out --epochs 5", "--epochs is for --model sinr"},
        {"map records.csv -o out --percentile 10", "--percentile is for --rule lpt-r"},
        {"map records.csv -o out --model hull --rule calibrated", "needs calibrated scores"},
        {"fit records.csv -o out --model buffer --alpha 2", "--alpha is for --model hull"},
        {"fit records.csv -o out --model hull --layers x.tif", "uses no layers"},
        {"fit records.csv -o out --model sinr --inputs both", "needs --layers"},
        {"fit records.csv -o out --rule lpt", "fit has no option --rule"},
        {"threshold model records.csv --rule lpt --value 0.2", "--value is for --rule fixed"},
        {"ranges model -o out.gpkg", "give --thresholds"},
        {"ranges model --thresholds maps/species.csv -o out.png", ".tif or .csv"},
        {"predict model", "give either --points"},
        {"predict model --points records.csv -o out.gpkg", "name it .csv"},
        {"evaluate maps/ranges.gpkg", "--truth FILE"},
        {"evaluate maps/ranges.gpkg --truth maps/ranges.gpkg --mask land", "is not a model"},
        {"simulate --species 5 --records 4 -o out", "at least --species"},
        {"info model model", "too many input files"},
    };
    write_hull_map();
    assert_cases_fail(CASES, countof(CASES), 2);
}

TEST(invalid_input_exits_1_with_its_location_and_cause_and_writes_nothing) {
    static const failure_case CASES[] = {
        {"map absent.csv -o out", "cannot read absent.csv"},
        {"map unclosed.csv -o out", "unclosed.csv:3"},
        {"map records.csv -o out --mask absent.gpkg", "absent.gpkg"},
        {"map records.csv -o out --species 'Alfa a'", "did you mean 'Alpha a'?"},
        {"map records.csv -o maps", "add --force"},
        {"fit other.csv -o out --model sinr --loss slds", "at least two"},
        {"threshold records.csv model -o out.csv", "records.csv cannot be used as a model"},
        {"threshold model other.csv --rule lpt -o out.csv", "other.csv has no record of the model's species"},
        {"ranges model --thresholds high.csv -o out.shp", "high.csv:3: threshold 7 is outside 0..1"},
        {"ranges model --thresholds duplicate.csv -o out.csv",
         "duplicate.csv:3: Alpha a already has a threshold on line 2"},
        {"ranges model --thresholds text.csv -o out.gpkg", "text.csv:2"},
        {"predict model --points unclosed.csv -o out.csv", "unclosed.csv:3"},
        {"evaluate maps/ranges.gpkg --truth other.gpkg -o out.csv", "none of the truth's species"},
    };
    write_hull_map();
    ADD_RECORDS("other.csv", "Other o", {20, 1});
    write_polygons("other.gpkg", "ranges", "EPSG:4326", "species",
                   (const char *[]){"POLYGON((0 0,1 0,1 1,0 0))|Other o"}, 1);
    write_text("unclosed.csv", "species,lon,lat\nAlpha a,20,1\n\"Beta b,21,1\nAlpha a,22,1\n");
    write_text("high.csv", "species,threshold\nAlpha a,0.5\nBeta b,7\n");
    write_text("duplicate.csv", "species,threshold\nAlpha a,0.5\nAlpha a,0.6\n");
    write_text("text.csv", "species,threshold\nAlpha a,high\n");
    assert_cases_fail(CASES, countof(CASES), 1);
}

TEST(each_command_has_help_within_100_columns) {
    const char *overview = run_ok("rangekit --help").out;
    for (rk_command_id id = 0; id < RK_COMMAND_COUNT; id++) {
        const char *name = rk_command_describe(id)->name;
        const char *help = run_ok("rangekit %s --help", name).out;
        assert_contains(overview, name);
        assert_contains(help, "Example:\n  rangekit ");
        for (const char *line = help; *line; line += strcspn(line, "\n") + 1)
            assert_true(strcspn(line, "\n") <= 100);
    }
    assert_contains(run_ok("rangekit help simulate").out, "Number of species");
    assert_contains(run_ok("rangekit --version").out, rk_version());
}

TEST(results_go_to_standard_output_and_notes_to_standard_error) {
    write_hull_map();
    run_result result = run_ok("rangekit threshold model - < records.csv");
    assert_contains(result.out, "\nAlpha a,fixed,0.5,");
    assert_string_equal(result.err, "180 rows read: 180 used, of 3 species, and 0 dropped\n");
    result = run_ok("rangekit map records.csv --model hull --quiet --force -o maps");
    assert_string_equal(result.out, "");
    assert_string_equal(result.err, "");
}

TEST(a_terminal_shows_the_remaining_time_until_sigterm) {
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    require(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0, "no pseudo-terminal");
    write_three_species();
    /* The shell inherits the master side of the pseudo-terminal, and waits there for the first progress bar.
     */
    run_result result =
        run_ok("rangekit fit records.csv --model sinr --epochs 1000000 --threads 1 -o model 2>%s & "
               "head -c 100 <&%d; kill $!; wait $!; test $? = 143",
               ptsname(terminal), terminal);
    close(terminal);
    assert_contains(result.out, "Training [");
    assert_contains(result.out, " left");
    assert_false(file_exists("model"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(usage_errors_exit_2_with_a_suggestion_and_write_nothing),
        SCRATCH_TEST(invalid_input_exits_1_with_its_location_and_cause_and_writes_nothing),
        SCRATCH_TEST(each_command_has_help_within_100_columns),
        SCRATCH_TEST(results_go_to_standard_output_and_notes_to_standard_error),
        SCRATCH_TEST(a_terminal_shows_the_remaining_time_until_sigterm),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
