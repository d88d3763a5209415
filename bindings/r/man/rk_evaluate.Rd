\name{rk_evaluate}
\alias{rk_evaluate}
\title{Evaluate Maps or a Model}
\description{Evaluates ranges against expert polygons, or a model against those or a survey.}
\usage{
rk_evaluate(x, truth, ..., output = NULL)
}
\arguments{
\item{x}{Maps, polygons or a model, or the path of a file of ranges or of a model.}
\item{truth}{Polygons with a column of species, or a table of presences and absences.}
\item{...}{Settings, such as a model's \code{thresholds}; see \link{rangekit}.}
\item{output}{A csv file that also gets the scores.}
}
\value{
An \code{rk_evaluation}. Its \code{scores} has a row for each species, and its \code{means} are those over the
species that apply, such as \code{f1} or \code{auroc}, from 0 to 1.
}
\examples{
directory <- tempfile()
rk_run("simulate", species = 2, records = 100, output = directory)
records <- read.csv(file.path(directory, "occurrences.csv"))
rk_evaluate(rk_map(records, model = "buffer"), file.path(directory, "ranges.gpkg"))
}
