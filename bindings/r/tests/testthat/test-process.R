test_that("errors are conditions with the program's message, and notes are messages", {
  expect_error(rk_map("nowhere.csv"), "nowhere.csv", class = "rangekit_system_error")
  expect_error(rk_map(records, hodlout = FALSE), "did you mean --holdout", class = "rangekit_usage_error")
  expect_error(rk_clean(records["species"]), "^records.csv", class = "rangekit_input_error")
  expect_message(rk_clean(records), "240 rows read")
  expect_silent(rk_clean(records, quiet = TRUE))
})

test_that("the completion note omits a temporary output path", {
  path <- tempfile()
  expect_match(capture_messages(rk_fit(records, model = "hull")), "^Fitted 3 species\n$", all = FALSE)
  notes <- capture_messages(rk_fit(records, path, model = "hull"))
  expect_match(notes, paste("Fitted 3 species into", path), fixed = TRUE, all = FALSE)
})

test_that("an interrupt stops the child and removes the private files", {
  observed <- new.env()
  interrupt <- function(stage, fraction) {
    if (grepl("Training", stage) && is.null(observed$directory)) {
      observed$directory <- dirname(Sys.glob(file.path(tempdir(), "rangekit-*", "records.csv")))
      observed$mode <- format(file.mode(observed$directory))
      observed$child <- as.integer(readLines(file.path(observed$directory, ".pid")))
      tools::pskill(Sys.getpid(), tools::SIGINT)
    }
  }
  outcome <- tryCatch(
    rk_fit(records, model = "sinr", epochs = 10000, quiet = TRUE, progress = interrupt),
    interrupt = function(condition) "interrupted"
  )
  expect_identical(outcome, "interrupted")
  expect_identical(observed$mode, "700")
  expect_false(dir.exists(observed$directory))
  expect_false(tools::pskill(observed$child, 0))
})

test_that("killing R stops the child and removes the private files", {
  script <- tempfile()
  writeLines(deparse(bquote({
    kill_self <- function(stage, fraction) {
      directory <- Sys.glob(file.path(tempdir(), "rangekit-*"))
      writeLines(c(directory, readLines(file.path(directory, ".pid"))), .(paste0(script, ".observed")))
      tools::pskill(Sys.getpid(), tools::SIGKILL)
    }
    records <- read.csv(.(get_example_path("occurrences.csv")))
    rangekit::rk_fit(records, model = "sinr", epochs = 10000, progress = kill_self)
  })), script)
  environment <- c("R_TESTS=", paste0("TMPDIR=", shQuote(tempdir())))
  system2(file.path(R.home("bin"), "Rscript"), script, stdout = FALSE, stderr = FALSE, env = environment)
  observed <- readLines(paste0(script, ".observed"))
  has_leftovers <- function() dir.exists(observed[1]) || tools::pskill(as.integer(observed[2]), 0)
  deadline <- Sys.time() + 20
  while (has_leftovers() && Sys.time() < deadline) Sys.sleep(0.02)
  expect_false(has_leftovers())
})
