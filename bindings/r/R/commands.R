# One function for each of the main commands, and rk_run for any command.

# Runs `command`, and returns read_result(result), which is called before temporary files are removed. The
# command writes to `output` or, if that is NULL, to a temporary file called `file_name` if one is given.
run_command <- function(command, inputs, settings, read_result, output = NULL, file_name = NULL) {
  temporary_directory <- create_private_directory()
  on.exit(unlink(temporary_directory, recursive = TRUE))
  watchdog <- start_watchdog(temporary_directory)
  on.exit(stop_watchdog(watchdog), add = TRUE)
  if (is.null(output) && !is.null(file_name)) output <- file.path(temporary_directory, file_name)
  values <- c(inputs, settings, list(output = output))
  values[c("quiet", "progress")] <- NULL
  arguments <- build_arguments(command, values, temporary_directory)
  result <- run_program(arguments, temporary_directory, isTRUE(settings[["quiet"]]), settings[["progress"]])
  read_result(c(result, list(output = output)))
}

read_output_lines <- function(result) {
  readLines(result$out, encoding = "UTF-8")
}

run_table_command <- function(command, inputs, settings, output, ...) {
  if (!is.null(output)) {
    return(invisible(run_command(command, inputs, settings, function(result) output, output)))
  }
  run_command(command, inputs, settings, function(result) read_table(result$out, ...))
}

rk_run <- function(command, ..., as_table = FALSE) {
  run_command(command, list(), list(...), function(result) {
    if (as_table) {
      return(read_table(result$out))
    }
    structure(list(text = read_output_lines(result), notes = result$notes), class = "rk_result")
  })
}

rk_map <- function(records, output = NULL, ...) {
  read_result <- function(result) load_maps(result$output, is_in_memory = is.null(output))
  run_command("map", list(records), list(...), read_result, output, "maps")
}

rk_fit <- function(records, output = NULL, ...) {
  read_result <- function(result) load_model(result$output)
  run_command("fit", list(records), list(...), read_result, output, "fitted.safetensors")
}

rk_clean <- function(records, output = NULL, ...) {
  table <- run_table_command("clean", list(records), list(...), output, other_columns = "character")
  if (!is.null(output)) {
    return(invisible(output))
  }
  table[-1] <- lapply(table[-1], parse_doubles_exactly)
  table
}

rk_assess <- function(records, output = NULL, ...) {
  run_table_command("assess", list(records), list(...), output)
}

rk_threshold <- function(model, records = NULL, ..., output = NULL) {
  run_table_command("threshold", list(model, records), list(...), output)
}

rk_predict <- function(model, points = NULL, ..., output = NULL) {
  settings <- list(...)
  if (is.null(points) && is.null(output)) {
    loadNamespace("terra")
    return(terra::rast(run_table_command("predict", list(model), settings, tempfile(fileext = ".tif"))))
  }
  if (!is.null(output)) {
    return(run_table_command("predict", list(model), c(list(points = points), settings), output))
  }
  if (is_vector_layer(points) && has_point_geometry(points)) {
    points <- convert_points_to_table(points, !is.null(settings[["crs"]]))
  }
  if (is_table(points) && !is_vector_layer(points)) {
    # The program copies the first column to its output, and would skip a row that is entirely blank.
    has_crs <- attr(points, "rangekit_has_crs")
    points <- cbind(`rangekit row` = seq_len(nrow(points)), as_table(points))
    attr(points, "rangekit_has_crs") <- has_crs
  }
  scores <- run_table_command("predict", list(model), c(list(points = points), settings), NULL, "numeric")
  scores[[1]] <- NULL
  scores
}

rk_ranges <- function(model, thresholds = NULL, ..., level = "ranges", output = NULL) {
  settings <- list(...)
  if (!is.null(output) && level != "ranges") {
    signal_error("usage", "level selects the returned layer, whereas output gets every level; omit one")
  }
  if (inherits(model, "rk_maps") && is.null(thresholds)) {
    if (is.null(output) && length(settings) == sum(names(settings) %in% c("quiet", "progress", "threads"))) {
      return(read_maps_file(model, "ranges.gpkg", function(path) read_ranges(path, level)))
    }
    thresholds <- model
  }
  settings <- c(list(thresholds = thresholds), settings)
  if (!is.null(output)) {
    return(run_table_command("ranges", list(model), settings, output))
  }
  read_result <- function(result) read_ranges(result$output, level)
  run_command("ranges", list(model), settings, read_result, file_name = "generated.gpkg")
}

rk_evaluate <- function(x, truth, ..., output = NULL) {
  read_result <- function(result) {
    members <- list(means = result$values, scores = read_table(result$output))
    structure(c(members, list(summary = read_output_lines(result))), class = "rk_evaluation")
  }
  run_command("evaluate", list(x), list(truth = truth, ...), read_result, output, "scores.csv")
}
