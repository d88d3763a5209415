test_that("rk_map of a data frame matches the program, and round-trips through saveRDS", {
  path <- tempfile()
  saveRDS(rk_map(records, quiet = TRUE), path)
  maps <- readRDS(path)
  expect_identical(maps$model, rk_load(get_example_path("maps/model.safetensors")))
  expect_identical(maps$species, read.csv(get_example_path("maps/species.csv")))
  expect_identical(nrow(rk_dropped(maps)), 0L)
  expect_output(print(maps), "Range maps of 3 species")
  expect_output(print(maps$model), "Model: auto")
  expect_identical(rk_load(rk_save(maps, tempfile()))$model, maps$model)
  figure_path <- tempfile(fileext = ".png")
  rk_run("plot", maps, species = records$species[1], output = figure_path, quiet = TRUE)
  expect_identical(readBin(figure_path, "raw", 4)[2:4], charToRaw("PNG"))
  expect_error(rk_save(maps$model, path), "exists")
  expect_error(rk_load(get_example_path("occurrences.csv")), "not a rangekit model")
  skip_if_not_installed("sf")
  for (level in c("core", "possible", "habitat")) {
    expected <- sf::st_read(get_example_path("maps/ranges.gpkg"), level, quiet = TRUE)
    expect_identical(rk_ranges(maps, level = level), expected)
  }
})

test_that("rk_fit, rk_threshold and rk_ranges match rk_map", {
  skip_if_not_installed("sf")
  model <- rk_fit(records, quiet = TRUE)
  ranges <- rk_ranges(model, rk_threshold(model, records, quiet = TRUE), quiet = TRUE)
  expect_identical(ranges, rk_ranges(rk_load(get_example_path("maps"))))
})

test_that("predict gives the program's scores, and keeps rows without coordinates", {
  maps <- rk_load(get_example_path("maps"))
  path <- tempfile(fileext = ".csv")
  model_path <- get_example_path("maps/model.safetensors")
  run_rangekit("predict", model_path, "--points", get_example_path("occurrences.csv"), "-o", path)
  expected <- read.csv(path, check.names = FALSE)[-1]
  expect_identical(predict(maps, get_example_path("occurrences.csv")), expected)
  points <- unname(as.matrix(read.csv(get_example_path("occurrences.csv"))[c("longitude", "latitude")]))
  points[2, ] <- NA
  expected[2, ] <- NA
  expect_identical(predict(maps$model, points, quiet = TRUE), expected)
})

test_that("evaluate gives the program's scores, and results plot", {
  path <- tempfile(fileext = ".csv")
  ranges_path <- get_example_path("maps/ranges.gpkg")
  run_rangekit("evaluate", ranges_path, "--truth", get_example_path("ranges.gpkg"), "-o", path)
  maps <- rk_load(get_example_path("maps"))
  result <- rk_evaluate(maps, get_example_path("ranges.gpkg"))
  expect_identical(result$scores, read.csv(path))
  expect_equal(result$means[["f1"]], mean(result$scores$f1), tolerance = 1e-3)
  skip_if_not_installed("sf")
  truth <- sf::st_transform(sf::st_read(get_example_path("ranges.gpkg"), quiet = TRUE), 3857)
  expect_equal(rk_evaluate(rk_ranges(maps), truth)$means, result$means, tolerance = 0.005)

  pdf(NULL)
  on.exit(dev.off())
  expect_invisible(plot(result))
  plot(rk_map(cbind(c(178, -179.9), -16.8), model = "buffer", quiet = TRUE))
  expect_lt(diff(par("usr")[1:2]), 30)
  expect_error(plot(maps, "Aus bus"), "no map of Aus bus")
})

test_that("assess counts cells of four square kilometres", {
  areas <- rk_assess(cbind(c(10, 11, 10, 10), c(45, 45, 46, 46)), species_name = "Aus bus", quiet = TRUE)
  expect_equal(areas[c("species", "aoo_km2")], data.frame(species = "Aus bus", aoo_km2 = 12))
})

test_that("maps that a later run replaced are not read", {
  directory <- tempfile()
  first <- rk_map(records, directory, model = "hull", quiet = TRUE)
  rk_map(records, directory, model = "buffer", force = TRUE, quiet = TRUE)
  expect_error(rk_dropped(first), "a later run has replaced")
})

test_that("rk_ranges defaults to the thresholds of maps", {
  skip_if_not_installed("sf")
  maps <- rk_load(get_example_path("maps"))
  ranges <- rk_ranges(maps, species = maps$species$species[1], quiet = TRUE)
  expect_equal(ranges, rk_ranges(maps, quiet = TRUE)[1, ])
})
