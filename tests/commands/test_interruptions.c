/* Previous results survive when a run that would replace them is interrupted or fills the disk. */
#include "support/support.h"

#include <signal.h>
#include <stdcountof.h>

#define MAP "rangekit map in.csv --model buffer -o out --force"

static void write_previous_results(void) {
    run_ok("(echo species,lon,lat; for i in $(seq 100 169); do echo s$i,11.$i,48.123; echo s$i,,; done) "
           ">in.csv");
    run_ok(MAP " && echo mine >out/notes.txt && cp -r out before");
}

/* Sends the signal to a very long run, after it has saved a checkpoint. */
static run_result interrupt_training(const char *signal_name) {
    return run("rm -rf out/.run.json.partial/progress;"
               "rangekit map in.csv --model sinr --width 8 --epochs 1000000 --checkpoint 0 -o out --force &"
               "while [ ! -e out/.run.json.partial/progress/training ] && kill -0 $!; do sleep 0.01; done;"
               "kill -%s $!; wait $!",
               signal_name);
}

TEST(a_signal_preserves_previous_results_and_the_next_run_cleans_up) {
    static const struct {
        const char *name;
        int number;
    } SIGNALS[] = {{"INT", SIGINT}, {"TERM", SIGTERM}, {"KILL", SIGKILL}};
    write_previous_results();
    for (size_t i = 0; i < countof(SIGNALS); i++) {
        assert_int_equal(interrupt_training(SIGNALS[i].name).status, 128 + SIGNALS[i].number);
        run_ok("diff -r -x .run.json.partial before out");
        assert_int_equal(file_exists("out/.run.json.partial/drafts"), SIGNALS[i].number == SIGKILL);
    }
    run_ok(MAP " && diff -r before out");
}

/* `block_limit` is the maximum file size in blocks of 512 bytes; LLVM's OpenMP needs two to start. Messages
 * go through a pipe, to which the limit does not apply. */
static void assert_fails_on_full_disk(const char *command, size_t block_limit, const char *file_name) {
    run_result result = run("(ulimit -f %zu; %s; echo status $?) 2>&1 | cat", block_limit, command);
    assert_contains(result.out, "status 1\n");
    assert_contains(result.out, "cannot write");
    assert_contains(result.out, file_name);
    run_ok("diff -r before out");
}

TEST(a_full_disk_at_any_map_output_preserves_previous_results) {
    write_previous_results();
    assert_fails_on_full_disk(MAP " --buffer-km 90", 2, "dropped.csv");
    assert_fails_on_full_disk(MAP " --buffer-km 90", 5, "model.safetensors");
    for (size_t block_limit = 8; block_limit < 200; block_limit *= 4)
        assert_fails_on_full_disk(MAP " --buffer-km 90", block_limit, "ranges.gpkg");
}

TEST(other_commands_leave_no_output_on_a_full_disk) {
    write_previous_results();
    assert_fails_on_full_disk("rangekit clean in.csv -o out/new.csv", 2, "new.csv");
    assert_fails_on_full_disk("rangekit fit in.csv --model hull -o out/model.safetensors --force", 2,
                              "model");
    assert_fails_on_full_disk("rangekit predict out/model.safetensors --points in.csv -o out/new.csv", 2,
                              "new.csv");
    assert_fails_on_full_disk("rangekit threshold out/model.safetensors in.csv -o out/new.csv", 2, "new.csv");
    assert_fails_on_full_disk(
        "rangekit ranges out/model.safetensors --thresholds out/species.csv -o out/new.shp", 2, "new.shp");
}

#define RANGES "rangekit ranges out/model.safetensors --thresholds out/species.csv -o "

TEST(force_removes_stale_index_files_and_keeps_user_files) {
    write_previous_results();
    run_ok(
        RANGES
        "gis/r.shp && " RANGES "gis/r.tif && cd gis && "
        "touch r.qix r.sbn r.sbx r.qml r.shp.xml other.qix r.tif.aux.xml r.tif.ovr ../out/ranges.gpkg-wal");
    run_ok(RANGES "gis/r.shp --force && " RANGES "gis/r.tif --force && " MAP " && diff -r before out");
    assert_string_equal(run_ok("cd gis; echo $(LC_ALL=C ls -A)").out,
                        "other.qix r.cpg r.dbf r.prj r.qml r.shp r.shp.xml r.shx r.tif\n");
    assert_exit(run("rm gis/r.shp; " RANGES "gis/r.shp"), 1, "gis/r.shx exists; add --force");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_signal_preserves_previous_results_and_the_next_run_cleans_up),
        SCRATCH_TEST(a_full_disk_at_any_map_output_preserves_previous_results),
        SCRATCH_TEST(other_commands_leave_no_output_on_a_full_disk),
        SCRATCH_TEST(force_removes_stale_index_files_and_keeps_user_files),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
