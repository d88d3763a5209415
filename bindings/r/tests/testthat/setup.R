run_rangekit <- function(...) {
  stopifnot(system2(find_program(), shQuote(c(..., "--quiet")), stdout = FALSE) == 0)
}

# Simulated records and their true ranges, with the program's own maps of them in maps/.
example_directory <- tempfile()
get_example_path <- function(name) file.path(example_directory, name)
run_rangekit("simulate", "--species", "3", "--records", "240", "-o", example_directory)
run_rangekit("map", get_example_path("occurrences.csv"), "-o", get_example_path("maps"))
records <- rk_clean(get_example_path("occurrences.csv"), quiet = TRUE)
