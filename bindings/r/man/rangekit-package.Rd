\name{rangekit-package}
\alias{rangekit}
\alias{rangekit-package}
\docType{package}
\title{Species Range Maps from Occurrence Records}
\description{
\code{\link{rk_map}} runs the entire workflow. \code{\link{rk_fit}}, \code{\link{rk_threshold}} and
\code{\link{rk_ranges}} are its steps. \code{\link{rk_predict}} scores points, \code{\link{rk_evaluate}}
evaluates maps, \code{\link{rk_assess}} gives Red List areas, and \code{\link{rk_run}} runs any other command.
}
\section{Inputs}{
Wherever the program takes a file, give its path or one of these, or a list of them where it takes several.
\tabular{ll}{
A table \tab A data frame or matrix. Two unnamed columns are longitude and latitude; three start with species. \cr
Points, polygons \tab An \code{sf}, \code{sfc} or \code{SpatVector} object in any coordinate system. \cr
Rasters \tab A \code{SpatRaster}. Layers of categories are classes, matched by label, as are a table's factors. \cr
A model \tab The result of \code{rk_fit} or \code{rk_map}.
}
}
\section{Settings}{
Each function takes its command's options in \code{...}: \code{--max-uncertainty 5000} is
\code{max_uncertainty = 5000}, a flag is \code{TRUE}, and a list of values is a vector. \code{species} is a
vector of names. \code{rk_run("map", help = TRUE)} lists the options of \code{map}.

Notes are messages, and a progress bar shows in an interactive session; \code{quiet = TRUE} turns both off.
\code{progress} may be a function of a stage's name and the fraction done, in place of the bar.
}
\section{Errors}{
An error has the program's message, the class \code{rangekit_error}, and one of \code{rangekit_usage_error},
\code{rangekit_input_error}, \code{rangekit_system_error}, \code{rangekit_memory_error} and
\code{rangekit_cancelled_error}. An interrupt stops the program, and leaves no partial result.
}
\section{The program}{
It runs as a child process with its own GDAL and OpenMP, and is built when the package is installed. The
environment variable \env{RANGEKIT_PROGRAM} names another copy to use.
}
