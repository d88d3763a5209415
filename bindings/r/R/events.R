# Converts the program's events to R messages and conditions. bindings/README.md specifies them.

new_event_handler <- function(temporary_directory, quiet, progress) {
  handler <- list2env(list(temporary_directory = temporary_directory, quiet = quiet, progress = progress))
  handler$bar_length <- 0
  handler$notes <- handler$non_event_lines <- character()
  handler$values <- numeric()
  if (is.null(progress) && !quiet && (interactive() || isatty(stderr()))) {
    handler$progress <- function(stage, fraction) draw_progress_bar(handler, stage, fraction)
  }
  handler
}

clear_progress_bar <- function(handler) {
  if (handler$bar_length > 0) cat("\r", strrep(" ", handler$bar_length), "\r", sep = "", file = stderr())
  handler$bar_length <- 0
}

draw_progress_bar <- function(handler, stage, fraction) {
  clear_progress_bar(handler)
  if (fraction < 1) {
    line <- sprintf("%s [%-24s] %.0f%%", stage, strrep("#", 24 * fraction), 100 * fraction)
    cat(line, file = stderr())
    handler$bar_length <- nchar(line)
  }
}

add_note <- function(handler, text) {
  handler$notes <- c(handler$notes, text)
  clear_progress_bar(handler)
  if (!handler$quiet) message(text, domain = NA)
}

make_error_condition <- function(kind, lines) {
  classes <- c(sprintf("rangekit_%s_error", kind), "rangekit_error")
  errorCondition(paste(lines, collapse = "\n"), class = classes)
}

signal_error <- function(kind, ...) {
  stop(make_error_condition(kind, paste0(...)))
}

format_completion <- function(fields, has_temporary_path) {
  if (has_temporary_path) fields[2] else paste(fields[2], "into", paste(fields[-(1:2)], collapse = "\n"))
}

handle_event_line <- function(handler, line) {
  # Temporary files are named after their arguments, so messages are clearer without the directory.
  prefix <- paste0(handler$temporary_directory, "/")
  has_temporary_path <- grepl(paste0("\t", prefix), line, fixed = TRUE, useBytes = TRUE)
  line <- gsub(prefix, "", line, fixed = TRUE, useBytes = TRUE)
  line <- iconv(line, "UTF-8", "UTF-8", sub = "byte")
  fields <- c(strsplit(line, "\t", fixed = TRUE)[[1]], if (!nzchar(line)) "")
  switch(fields[1],
    progress = if (!is.null(handler$progress)) handler$progress(fields[3], as.numeric(fields[2]) / 100),
    note = add_note(handler, paste(fields[-1], collapse = "\n")),
    completion = add_note(handler, format_completion(fields, has_temporary_path)),
    value = handler$values[fields[2]] <- as.numeric(fields[3]),
    error = handler$error <- make_error_condition(fields[2], fields[-(1:2)]),
    handler$non_event_lines <- c(handler$non_event_lines, line)
  )
}

get_failure_condition <- function(handler, status) {
  if (!is.null(handler$error)) {
    handler$error
  } else {
    make_error_condition("system", c(paste("rangekit stopped with status", status), handler$non_event_lines))
  }
}
