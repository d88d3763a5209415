\name{rk_fit}
\alias{rk_fit}
\alias{rk_threshold}
\alias{rk_ranges}
\title{Fit a Model, Select Thresholds and Generate Ranges}
\description{The steps of \code{\link{rk_map}}. A model fitted with \code{layers} needs them again at each.}
\usage{
rk_fit(records, output = NULL, ...)
rk_threshold(model, records = NULL, ..., output = NULL)
rk_ranges(model, thresholds = NULL, ..., level = "ranges", output = NULL)
}
\arguments{
\item{records}{Paths of downloads or tables, a data frame, or \code{sf} or \code{terra} points.}
\item{output}{A file to write. For ranges, its extension selects the format.}
\item{...}{Settings; see \link{rangekit}.}
\item{model}{A model, maps, the path of a model, or another tool's scores as a raster.}
\item{thresholds}{A table with the columns \code{species} and \code{threshold}. Given only maps,
\code{rk_ranges} reads the ranges that they already have.}
\item{level}{\code{"ranges"}; with the rule \code{calibrated}, \code{"core"} or \code{"possible"}; or with the default
model, \code{"habitat"}.}
}
\value{
An \code{rk_model}; a data frame of thresholds; an \code{sf} object with a multipolygon for each species, in
EPSG:4326. With \code{output}, the last two give that path instead.
}
\examples{
directory <- tempfile()
rk_run("simulate", species = 2, records = 100, output = directory)
records <- read.csv(file.path(directory, "occurrences.csv"))
model <- rk_fit(records, model = "hull")
thresholds <- rk_threshold(model, records)
if (requireNamespace("sf")) rk_ranges(model, thresholds)
}
