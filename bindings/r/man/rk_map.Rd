\name{rk_map}
\alias{rk_map}
\alias{rk_dropped}
\title{Map Every Species}
\description{Cleans the records, fits a model, selects thresholds and generates ranges, in one run.}
\usage{
rk_map(records, output = NULL, ...)
rk_dropped(maps)
}
\arguments{
\item{records}{Paths of downloads or tables, a data frame, or \code{sf} or \code{terra} points.}
\item{output}{A directory for the files. Without one, the result holds them in memory.}
\item{...}{Settings; see \link{rangekit}.}
\item{maps}{The result of \code{rk_map}.}
}
\value{
An \code{rk_maps} object. Its \code{species} is a data frame of each species' status, threshold and areas, and its
\code{model} is as from \code{\link{rk_fit}}. \code{\link{rk_ranges}} reads its polygons.

\code{rk_dropped} gives the dropped rows and their reasons. A data frame's first row is line 2.
}
\seealso{\code{\link{plot.rk_maps}}, \code{\link{rk_save}}}
\examples{
directory <- tempfile()
rk_run("simulate", species = 2, records = 100, output = directory)
records <- read.csv(file.path(directory, "occurrences.csv"))
maps <- rk_map(records)
maps
if (requireNamespace("sf")) plot(maps)
}
