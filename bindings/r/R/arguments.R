# Converts R values to command-line arguments. In-memory data is written to a temporary directory.
# `builder` is the environment that build_arguments creates for one command.

to_item_list <- function(value) {
  if (is.list(value) && !is.object(value)) value else list(value)
}

make_unique_stem <- function(builder, name) {
  builder$stems <- c(builder$stems, name)
  file.path(builder$temporary_directory, utils::tail(make.unique(builder$stems, sep = "-"), 1))
}

# sprintf with a decimal point, whatever LC_NUMERIC is.
sprintf_decimal_point <- function(format, ...) {
  chartr(",", ".", sprintf(format, ...))
}

format_numbers <- function(numbers) {
  numbers <- as.double(numbers)
  texts <- sprintf_decimal_point("%.15g", numbers)
  inexact <- which(!is.na(numbers))
  inexact <- inexact[as.numeric(texts[inexact]) != numbers[inexact]]
  replace(texts, inexact, sprintf_decimal_point("%.17g", numbers[inexact]))
}

# Formats `values` of the package units in metres, as "500 m". `name` is for the error message.
format_lengths <- function(values, name) {
  metres <- tryCatch(units::set_units(values, "m", mode = "standard"), error = function(error) {
    signal_error("usage", name, " is in ", units::deparse_unit(values), "; give a length, or a plain number")
  })
  paste(format_numbers(metres), "m")
}

write_table_file <- function(builder, name, value) {
  if (!is_vector_layer(value)) {
    write_frame(as_table(value), make_unique_stem(builder, name))
  } else if (has_point_geometry(value)) {
    write_frame(convert_points_to_table(value, builder$has_crs_option), make_unique_stem(builder, name))
  } else {
    write_geopackage(value, make_unique_stem(builder, name))
  }
}

is_table <- function(value) {
  is.data.frame(value) || is.matrix(value) || is_vector_layer(value)
}

write_model_file <- function(builder, model) {
  path <- paste0(make_unique_stem(builder, "model"), ".safetensors")
  writeBin(model$content, path)
  path
}

format_item <- function(value, builder, name) {
  if (inherits(value, "rk_maps") && name == "thresholds") {
    path <- paste0(make_unique_stem(builder, name), ".csv")
    writeBin(read_maps_file(value, "species.csv", read_bytes), path)
    path
  } else if (inherits(value, c("rk_model", "rk_maps"))) {
    write_model_file(builder, if (inherits(value, "rk_maps")) value$model else value)
  } else if (inherits(value, "SpatRaster")) {
    get_raster_paths(value, make_unique_stem(builder, name), name == "layers")
  } else if (is_table(value)) {
    write_table_file(builder, name, value)
  } else if (inherits(value, "crs")) {
    gsub("\n", " ", value$wkt, fixed = TRUE)
  } else {
    format_atomic_values(value, name)
  }
}

format_atomic_values <- function(value, name) {
  if (!is.atomic(value)) signal_error("usage", name, " cannot be a ", class(value)[1], "; see ?rangekit")
  if (anyNA(value)) signal_error("usage", name, " contains NA; omit it, or pass NULL")
  if (inherits(value, "units")) {
    return(format_lengths(value, name))
  }
  if (inherits(value, "difftime")) value <- as.numeric(value, units = "secs")
  if (is.numeric(value)) {
    return(format_numbers(value))
  }
  text <- if (is.logical(value)) tolower(value) else as.character(value)
  starts_with_tilde <- startsWith(text, "~")
  replace(text, starts_with_tilde, path.expand(text[starts_with_tilde]))
}

format_values <- function(builder, name, value) {
  unlist(lapply(to_item_list(value), format_item, builder, name), use.names = FALSE)
}

format_species <- function(builder, value) {
  is_file <- is.character(value) && length(value) == 1 && isTRUE(startsWith(value, "@"))
  if (is_file || (is.numeric(value) && length(value) == 1)) {
    return(format_atomic_values(value, "species"))
  }
  # A file allows commas within names, and avoids the limit on the length of an argument.
  table <- if (is_table(value)) value else data.frame(species = value)
  paste0("@", write_table_file(builder, "species", table))
}

format_option <- function(builder, name, value) {
  if (name == "help") {
    return("--help")
  }
  items <- if (name == "species") format_species(builder, value) else format_values(builder, name, value)
  if (length(items) == 0) signal_error("usage", name, " is empty; omit it, or pass NULL")
  # The program needs text in UTF-8, but paths in the native encoding.
  paths <- as_path(items)
  is_path <- name %in% c("output", "dropped", "outliers", "per-species", "report") |
    file.exists(sub("^@", "", paths, useBytes = TRUE))
  paste0("--", name, "=", paste(ifelse(is_path, paths, as_bytes(as_utf8(items))), collapse = "\n"))
}

# The path within a maps directory that each of these commands reads, unless it is given thresholds.
# In every other case, an rk_maps operand means its model.
maps_operand_by_command <- c(plot = ".", evaluate = "ranges.gpkg", richness = "ranges.gpkg")

format_operand <- function(value, builder) {
  if (!inherits(value, "rk_maps") || is.na(builder$maps_operand)) {
    return(format_values(builder, "records", value))
  }
  if (!is.null(value$folder)) {
    return(read_maps_file(value, builder$maps_operand, identity))
  }
  directory <- make_unique_stem(builder, "maps")
  write_maps(value, directory)
  file.path(directory, builder$maps_operand)
}

# Named values are settings, and the others are the command's operands.
build_arguments <- function(command, values, temporary_directory) {
  values <- Filter(Negate(is.null), values)
  keys <- chartr("_.", "--", if (is.null(names(values))) character(length(values)) else names(values))
  builder <- list2env(list(temporary_directory = temporary_directory, stems = character()))
  builder$has_crs_option <- "crs" %in% keys
  options <- vapply(which(nzchar(keys)), function(i) format_option(builder, keys[i], values[[i]]), "")
  builder$maps_operand <- if ("thresholds" %in% keys) NA else maps_operand_by_command[command]
  inputs <- lapply(values[!nzchar(keys)], format_operand, builder)
  unname(c(command, options, "--", as_path(as.character(unlist(inputs)))))
}
