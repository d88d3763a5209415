# Converts sf and terra vector objects to input files. Neither package is loaded until it is needed.

is_vector_layer <- function(x) {
  inherits(x, c("sf", "sfc", "SpatVector"))
}

has_point_geometry <- function(x) {
  if (inherits(x, "SpatVector")) {
    terra::is.points(x) && nrow(terra::geom(x)) == nrow(x)
  } else {
    inherits(sf::st_geometry(x), "sfc_POINT") || all(sf::st_is(x, "POINT"))
  }
}

convert_points_to_table <- function(x, has_crs_option) {
  is_terra <- inherits(x, "SpatVector")
  has_crs <- if (is_terra) nzchar(terra::crs(x)) else !is.na(sf::st_crs(x))
  if (has_crs && has_crs_option) {
    signal_error("usage", "crs applies only to tables without a CRS, but these points have one; omit crs")
  }
  if (is_terra) {
    xy <- terra::geom(x)[, c("x", "y"), drop = FALSE]
    if (has_crs && !terra::same.crs(x, "EPSG:4326")) {
      xy <- terra::project(xy, terra::crs(x), "EPSG:4326")
    }
    columns <- terra::values(x)
  } else {
    points <- sf::st_geometry(x)
    if (!inherits(points, "sfc_POINT")) points <- sf::st_cast(points, "POINT")
    if (has_crs && sf::st_crs(x) != sf::st_crs(4326)) points <- sf::st_transform(points, 4326)
    xy <- sf::st_coordinates(points)
    columns <- if (inherits(x, "sf")) sf::st_drop_geometry(x)
  }
  # Existing longitude and latitude columns may no longer match the geometry.
  columns <- as.list(columns)[!tolower(trimws(names(columns))) %in% c("longitude", "latitude")]
  columns <- c(columns, list(longitude = unname(xy[, 1]), latitude = unname(xy[, 2])))
  structure(columns, class = "data.frame", row.names = seq_len(nrow(xy)), rangekit_has_crs = has_crs)
}

write_geopackage <- function(x, stem) {
  path <- paste0(stem, ".gpkg")
  # A fixed timestamp keeps the checksum the same, which an interrupted run needs to resume.
  if (!nzchar(Sys.getenv("OGR_CURRENT_DATE"))) {
    Sys.setenv(OGR_CURRENT_DATE = "2000-01-01T00:00:00.000Z")
    on.exit(Sys.unsetenv("OGR_CURRENT_DATE"))
  }
  if (inherits(x, "SpatVector")) {
    terra::writeVector(x, path, layer = "ranges")
  } else {
    sf::st_write(x, path, layer = "ranges", quiet = TRUE)
  }
  path
}

read_ranges <- function(path, level) {
  if (!requireNamespace("sf", quietly = TRUE)) {
    signal_error("usage", "reading ranges needs the package sf; install it, or pass an output path")
  }
  levels <- sf::st_layers(path)$name
  if (!level %in% levels) {
    signal_error("usage", "these maps have no level '", level, "', only ", toString(levels))
  }
  sf::st_read(path, level, quiet = TRUE)
}
