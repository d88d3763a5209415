# In EPSG:3857, x is the equator's radius times the longitude in radians.
projected <- data.frame(
  species = "Aus bus", Longitude = 1, latitude = 2, NS = "S",
  x = 6378137 * pi / 9, y = 6378137 * asinh(tan(50 * pi / 180))
)
in_degrees <- data.frame(species = "Aus bus", longitude = 20, latitude = 50)

test_that("sf points are reprojected, and stale columns ignored", {
  skip_if_not_installed("sf")
  points <- sf::st_as_sf(projected, coords = c("x", "y"), crs = 3857)
  expect_equal(rk_clean(points, quiet = TRUE), in_degrees)
  model <- rk_fit(in_degrees, model = "buffer", quiet = TRUE)
  expect_identical(predict(model, points), predict(model, in_degrees))
  expect_error(rk_clean(points, crs = "EPSG:3857"), "omit crs")
  expect_equal(rk_clean(projected[-(2:4)], crs = sf::st_crs(points), quiet = TRUE), in_degrees)
})

test_that("terra's points and polygons are reprojected", {
  skip_if_not_installed("terra")
  points <- terra::vect(projected, c("x", "y"), crs = "EPSG:3857")
  expect_equal(rk_clean(points, quiet = TRUE), in_degrees)
  table <- rbind(in_degrees, list("Aus bus", 25, 50))
  expect_equal(rk_clean(table, within = terra::buffer(points, 10000), quiet = TRUE), in_degrees)
})

test_that("rasters in memory, on disk or modified give the same model as their files", {
  skip_if_not_installed("terra")
  grid <- terra::rast(nrows = 20, ncols = 20, xmin = 20, xmax = 30, ymin = 45, ymax = 55)
  layers <- stats::setNames(c(terra::init(grid, "y"), terra::init(grid, "x")), c("north", "east"))
  directory <- tempfile()
  dir.create(directory)
  on_disk <- terra::writeRaster(layers, file.path(directory, c("north.tif", "east.tif")))
  set.seed(1)
  points <- cbind(runif(30, 21, 24), runif(30, 52, 54))
  fit_bayes <- function(x) rk_fit(points, layers = x, model = "bayes", background_size = 300, quiet = TRUE)
  model <- fit_bayes(directory)
  scores <- terra::values(predict(model, layers, quiet = TRUE))
  expect_gt(scores[2 * 20 + 5], scores[18 * 20 + 18])
  expect_identical(terra::values(predict(fit_bayes(layers), on_disk, quiet = TRUE)), scores)
  expect_true(matches_source_files(on_disk))
  terra::NAflag(on_disk) <- 20.25
  expect_false(matches_source_files(on_disk))

  soil <- stats::setNames(terra::as.factor(layers$east > 25), "soil")
  expect_output(print(fit_bayes(c(layers, soil))), "east, north, soil")

  get_soil_curve_values <- function(...) {
    output <- tempfile()
    rk_run("explain", ..., layers = c(layers, soil), background_size = 300, output = output, quiet = TRUE)
    table <- read_table(file.path(output, "curves.csv"))
    unique(table$value[table$predictor == "soil"])
  }
  expect_equal(get_soil_curve_values(points, model = "bayes"), c(0, 1))
  expect_equal(get_soil_curve_values(fit_bayes(c(layers, soil)), points), c(0, 1))
})

test_that("layers and their classes are matched by name", {
  skip_if_not_installed("terra")
  grid <- terra::rast(nrows = 12, ncols = 12, xmin = 20, xmax = 26, ymin = 48, ymax = 54)
  labels <- rep(c("None", "wood & <scrub>", "town"), 48)
  make_cover_layer <- function(levels, codes) {
    layer <- terra::setValues(grid, codes[match(labels, levels)])
    levels(layer) <- data.frame(id = codes, `cover m/s` = levels, check.names = FALSE)
    layer
  }
  now <- make_cover_layer(labels[1:3], 1:3)
  points <- terra::xyFromCell(grid, c(seq(2, 140, 3), 1, 4, 7, 3))
  fit_bayes <- function(x) rk_fit(points, layers = x, model = "bayes", background_size = 300, quiet = TRUE)
  model <- fit_bayes(now)
  predict_scores <- function(x) as.vector(terra::values(predict(model, x, quiet = TRUE)))
  expected <- predict_scores(now)
  expect_identical(order(expected[1:3]), c(3L, 1L, 2L))
  expect_identical(predict_scores(make_cover_layer(labels[3:1], c(1, 3, 1000))), expected)
  extracted <- terra::extract(now, points[49:51, ])
  expect_equal(predict(model, extracted)[[1]], expected[c(1, 1, 3)], tolerance = 1e-5)

  bands <- stats::setNames(c(terra::init(grid, "y"), terra::init(grid, "x")), c("Band_1", "Band_2"))
  terra::crs(bands) <- ""
  model <- fit_bayes(bands)
  expect_identical(predict_scores(bands[[2:1]]), predict_scores(bands))
  expect_error(fit_bayes(c(bands, bands[[1]])), "several layers are called Band_1")
})
