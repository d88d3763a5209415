\name{rk_assess}
\alias{rk_assess}
\alias{rk_clean}
\title{Red List Metrics and Record Cleaning}
\description{
\code{rk_assess} measures each species' extent of occurrence and area of occupancy, and compares them with the
area thresholds of criterion B. \code{rk_clean} gives the records that pass the filters.
}
\usage{
rk_assess(records, output = NULL, ...)
rk_clean(records, output = NULL, ...)
}
\arguments{
\item{records}{Paths of downloads or tables, a data frame, or \code{sf} or \code{terra} points.}
\item{output}{A csv file to write.}
\item{...}{Settings; see \link{rangekit}.}
}
\value{A data frame or, with \code{output}, that path.}
\examples{
rk_assess(data.frame(species = "Aus bus", longitude = c(20, 21, 20), latitude = c(50, 50, 51)))
}
