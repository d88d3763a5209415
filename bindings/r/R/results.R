# The rk_model and rk_maps objects. They contain their files' bytes, so that saveRDS preserves them, except
# for maps that were written to an output directory.

read_bytes <- function(path) {
  if (!file.exists(path)) signal_error("system", "cannot read ", path, ": there is no such file")
  readBin(path, "raw", file.size(path))
}

load_model <- function(path) {
  content <- read_bytes(path)
  if (length(grepRaw("\"rangekit-model\"", content, fixed = TRUE)) == 0) {
    signal_error("input", path, " is not a rangekit model; give the .safetensors file of fit or map")
  }
  structure(list(content = content), class = "rk_model")
}

load_maps <- function(directory, is_in_memory = FALSE) {
  file_names <- "run.json"
  if (is_in_memory) file_names <- setdiff(list.files(directory, recursive = TRUE), "model.safetensors")
  files <- sapply(file_names, function(name) read_bytes(file.path(directory, name)), simplify = FALSE)
  structure(class = "rk_maps", list(
    species = read_table(file.path(directory, "species.csv")),
    model = load_model(file.path(directory, "model.safetensors")),
    folder = if (!is_in_memory) normalizePath(directory),
    files = files
  ))
}

# Returns read(path) for the file called `name` of `maps`.
read_maps_file <- function(maps, name, read) {
  if (is.null(maps$folder)) {
    temporary_directory <- create_private_directory()
    on.exit(unlink(temporary_directory, recursive = TRUE))
    writeBin(maps$files[[name]], file.path(temporary_directory, name))
    return(read(file.path(temporary_directory, name)))
  }
  if (!identical(read_bytes(file.path(maps$folder, "run.json")), maps$files[["run.json"]])) {
    signal_error("input", "a later run has replaced the maps in ", maps$folder, "; call rk_load again")
  }
  read(file.path(maps$folder, name))
}

rk_dropped <- function(maps) {
  read_maps_file(maps, "dropped.csv", read_table)
}

rk_load <- function(path) {
  if (dir.exists(path)) load_maps(path) else load_model(path)
}

write_maps <- function(maps, directory) {
  if (!is.null(maps$folder)) {
    maps <- read_maps_file(maps, "run.json", function(path) load_maps(maps$folder, TRUE))
  }
  files <- c(maps$files, list(model.safetensors = maps$model$content))
  for (name in names(files)) {
    dir.create(dirname(file.path(directory, name)), showWarnings = FALSE, recursive = TRUE)
    writeBin(files[[name]], file.path(directory, name))
  }
}

rk_save <- function(x, path, force = FALSE) {
  stopifnot(inherits(x, c("rk_model", "rk_maps")))
  is_model <- inherits(x, "rk_model")
  if (file.exists(path) && !(force && is_model)) {
    remedy <- if (is_model) "give force = TRUE to replace it" else "name a new directory"
    signal_error("system", path, " exists; ", remedy)
  }
  staging <- tempfile(".", dirname(path))
  on.exit(unlink(staging, recursive = TRUE))
  if (is_model) writeBin(x$content, staging) else write_maps(x, staging)
  if (!file.rename(staging, path)) signal_error("system", "cannot write ", path)
  invisible(path)
}
