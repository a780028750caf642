# What can be told of a statement without running it: the names that it assigns and uses, and whether it is a blank.

ASSIGNERS <- c("<-", "=", "<<-", "%<>%", "for", "assign")
# data.table changes its first argument in place.
CHANGERS <- c("set", "setDT", "setDF", "setnames", "setorder", "setorderv", "setkey", "setcolorder")
# These assign names that the statement does not show.
LOADERS <- c("source", "sys.source", "load", "attach", "list2env")
ANY_NAME <- "*"

# `table`, in `table$x[1]` and in `names(table)`.
root_name <- function(target) {
  while (is.call(target) && length(target) > 1L) target <- target[[2L]]
  if (is.name(target) || is.character(target)) as.character(target)
}

assigned_names <- function(code, assigners = c(ASSIGNERS, CHANGERS, ":=")) {
  if (!is.call(code) || !any(all.names(code) %in% assigners)) return(NULL)
  called <- called_name(code)
  if (called == "function") return(NULL)
  # Within `local` and its like, only `<<-` reaches a global name.
  if (called %in% c("local", "within", "with")) assigners <- "<<-"
  changes <- called %in% assigners || (called == "[" && ":=" %in% all.names(code))
  own <- if (changes && called != ":=" && length(code) > 1L) root_name(code[[2L]])
  c(own, unlist(lapply(as.list(code)[-1L], assigned_names, assigners), use.names = FALSE))
}

# The global names that a function uses when it is called. One that it assigns too may be read first.
free_names <- function(definition) setdiff(all.names(body(definition)), names(formals(definition)))

# The global names that a function assigns when it is called.
written_names <- function(definition) assigned_names(body(definition), "<<-")

is_assignment <- function(code) called_name(code) %in% c("<-", "=") && length(code) == 3L

is_blank <- function(code) is.null(code) || identical(code, quote(...))

# `x <- NULL`, `x <- NA` or `x <- ...`, as a starter leaves a variable. `x$column <- NULL` is work.
assigns_blank <- function(code) {
  is_assignment(code) && is.name(code[[2L]]) && (is_blank(code[[3L]]) || identical(code[[3L]], NA))
}

# Whether a function has only blanks in it.
is_stub <- function(definition) {
  if (!is.function(definition) || is.primitive(definition)) return(FALSE)
  steps <- body(definition)
  steps <- if (called_name(steps) == "{") as.list(steps)[-1L] else list(steps)
  blanked <- NULL
  for (step in steps) {
    if (called_name(step) == "return") step <- if (length(step) > 1L) step[[2L]]
    if (assigns_blank(step)) {
      blanked <- c(blanked, root_name(step[[2L]]))
    } else if (!is_blank(step) && !(is.name(step) && as.character(step) %in% blanked)) {
      return(FALSE)
    }
  }
  TRUE
}
