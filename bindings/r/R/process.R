# Runs the program as a child process. R polls its output files, and so stays interruptible.

terminate_timeout_seconds <- 3

find_program <- function() {
  installed <- system.file("installed", package = "rangekit")
  program <- Sys.getenv("RANGEKIT_PROGRAM")
  if (!nzchar(program)) {
    elsewhere <- file.path(installed, "elsewhere")
    program <- if (file.exists(elsewhere)) readLines(elsewhere) else file.path(installed, "bin", "rangekit")
  }
  program
}

# Returns the path of a new directory of mode 0700, which the caller removes.
create_private_directory <- function() {
  directory <- tempfile("rangekit-", tempdir(check = TRUE))
  dir.create(directory, mode = "0700")
  directory
}

# Operates on bytes, so that non-ASCII names are preserved in any locale.
quote_for_shell <- function(text) {
  paste0("'", gsub("'", "'\\''", text, fixed = TRUE, useBytes = TRUE), "'")
}

# End of input without a line means that R was killed. The shell then terminates the program and removes
# the directory.
start_watchdog <- function(temporary_directory) {
  script <- paste(
    "trap '' HUP INT TERM; read -r line || {",
    '[ -s "$0/.status" ] || kill "$(cat "$0/.pid")"; rm -rf "$0" || { sleep 3; rm -rf "$0"; }; }'
  )
  arguments <- paste(quote_for_shell(script), quote_for_shell(temporary_directory))
  pipe(paste("exec /bin/sh -c", arguments, ">/dev/null 2>&1"), "w")
}

stop_watchdog <- function(watchdog) {
  writeLines("", watchdog)
  close(watchdog)
}

start_child <- function(arguments, temporary_directory) {
  files <- list(out = "out", events = "events", pid = "pid", status = "status")
  files[] <- file.path(temporary_directory, paste0(".", files))
  file.create(unlist(files))
  quoted <- lapply(files, quote_for_shell)
  command <- paste(quote_for_shell(c(as_path(find_program()), "--events", arguments)), collapse = " ")
  # The shell ignores SIGINT, so that it can record the program's exit status.
  shell <- pipe("exec /bin/sh 2>/dev/null", "w")
  writeLines(c(
    "trap '' INT",
    paste(command, "</dev/null >", quoted$out, "2>>", quoted$events, "&"),
    paste("echo $! >", quoted$pid),
    paste("wait $!; echo $? >", quoted$status)
  ), shell, useBytes = TRUE)
  flush(shell)
  c(files, list(shell = shell))
}

has_ended <- function(child) {
  file.size(child$status) > 0
}

stop_child <- function(child) {
  on.exit(close(child$shell))
  for (signal in c(tools::SIGTERM, tools::SIGKILL)) {
    deadline <- Sys.time() + terminate_timeout_seconds
    is_sent <- FALSE
    while (!has_ended(child) && Sys.time() < deadline) {
      is_sent <- is_sent || any(tools::pskill(as.integer(readLines(child$pid)), signal))
      Sys.sleep(0.01)
    }
  }
}

# Returns the notes, the values, and in `out` the path of a file with the program's standard output.
run_program <- function(arguments, temporary_directory, quiet, progress) {
  child <- start_child(arguments, temporary_directory)
  on.exit(stop_child(child))
  events <- file(child$events, "r", blocking = FALSE, encoding = "native.enc")
  on.exit(close(events), add = TRUE)
  handler <- new_event_handler(temporary_directory, quiet, progress)
  on.exit(clear_progress_bar(handler), add = TRUE)
  poll_interval <- 0.002
  repeat {
    is_finished <- has_ended(child)
    for (line in readLines(events)) handle_event_line(handler, line)
    if (is_finished) break
    Sys.sleep(poll_interval)
    poll_interval <- min(1.1 * poll_interval, 0.03)
  }
  status <- as.integer(readLines(child$status))
  if (status != 0) stop(get_failure_condition(handler, status))
  for (line in handler$non_event_lines) add_note(handler, line)
  list(out = child$out, notes = handler$notes, values = handler$values)
}
