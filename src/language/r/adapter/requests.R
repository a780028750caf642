# Answers each request: to call a function, evaluate an expression, run a test or assign a variable.

MAX_OUTPUT <- 100000L

answer <- function(request) {
  caught <<- NULL
  if (!is.null(request[["function"]])) return(call_function(request[["function"]], request$args, request$watch))
  if (!is.null(request[["assign"]])) return(assign_variable(request[["assign"]], request[["value"]]))
  parsed <- attempt(str2expression(request[["evaluate"]] %else% request[["test"]]))
  if (!is.null(parsed$error)) return(error_fields(parsed$error))
  if (is.null(request[["test"]])) evaluate(parsed$value, request$variables) else test(parsed$value, request$isolated)
}

# `write` turns the value into JSON.
outcome_fields <- function(outcome, names, write = encode) {
  follows <- list(follows = json_text(skipped_cause(names, outcome$error)))
  if (!is.null(outcome$error)) return(c(error_fields(outcome$error), follows))
  name <- if (is.atomic(outcome$value) && length(outcome$value) == 1L) names(outcome$value)
  c(list(value = write(outcome$value), name = json_text(name), need = json_need(caught$need)), follows)
}

absent <- function(name) {
  list(absent = "true", unwritten = json_text(name), follows = json_text(cause_of_absence(name)))
}

random_state <- function() get0(".Random.seed", globalenv(), inherits = FALSE)

call_function <- function(name, arguments, is_watched) {
  if (!is_own_function(name)) return(absent(name))
  if (is_stub(get(name, globalenv()))) {
    if (length(first_lost(name))) return(absent(name))
    return(error_fields(list(kinds = "NotImplementedError", message = "")))
  }
  # Advancing the generator first exposes code that sets the same seed on every call.
  if (isTRUE(is_watched)) stats::runif(1L)
  before <- random_state()
  fields <- outcome_fields(attempt(do.call(name, arguments, envir = globalenv())), name)
  c(fields, disturbed = if (isTRUE(is_watched) && !identical(before, random_state())) "true")
}

# The starter's packages serve an author's code even if the student has not attached them. They mask nothing.
with_starters_packages <- function(run) {
  outcome <- attempt(run())
  if (!"NameError" %in% outcome$error$kinds || length(outcome$error$frames)) return(outcome)
  packages <- setdiff(sub("^library[(](.*)[)]$", "\\1", program$imports), .packages())
  if (!length(packages)) return(outcome)
  for (package in packages) attempt(library(package, pos = length(search()) - 1L, character.only = TRUE))
  attempt(run())
}

# A name in the author's code that the student's has not assigned at all.
never_assigned <- function(outcome, names) {
  if ("NameError" %in% outcome$error$kinds && !length(outcome$error$frames)) {
    intersect(unknown_name(outcome$error$message), names)
  }
}

# The first of these names that is still as a starter leaves it.
still_blank <- function(names) {
  is_left <- function(name) {
    assigns_blank(assignments[[name]]$code) || is_stub(get0(name, globalenv(), inherits = FALSE))
  }
  Find(is_left, names)
}

evaluate <- function(code, variables) {
  names <- setdiff(all.names(code), names(variables))
  # A variable may be named like a function of R's, as `df` is. Alone, it means the variable.
  variable <- if (length(code) == 1L && is.name(code[[1L]])) names
  if (length(variable) && !exists(variable, globalenv(), inherits = FALSE)) return(absent(variable))
  outcome <- with_starters_packages(function() eval(code, list2env(as.list(variables), parent = globalenv())))
  unknown <- never_assigned(outcome, names)
  if (length(unknown) && is.null(lost_package)) return(absent(unknown))
  set_by <- if (length(variable)) assignments[[variable]]$key
  c(outcome_fields(outcome, names), unwritten = json_text(still_blank(names)), set_by = json_text(set_by))
}

# Gives what the code printed and its last value, as the console would show them.
test <- function(code, is_isolated) {
  scope <- if (is_isolated) new.env(parent = globalenv()) else globalenv()
  outcome <- with_starters_packages(function() {
    printed <- utils::capture.output({
      result <- withVisible(eval(code, scope))
      if (result$visible) print(result$value)
    })
    list(printed = paste(printed, collapse = "\n"), last = if (result$visible) result$value)
  })
  if (!is.null(outcome$error) && any(all.names(code) == "stopifnot" | startsWith(all.names(code), "expect_"))) {
    is_verdict <- !length(outcome$error$frames) && !"NameError" %in% outcome$error$kinds
    outcome$error$kinds <- c(if (is_verdict) "AssertionError", outcome$error$kinds)
  }
  write <- function(result) {
    json_object(c(output = json_text(substr(result$printed, 1L, MAX_OUTPUT)), last = test_value(result$last, code)))
  }
  unwritten <- never_assigned(outcome, all.names(code)) %else% still_blank(all.names(code))
  c(outcome_fields(outcome, all.names(code), write), unwritten = json_text(unwritten))
}

# A comparison passes only if it is TRUE throughout. With NULL it is empty, and `all.equal` fails with a text.
test_value <- function(value, code) {
  if (is.logical(value)) return(if (length(value) && isTRUE(all(value))) "true" else "false")
  if (is.character(value) && "all.equal" %in% all.names(code)) return("false")
  if (is.numeric(value) && length(value) == 1L) cells(value, 0L) else "null"
}

assign_variable <- function(name, value) {
  outcome <- attempt(assign(name, shaped_like(value, get(name, globalenv())), globalenv()))
  if (is.null(outcome$error)) list(value = "null") else error_fields(outcome$error)
}
