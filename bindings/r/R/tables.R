# Writes input tables and reads output tables.

# Treats text without a declared encoding as UTF-8 if it is valid UTF-8, which the C locale requires.
as_utf8 <- function(text) {
  is_undeclared <- Encoding(text) == "unknown" & validUTF8(text)
  text[is_undeclared] <- iconv(text[is_undeclared], "UTF-8", "UTF-8")
  enc2utf8(text)
}

as_bytes <- function(text) {
  Encoding(text) <- "unknown"
  text
}

# Returns the bytes that R itself would pass to the system to open the path `text`.
as_path <- function(text) {
  for (encoding in c("UTF-8", "latin1")) {
    is_declared <- Encoding(text) == encoding
    native <- iconv(text[is_declared], encoding, "")
    text[is_declared] <- ifelse(is.na(native), enc2utf8(text[is_declared]), native)
  }
  as_bytes(text)
}

as_table <- function(x) {
  if (is.matrix(x) && is.null(colnames(x))) {
    if (!ncol(x) %in% 2:3) {
      signal_error("input", "an unnamed matrix must have the columns [species,] longitude, latitude")
    }
    colnames(x) <- utils::tail(c("species", "longitude", "latitude"), ncol(x))
  }
  as.data.frame(x)
}

# Returns a list of columns, in which those of nested data frames are named outer.inner.
flatten_columns <- function(table) {
  column_lists <- lapply(seq_along(table), function(i) {
    name <- names(table)[i]
    columns <- if (is.data.frame(table[[i]])) flatten_columns(table[[i]]) else list(table[[i]])
    stats::setNames(columns, if (length(columns) == 1) name else sprintf("%s.%s", name, names(columns)))
  })
  do.call(c, column_lists)
}

# The program parses a unit suffix only in uncertainty columns. Other columns keep their own units.
format_uncertainty_with_unit <- function(name, values) {
  if (!inherits(values, "units") || !grepl("uncertain|positional.?accuracy", name, ignore.case = TRUE)) {
    return(values)
  }
  replace(format_lengths(values, paste("the column", name)), is.na(values), NA)
}

write_column <- function(name, values, file) {
  if (NCOL(values) != 1) {
    signal_error("input", "the column ", name, " is a matrix of several columns; split or remove it")
  }
  writeBin(as_utf8(name), file, useBytes = TRUE)
  values <- format_uncertainty_with_unit(name, values)
  if (is.numeric(values)) {
    writeBin(-1L, file)
    writeBin(as.double(values), file)
  } else {
    strings <- if (is.factor(values)) levels(values) else unique(values)
    strings <- strings[!is.na(strings)]
    writeBin(c(if (is.factor(values)) -2L, length(strings)), file)
    writeBin(as_utf8(as.character(strings)), file, useBytes = TRUE)
    writeBin(match(values, strings, nomatch = 0L), file)
  }
}

# Writes a binary data frame (see bindings/README.md), which is exact and much faster than write.csv.
write_frame <- function(table, stem) {
  path <- paste0(stem, ".csv")
  file <- file(path, "wb")
  on.exit(close(file))
  writeBin(c(as.raw(0x89), charToRaw("rangekit frame\n")), file)
  columns <- flatten_columns(table)
  writeBin(c(nrow(table), length(columns), 0L, isTRUE(attr(table, "rangekit_has_crs"))), file)
  for (i in seq_along(columns)) write_column(names(columns)[i], columns[[i]], file)
  path
}

# The program prefixes an apostrophe to text that a spreadsheet would evaluate as a formula.
remove_formula_escape <- function(text) {
  is_escaped <- which(startsWith(text, "'"))
  text[is_escaped] <- sub("^'('*[-=+@])", "\\1", text[is_escaped])
  text
}

# The first and species columns stay strings, even NA or 007; elsewhere NA is a missing value.
read_table <- function(path, other_columns = NA) {
  read_csv <- function(...) {
    utils::read.csv(path, check.names = FALSE, encoding = "UTF-8", row.names = NULL, ...)
  }
  header <- unlist(read_csv(header = FALSE, nrows = 1, colClasses = "character", na.strings = character()))
  is_label <- seq_along(header) == 1 | header == "species"
  table <- read_csv(colClasses = unname(ifelse(is_label, "character", other_columns)))
  table[is_label] <- lapply(table[is_label], function(text) replace(text, is.na(text), "NA"))
  is_text <- vapply(table, is.character, NA)
  table[is_text] <- lapply(table[is_text], remove_formula_escape)
  stats::setNames(table, remove_formula_escape(unname(header)))
}

# as.numeric is wrong in the last bit for about one decimal string in 2,000; this rounds correctly.
parse_doubles_exactly <- function(text) {
  value <- as.numeric(text)
  point_position <- regexpr(".", text, fixed = TRUE)
  decimals <- ifelse(point_position > 0 & !grepl("e", text, fixed = TRUE), nchar(text) - point_position, NA)
  digits <- round(value * 10^decimals)
  short <- which(abs(digits) < 2^50)
  long <- which(abs(digits) >= 2^50)
  digits[long] <- as.numeric(sub(".", "", text[long], fixed = TRUE))
  short <- c(short, long[abs(digits[long]) < 2^53])
  long <- long[abs(digits[long]) >= 2^53]
  value[short] <- digits[short] / 10^decimals[short]
  # Each of the long strings has so many digits that only one double is formatted as it.
  mismatched <- long[sprintf_decimal_point("%.*f", decimals[long], value[long]) != text[long]]
  for (i in mismatched) {
    adjacent_doubles <- value[i] + c(-1, 1) * 2^(floor(log2(abs(value[i]))) - 52)
    is_match <- sprintf_decimal_point("%.*f", decimals[i], adjacent_doubles) == text[i]
    value[i] <- c(adjacent_doubles[is_match], value[i])[1]
  }
  value
}
