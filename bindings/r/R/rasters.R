# Converts a SpatRaster to input paths.

# Returns whether each layer is an entire GeoTIFF of the same name, unmodified since it was opened.
matches_source_files <- function(raster) {
  files <- terra::sources(raster)
  if (!all(file.exists(files)) || !identical(names(raster), tools::file_path_sans_ext(basename(files)))) {
    return(FALSE)
  }
  get_metadata <- function(x) {
    list(dim(x), as.vector(terra::ext(x)), terra::crs(x), terra::scoff(x), terra::NAflag(x), terra::window(x))
  }
  opened <- terra::rast(files)
  # For a categorical layer, terra's active column may be any column of the attribute table.
  is_categorical <- any(terra::is.factor(raster), terra::is.factor(opened))
  all(grepl("[.]tiff?$", files)) && !is_categorical && identical(get_metadata(raster), get_metadata(opened))
}

escape_xml <- function(text) {
  text <- as_utf8(as.character(text))
  entities <- c("&" = "&amp;", "<" = "&lt;", ">" = "&gt;")
  for (symbol in names(entities)) text <- gsub(symbol, entities[[symbol]], text, fixed = TRUE)
  text
}

format_attribute_table_xml <- function(levels) {
  if (!is.data.frame(levels)) {
    return(NULL)
  }
  levels <- levels[!is.na(levels[[2]]), ]
  labels <- if (is.numeric(levels[[2]])) format_numbers(levels[[2]]) else escape_xml(levels[[2]])
  field <- "<FieldDefn index='%d'><Name>%s</Name><Type>%d</Type><Usage>%d</Usage></FieldDefn>"
  row <- "<Row index='%d'><F>%s</F><F>%s</F></Row>"
  c(
    "<GDALRasterAttributeTable>",
    # GDAL's type and usage codes: GFT_Real with GFU_MinMax, and GFT_String with GFU_Name.
    sprintf(field, 0:1, c("value", "name"), 1:2, c(5L, 2L)),
    sprintf(row, seq_along(labels) - 1L, format_numbers(levels[[1]]), labels),
    "</GDALRasterAttributeTable>"
  )
}

# Returns a VRT for the raw file `cells`, whose floats are ordered by row, then layer, then column.
format_vrt_xml <- function(raster) {
  format_element <- function(name, text) paste0("<", name, ">", text, "</", name, ">")
  row_bytes <- 4 * terra::ncol(raster)
  layer_names <- escape_xml(names(raster))
  levels <- terra::levels(raster)
  format_band <- function(i) {
    offsets <- c(i - 1, length(layer_names)) * row_bytes
    c(
      "<VRTRasterBand dataType='Float32' subClass='VRTRawRasterBand'>",
      format_element("Description", layer_names[i]), format_element("NoDataValue", "nan"),
      "<SourceFilename relativeToVRT='1'>cells</SourceFilename>",
      format_element(c("ImageOffset", "LineOffset"), format_numbers(offsets)),
      format_attribute_table_xml(levels[[i]]), "</VRTRasterBand>"
    )
  }
  geotransform <- c(terra::xmin(raster), terra::xres(raster), 0, terra::ymax(raster), 0, -terra::yres(raster))
  c(
    sprintf("<VRTDataset rasterXSize='%d' rasterYSize='%d'>", terra::ncol(raster), terra::nrow(raster)),
    if (nzchar(terra::crs(raster))) format_element("SRS", escape_xml(terra::crs(raster))),
    format_element("GeoTransform", toString(format_numbers(geotransform))),
    "<Metadata><MDI key='RANGEKIT_NAMED_BANDS'>YES</MDI></Metadata>",
    "<Metadata domain='IMAGE_STRUCTURE'><MDI key='INTERLEAVE'>BAND</MDI></Metadata>",
    unlist(lapply(seq_along(layer_names), format_band)), "</VRTDataset>"
  )
}

# Writes one row at a time, which stays in the CPU cache; writeRaster would copy entire layers.
write_cells <- function(raster, path) {
  file <- file(path, "wb")
  on.exit(close(file))
  terra::readStart(raster)
  on.exit(terra::readStop(raster), add = TRUE)
  columns <- terra::ncol(raster)
  for (row in seq_len(terra::nrow(raster))) {
    writeBin(as.double(terra::readValues(raster, row, 1, 1, columns)), file, size = 4)
  }
}

get_raster_paths <- function(raster, stem, allows_multiple_files) {
  duplicate_names <- names(raster)[duplicated(names(raster))]
  if (length(duplicate_names) > 0) {
    signal_error("input", "several layers are called ", duplicate_names[1], "; set unique names()")
  }
  if ((allows_multiple_files || terra::nlyr(raster) == 1) && matches_source_files(raster)) {
    return(terra::sources(raster))
  }
  if (!terra::hasValues(raster)) signal_error("input", "the raster has no values")
  dir.create(stem)
  cells <- file.path(stem, "cells")
  write_cells(raster, cells)
  # R only warns of a failed write, and GDAL would read the missing bytes as zeros.
  if (file.size(cells) != 4 * terra::size(raster)) signal_error("system", "cannot write all of ", cells)
  path <- file.path(stem, "raster.vrt")
  writeLines(format_vrt_xml(raster), path, useBytes = TRUE)
  path
}
