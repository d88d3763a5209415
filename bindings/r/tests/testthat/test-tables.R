special_names <- c(
  "=SUM(A1)", "'=x1", "007", "a1, b2", "say \"x1\"", "\u00d1and\u00fa com\u00fan", "\u9ce51", "it's#1"
)

test_that("doubles and names round-trip, also in the C locale", {
  locale <- Sys.getlocale("LC_CTYPE")
  on.exit(Sys.setlocale("LC_CTYPE", locale))
  set.seed(1)
  sample_degrees <- function() c(rnorm(16000, 0, 10), round(runif(16000, 1e7, 8e7)) / 1e6, rnorm(800) / 1e5)
  table <- data.frame(species = special_names, longitude = sample_degrees(), latitude = sample_degrees())
  sort_rows <- function(x) as.list(x[order(x$longitude, x$latitude), ])
  for (test_locale in c(locale, "C")) {
    Sys.setlocale("LC_CTYPE", test_locale)
    expect_identical(sort_rows(rk_clean(table, trust_coordinates = TRUE, quiet = TRUE)), sort_rows(table))
    named <- rk_clean(cbind(20, 50), species_name = special_names[6], quiet = TRUE)
    expect_identical(named$species, special_names[6])
  }
})

test_that("names with special characters work as selections and headers", {
  table <- data.frame(species = factor(special_names), longitude = 20:27, latitude = 50)
  model <- rk_fit(table, model = "buffer", quiet = TRUE)
  expect_setequal(names(predict(model, table, species = special_names)), special_names)
  expect_identical(rk_threshold(model, species = "a1, b2", quiet = TRUE)$species, "a1, b2")
  path <- tempfile()
  writeLines(c("species,n", "NA,NA", "001,1"), path)
  expect_identical(read_table(path), data.frame(species = c("NA", "001"), n = c(NA, 1L)))
})

test_that("dates, flags and missing values are passed to the filters", {
  table <- data.frame(
    species = c("Aus bus", "Aus bus", NA, "Aus bus", "Aus bus"), lon = c(20:22, NA, 24L), lat = 50.5,
    date = as.Date(c("2020-05-01", "1990-05-01", rep("2020-05-01", 3))), presence = 1:5 < 5
  )
  cleaned <- rk_clean(table, years = "2000-", bbox = c(0, 40, 30.5, 60), drop_obscured = FALSE, quiet = TRUE)
  expect_identical(cleaned, data.frame(species = "Aus bus", longitude = 20, latitude = 50.5))
  expect_identical(nrow(rk_clean(list(table, table), keep = c("absent", "zero"), quiet = TRUE)), 6L)
})

test_that("factors are categorical, and nested columns are accepted", {
  sites <- data.frame(species = "Aus bus", x = 1:12, y = 0, soil = factor(rep(1:3, 4)))
  is_present <- sites$x %in% c(1, 2, 3, 5, 8)
  model <- rk_fit(sites[is_present, ], background = sites[!is_present, ], model = "logistic", quiet = TRUE)
  sites$one <- data.frame(a = 1:12)
  sites$two <- data.frame(a = 1:12, b = "c")
  expect_equal(predict(model, sites[1:3, ])[[1]], c(0.25, 0.75, 0.25), tolerance = 1e-4)
})

test_that("lengths keep their units", {
  skip_if_not_installed("units")
  as_km <- function(x) units::set_units(x, "km")
  table <- data.frame(species = "Aus bus", lon = 20, lat = 50 + 0:2 / 10, uncertainty = as_km(c(1, NA, 10)))
  count_cleaned_rows <- function(...) nrow(rk_clean(table, ..., quiet = TRUE))
  expect_identical(count_cleaned_rows(max_uncertainty = as_km(5), thin = units::set_units(1000, "m")), 2L)
  expect_error(count_cleaned_rows(thin = units::set_units(1, "s")), "give a length")
})

test_that("a Latin-1 locale with a decimal comma preserves text, paths and numbers", {
  locales <- vapply(c("LC_CTYPE", "LC_NUMERIC"), Sys.getlocale, "")
  set_locale <- function(category, locale) nzchar(suppressWarnings(Sys.setlocale(category, locale)))
  on.exit(mapply(set_locale, names(locales), locales))
  skip_if_not(all(mapply(set_locale, names(locales), "de_DE.ISO-8859-1")))
  path <- file.path(tempdir(), "d\u00e4ta.csv")
  writeLines(c("lon,lat", "20.5,50"), path)
  cleaned <- rk_clean(path, species_name = "\xc9mys orbis", thin = 0.5, quiet = TRUE)
  expect_identical(cleaned, data.frame(species = "\u00c9mys orbis", longitude = 20.5, latitude = 50))
  expect_true(file.exists(rk_clean(path, paste0(path, "2.csv"), species_name = "Aus bus", quiet = TRUE)))
})
