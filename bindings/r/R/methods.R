# The print, predict and plot methods of the result classes.

print.rk_result <- function(x, ...) {
  writeLines(x$text)
  invisible(x)
}

print.rk_model <- function(x, ...) {
  print(rk_run("info", x))
  invisible(x)
}

print.rk_evaluation <- function(x, ...) {
  writeLines(x$summary)
  invisible(x)
}

print.rk_maps <- function(x, n = 10, ...) {
  cat("Range maps of", nrow(x$species), "species", if (!is.null(x$folder)) c("in", x$folder), fill = TRUE)
  print(utils::head(x$species[c("species", "status", "records", "area_km2")], n), ...)
  if (nrow(x$species) > n) cat("and", nrow(x$species) - n, "more, in $species\n")
  invisible(x)
}

predict.rk_model <- function(object, newdata = NULL, ...) {
  if (inherits(newdata, "SpatRaster")) {
    rk_predict(object, layers = newdata, ...)
  } else {
    rk_predict(object, newdata, ...)
  }
}

predict.rk_maps <- predict.rk_model

level_colors <- c(possible = "#c6dbef", ranges = "#6baed6", core = "#08519c", habitat = "#e6550d")

read_species_levels <- function(path, species) {
  levels <- intersect(names(level_colors), sf::st_layers(path)$name)
  name <- gsub("'", "''", species, fixed = TRUE)
  shapes <- sapply(levels, simplify = FALSE, function(level) {
    query <- sprintf("SELECT * FROM %s WHERE species = '%s'", level, name)
    sf::st_geometry(sf::st_read(path, query = query, quiet = TRUE))
  })
  Filter(length, shapes)
}

# Shifts a range that crosses the antimeridian to longitudes from 0 to 360, so that it is contiguous.
unwrap_antimeridian <- function(shapes) {
  longitudes <- sf::st_coordinates(shapes[[1]])[, "X"]
  crosses_antimeridian <- diff(range(longitudes %% 360)) < min(diff(range(longitudes)) - 1, 270)
  if (crosses_antimeridian) lapply(shapes, sf::st_shift_longitude) else shapes
}

plot.rk_maps <- function(x, species = NULL, main = species, axes = TRUE, ...) {
  if (is.null(species)) species <- x$species$species[which(x$species$area_km2 > 0)[1]]
  stopifnot(length(species) == 1)
  shapes <- read_maps_file(x, "ranges.gpkg", function(path) read_species_levels(path, as_utf8(species)))
  if (length(shapes) == 0) signal_error("usage", "there is no map of ", species, "; $species lists them")
  shapes <- unwrap_antimeridian(shapes)
  colors <- level_colors[names(shapes)]
  # The habitat overlaps the core, so it is outlined instead of filled.
  is_outlined <- names(shapes) == "habitat"
  fills <- replace(colors, is_outlined, NA)
  borders <- replace(colors, !is_outlined, NA)
  plot(shapes[[1]], col = fills[1], border = borders[1], main = main, axes = axes, ...)
  for (i in seq_along(shapes)[-1]) plot(shapes[[i]], col = fills[i], border = borders[i], add = TRUE)
  labels <- sub("ranges", "range", names(shapes))
  graphics::legend("topright", labels, fill = fills, border = colors, bty = "n")
  invisible(x)
}

plot.rk_model <- function(x, layers, species = NULL, ...) {
  terra::plot(rk_predict(x, layers = layers, species = species), ...)
  invisible(x)
}

plot.rk_evaluation <- function(x, metric = if ("auroc" %in% names(x$means)) "auroc" else "f1", ...) {
  values <- x$scores[[match.arg(metric, names(x$scores))]]
  graphics::hist(values, main = NULL, xlab = metric, ylab = "species", ...)
  invisible(x)
}
