# Plots go to a device that keeps nothing, except in the cells whose pictures a marker will see.

MAX_PICTURES <- 8L
BASE64 <- c(LETTERS, letters, 0:9, "+", "/")
is_drawing <- FALSE

picture_files <- function() list.files(tempdir(), "^labcheck-picture-", full.names = TRUE)

open_device <- function(...) {
  path <- file.path(tempdir(TRUE), "labcheck-picture-%03d.png")
  open_png <- function() grDevices::png(path, width = 7, height = 5, units = "in", res = 90)
  # An R that cannot write PNG leaves the marker with the code and any saved pictures.
  if (!is_drawing || inherits(try(suppressWarnings(open_png()), silent = TRUE), "try-error")) grDevices::pdf(NULL)
  invisible()
}

start_drawing <- function() {
  try(grDevices::graphics.off(), silent = TRUE)
  is_drawing <<- TRUE
}

# The pictures drawn since `start_drawing`, as PNG in Base64.
end_drawing <- function() {
  try(grDevices::graphics.off(), silent = TRUE)
  is_drawing <<- FALSE
  files <- picture_files()
  on.exit(unlink(files))
  read <- function(file) base64(readBin(file, "raw", file.size(file)))
  vapply(files[seq_along(files) <= MAX_PICTURES], read, "", USE.NAMES = FALSE)
}

base64 <- function(bytes) {
  padding <- -length(bytes) %% 3L
  triples <- colSums(matrix(c(as.integer(bytes), integer(padding)), 3L) * c(65536, 256, 1))
  digits <- BASE64[rbind(triples %/% 262144, triples %/% 4096, triples %/% 64, triples) %% 64 + 1]
  digits[length(digits) + 1L - seq_len(padding)] <- "="
  paste(digits, collapse = "")
}
