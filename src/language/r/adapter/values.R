# A result as JSON, with a `$type` for what JSON lacks. docs/r.md says what each R value becomes.

# More items than labcheck takes in one result.
MAX_ITEMS <- 6e6
MAX_DEPTH <- 50L
MISSING <- "NaN"
items_left <- MAX_ITEMS

encode <- function(value) {
  items_left <<- MAX_ITEMS
  if (!is.object(value) && is.atomic(value) && length(value) < 1000L) return(plain(value, 0L))
  # Converting a large result is our work, so the call's time ends here.
  send("returned")
  tryCatch(suppressWarnings(plain(value, 0L)), error = function(error) {
    opaque(if (items_left < 0) "very large" else class(value)[[1L]])
  })
}

opaque <- function(kind) json_typed("opaque", json_text(kind))

plain <- function(value, depth) {
  if (is.null(value)) return("null")
  if (inherits(value, "POSIXlt")) value <- as.POSIXct(value)
  if (inherits(value, "Matrix")) value <- as.matrix(value)
  if (is.data.frame(value)) return(data_frame(value, depth))
  is_model <- is.list(value) && inherits(value, c("lm", "gg", "trellis"))
  if (is_model || !(is.atomic(value) || is.list(value))) return(opaque(class(value)[[1L]]))
  items <- cells(value, depth)
  if (length(dim(value)) > 1L) return(by_rows(items, dim(value)))
  labels <- names(value)
  is_labelled <- !is.null(labels) && !anyNA(labels) && all(nzchar(labels))
  if (is.list(value) && is.null(dim(value))) {
    if (!is_labelled || anyDuplicated(labels) || "$type" %in% labels) return(json_list(items))
    return(json_object(structure(items, names = labels)))
  }
  # The name on a single value, as `quantile` and `coef` leave one, says only where it came from.
  if (length(items) == 1L) return(items)
  # `table` names a count of missing values NA.
  if (!length(items) || !(is_labelled || anyNA(labels))) return(json_list(items))
  json_table("series", json_column("null", items), json_column("null", label_cells(labels)))
}

# Each item of a vector or a list.
cells <- function(value, depth) {
  items_left <<- items_left - length(value)
  if (is.list(value) && sum(as.numeric(lengths(unclass(value)))) > items_left) items_left <<- -1
  if (items_left < 0 || depth > MAX_DEPTH) stop("the value is too large")
  if (inherits(value, "POSIXlt")) value <- as.POSIXct(value)
  if (is.list(value)) return(vapply(unclass(value), plain, "", depth + 1L, USE.NAMES = FALSE))
  items <- if (is.factor(value)) {
    label_cells(levels(value))[as.integer(value)]
  } else if (inherits(value, "Date")) {
    json_typed("datetime", json_text(format(as.Date(value), "%Y-%m-%d")))
  } else if (inherits(value, "POSIXct")) {
    moments(as.numeric(value))
  } else if (inherits(value, c("difftime", "Duration", "Period"))) {
    seconds <- if (isS4(value)) as.numeric(value) else as.numeric(value, units = "secs")
    json_typed("duration", sprintf("%.0f", round(seconds * 1e6) * 1e3))
  } else if (inherits(value, "integer64")) {
    as.character(value)
  } else {
    bare <- as.vector(unclass(value))
    switch(typeof(bare),
      logical = c("false", "true")[bare + 1L],
      character = json_text(bare),
      complex = json_typed("complex", paste0("[", numbers(Re(bare)), ",", numbers(Im(bare)), "]")),
      numbers(as.numeric(bare))
    )
  }
  items[as.vector(is.na(value))] <- MISSING
  items
}

numbers <- function(values) {
  items <- sprintf("%.17g", values + 0)
  # Without a decimal point these would count as whole numbers, which must match to the last digit.
  is_large <- is.finite(values) & abs(values) >= 1e15
  items[is_large] <- sprintf("%.17e", values[is_large])
  items[is.infinite(values)] <- ifelse(values[is.infinite(values)] > 0, "Infinity", "-Infinity")
  items
}

# R runs in UTC here, so a time with no zone and a date at its midnight are what they seem.
moments <- function(seconds) {
  micro <- round(seconds * 1e6)
  whole <- format(.POSIXct(micro %/% 1e6, "UTC"), "%Y-%m-%dT%H:%M:%S")
  json_typed("datetime", json_text(sprintf("%s.%06.0f", whole, micro %% 1e6)))
}

# R keeps names and a factor's levels as text, whatever they were made from, so they are read back.
label_cells <- function(labels) {
  known <- labels[!is.na(labels)]
  read <- suppressWarnings(as.numeric(labels))
  is_number <- is.finite(read) & (labels == as.character(read) | labels == sprintf("%.0f", read))
  items <- if (all(is_number | is.na(labels))) {
    # With a decimal point, labels such as 0 and 1 are not taken for row numbers.
    sub("^(-?[0-9]+)$", "\\1.0", numbers(read))
  } else if (all(known %in% c("TRUE", "FALSE"))) {
    tolower(labels)
  } else {
    json_text(labels)
  }
  items[is.na(labels)] <- MISSING
  items
}

by_rows <- function(items, sizes) {
  if (length(sizes) == 1L) return(json_list(items))
  rows <- matrix(items, sizes[[1L]])
  json_list(vapply(seq_len(sizes[[1L]]), function(row) by_rows(rows[row, ], sizes[-1L]), ""))
}

json_column <- function(name, items) paste0("[", name, ",", json_list(items), "]")

json_table <- function(type, columns, index) {
  json_typed(type, paste0(json_list(columns), ",\"index\":", json_list(index)))
}

data_frame <- function(table, depth) {
  columns <- flat_columns(table)
  column <- function(at) json_column(json_text(names(columns)[[at]]), cells(columns[[at]], depth + 1L))
  labels <- attr(table, "row.names")
  index <- if (are_labels(labels, columns)) json_column("null", label_cells(labels))
  json_table("table", vapply(seq_along(columns), column, ""), index)
}

# `aggregate` and `scale` put a matrix in one column. It counts as the columns that R prints.
flat_columns <- function(table) {
  flat <- function(name, column) {
    if (length(dim(column)) != 2L) return(structure(list(column), names = name))
    inner <- flat_columns(as.data.frame(unclass(column)))
    structure(inner, names = if (length(inner) == 1L) name else paste(name, names(inner), sep = "."))
  }
  do.call(c, unname(Map(flat, names(table), unclass(table))))
}

# Row names are often left over: the numbers of a subset's rows, or a copy of a column.
are_labels <- function(labels, columns) {
  is_copy <- function(column) is.atomic(column) && identical(as.character(column), labels)
  is.character(labels) && length(labels) &&
    !(length(columns) > 1L && all(grepl("^[0-9.]+$", labels))) &&
    !any(vapply(columns, is_copy, NA))
}
