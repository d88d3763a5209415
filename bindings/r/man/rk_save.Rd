\name{rk_save}
\alias{rk_save}
\alias{rk_load}
\title{Save and Load Models and Maps}
\description{
These write and read the program's own files, which it and Python also read. \code{\link{saveRDS}} works too;
maps that were written to an \code{output} directory still need that directory.
}
\usage{
rk_save(x, path, force = FALSE)
rk_load(path)
}
\arguments{
\item{x}{A model or maps.}
\item{path}{A model's \file{.safetensors} file, or a directory of maps.}
\item{force}{Whether to replace a model's file.}
}
\value{The path; the model or maps.}
\examples{
model <- rk_fit(cbind(c(20, 24, 22), c(50, 50, 53)), model = "hull", species_name = "Aus bus")
rk_load(rk_save(model, tempfile(fileext = ".safetensors")))
}
