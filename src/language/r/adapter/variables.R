# Gives a student's value the form of the solution's own, which the rest of the solution relies on.

shaped_like <- function(value, own) {
  if (is.data.frame(own)) return(table_like(value, own))
  if (is.list(own)) {
    value <- as.list(value)
    for (name in intersect(names(value), names(own))) value[name] <- list(shaped_like(value[[name]], own[[name]]))
    return(value)
  }
  if (is.data.frame(value)) value <- from_table(value, own)
  if (is.list(value)) value <- unlist(value)
  if (is.factor(own)) return(factor(value, union(levels(own), sort(value)), ordered = is.ordered(own)))
  if (is.character(own) && !is.character(value)) value[] <- as.character(value)
  if (inherits(own, "difftime") && inherits(value, "difftime")) units(value) <- units(own)
  if (inherits(own, "POSIXct")) value <- as.POSIXct(value)
  if (length(value) != length(own) || is.object(value)) return(value)
  # Names, and a matrix's or a table's layout, where the value has none of its own.
  if (is.null(attributes(value)) || identical(dim(value), dim(own))) {
    kept <- intersect(names(attributes(own)), c("names", "dim", "dimnames"))
    attributes(value) <- attributes(own)[kept]
  }
  if (is.table(own)) value <- as.table(value)
  value
}

from_table <- function(table, own) {
  if (length(dim(own)) == 2L) return(as.matrix(table))
  if (ncol(table) == 2L) structure(table[[2L]], names = as.character(table[[1L]])) else table[[1L]]
}

table_like <- function(value, own) {
  if (is.atomic(value) && !is.null(names(value)) && ncol(own) == 2L) {
    value <- structure(data.frame(utils::type.convert(names(value), as.is = TRUE), unname(value)), names = names(own))
  }
  value <- as.data.frame(value)
  if (setequal(names(value), names(own))) value <- value[names(own)]
  for (name in intersect(names(value), names(own))) value[[name]] <- shaped_like(value[[name]], unname(own[[name]]))
  if (inherits(own, "data.table")) return(data.table::as.data.table(value))
  if (inherits(own, "grouped_df")) return(dplyr::grouped_df(value, dplyr::group_vars(own)))
  if (inherits(own, "tbl_df")) tibble::as_tibble(value) else value
}
