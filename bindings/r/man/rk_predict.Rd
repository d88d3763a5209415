\name{rk_predict}
\alias{rk_predict}
\alias{predict.rk_model}
\alias{predict.rk_maps}
\title{Predict Habitat Suitability}
\description{Scores each species from 0 to 1, at points or on the grid of \code{layers}.}
\usage{
rk_predict(model, points = NULL, ..., output = NULL)
\method{predict}{rk_model}(object, newdata = NULL, ...)
\method{predict}{rk_maps}(object, newdata = NULL, ...)
}
\arguments{
\item{model, object}{A model or maps; for \code{rk_predict}, also a model's path.}
\item{points}{Points, or the predictors of a per-species model, as a table or points.}
\item{newdata}{The same, or a \code{SpatRaster} of layers.}
\item{...}{Settings, such as \code{layers} and \code{species}; see \link{rangekit}.}
\item{output}{A csv or GeoTIFF file to write.}
}
\value{
A data frame with a row for each point, in order, and a column for each species; \code{NA} where a row has no
valid coordinates. Without points, a \code{SpatRaster} with a layer for each species. With \code{output}, that path.
}
\examples{
points <- data.frame(longitude = c(20, 24, 22), latitude = c(50, 50, 53))
model <- rk_fit(points, model = "hull", species_name = "Aus bus")
predict(model, cbind(c(22, 0), c(51, 20)))
}
