# Tracks which names a skipped statement left unset or stale, so that a failed call can be traced to it.

# Without the package that replaces them, these mean something else and may not fail.
MASKED <- c("filter", "lag", "intersect", "setdiff", "union", "date", "select", "recode", "summarize", "Arima")
ATTACHERS <- c("library", "require", "p_load")

# For each lost name, the key of the skipped statement that should have set it or one of its inputs.
lost <- character()
# The key of the first statement that could not attach a package.
lost_package <- NULL
# By name: the statement that last assigned it, and its key.
assignments <- new.env()

`%else%` <- function(value, otherwise) if (length(value)) value else otherwise

own_functions <- function(names) {
  Filter(is.function, mget(intersect(as.character(names), names(globalenv())), globalenv()))
}

# These names, and those that the student's functions among them use.
reach <- function(names) {
  waiting <- names
  while (length(waiting)) {
    functions <- own_functions(waiting)
    waiting <- setdiff(unlist(lapply(functions, free_names)), names)
    names <- c(names, waiting)
  }
  names
}

first_lost <- function(names) {
  keys <- lost[names[names %in% names(lost)]]
  if (length(keys)) keys[[1L]]
}

cause_of_absence <- function(name) first_lost(c(name, ANY_NAME))

# The key of the skipped statement that may explain an error or a wrong result from these names.
skipped_cause <- function(names, error = NULL) {
  if (!length(lost) && is.null(lost_package)) return(NULL)
  if ("NotImplementedError" %in% error$kinds) return(NULL)
  names <- reach(names)
  unknown <- if ("NameError" %in% error$kinds) unknown_name(error$message)
  lacks_function <- length(unknown) || any(grepl("no applicable method|unused argument", error$message))
  # With no error, a name that has no value at all was not read: it is a column's, or a local one.
  if (is.null(error)) names <- Filter(function(name) exists(name, globalenv()), names)
  c(
    first_lost(c(unknown, names, if (length(unknown)) ANY_NAME)),
    if (lacks_function || any(names %in% MASKED)) lost_package
  )[1L]
}

# The names whose values a statement reads. Defining a function reads none.
read_names <- function(code) {
  if (!is_assignment(code) || !is.name(code[[2L]])) return(all.names(code))
  if (called_name(code[[3L]]) != "function") all.names(code[[3L]])
}

changed_names <- function(code) {
  called <- own_functions(read_names(code))
  unique(c(assigned_names(code), unlist(lapply(called, written_names), use.names = FALSE)))
}

record_run <- function(code, key) {
  cause <- skipped_cause(read_names(code))
  for (name in changed_names(code)) {
    if (!nzchar(name)) next
    assignments[[name]] <- list(code = code, key = key)
    lost <<- lost[names(lost) != name]
    if (length(cause)) lost[[name]] <<- cause
  }
}

record_skip <- function(code, key) {
  used <- read_names(code)
  if (any(used %in% ATTACHERS)) lost_package <<- lost_package %else% key
  lost[c(changed_names(code), if (any(used %in% LOADERS)) ANY_NAME)] <<- key
}

# Returns the key of the earlier skipped statement that caused the failure, if there is one.
record_failure <- function(code, key, error) {
  earlier <- if (is.null(error$need)) skipped_cause(read_names(code), error)
  record_skip(code, earlier %else% key)
  earlier
}

# For a cell that does not run at all.
record_unparsed <- function(lines, key) {
  targets <- regexpr("^\\s*\\K[\\w.]+(?=\\S*\\s*(<-|=(?!=)))|->\\s*\\K[\\w.]+", lines, perl = TRUE)
  lost[regmatches(lines, targets)] <<- key
  if (any(grepl("(library|require)\\(", lines))) lost_package <<- lost_package %else% key
}
