# The lines that pass between labcheck and this process. Requests come as R source, and replies go as JSON.

# R cannot move its standard output, so a message shares it with what the student prints, behind this mark.
MARK <- "\036"
output <- getConnection(1L)
requests <- file("stdin", "r")

# NULL for the empty line that ends the calls at a pause, and at the end of the input.
next_request <- function() {
  line <- readLines(requests, 1L, warn = FALSE, encoding = "UTF-8")
  if (length(line) && nzchar(line)) eval(parse(text = line, keep.source = FALSE, encoding = "UTF-8"), baseenv())
}

# Each field is JSON already. Those that are NULL are left out.
send <- function(id, fields = NULL) {
  writeLines(paste0(MARK, json_object(c(id = json_text(id), unlist(fields)))), output, useBytes = TRUE)
  flush(output)
}

json_text <- function(texts) {
  if (is.null(texts)) return(NULL)
  texts <- iconv(enc2utf8(as.character(texts)), "UTF-8", "UTF-8", sub = "byte")
  if (any(grepl("[\001-\037\"\\\\]", texts, perl = TRUE, useBytes = TRUE))) {
    texts <- gsub("([\"\\\\])", "\\\\\\1", texts, perl = TRUE)
    for (code in 1:31) texts <- gsub(intToUtf8(code), sprintf("\\u%04x", code), texts, fixed = TRUE)
  }
  paste0("\"", texts, "\"", recycle0 = TRUE)
}

json_list <- function(items) paste0("[", paste(items, collapse = ","), "]")

json_object <- function(fields) {
  paste0("{", paste0(json_text(names(fields)), ":", fields, collapse = ",", recycle0 = TRUE), "}")
}

json_typed <- function(type, values) paste0("{\"$type\":\"", type, "\",\"value\":", values, "}", recycle0 = TRUE)
