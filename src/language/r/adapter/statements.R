# Runs the student's code one top-level statement at a time, and goes on past those that fail.

# Printing these would open a browser or a pager.
NEVER_PRINTED <- c("htmlwidget", "shiny.appobj", "help_files_with_topic", "hsearch", "packageIQR", "vignette")

split_lines <- function(text) strsplit(text, "\n", fixed = TRUE)[[1L]]

# Gives a list with the `statements`, or else the `error`.
parse_lines <- function(lines, cell = NULL) {
  origin <- srcfilecopy("code", lines)
  origin$is_students <- TRUE
  origin$cell <- cell
  tryCatch(
    list(statements = suppressWarnings(parse(text = lines, srcfile = origin, keep.source = TRUE, encoding = "UTF-8"))),
    error = function(error) {
      message <- split_lines(message_of(error))[[1L]]
      line <- as.integer(group_of("(?:code:|<input>:|line )(\\d+)", message)[2L])
      frame <- json_frame(if (is.na(line)) 1L else max(1L, min(line, length(lines))), cell)
      list(error = list(kinds = "SyntaxError", message = sub("^code:[0-9:]+ ", "", message), frames = frame))
    }
  )
}

announce <- function(key, line, cell) {
  caught <<- NULL
  send("statement", list(key = json_text(key), frames = json_list(json_frame(line, cell))))
}

report_skip <- function(key, error, more = NULL) send("skipped", c(key = json_text(key), more, error_fields(error)))

# `chosen` picks statements by their positions, as a chunk's `eval` may.
run_statements <- function(statements, cell = NULL, chosen = TRUE) {
  places <- attr(statements, "srcref")
  for (at in intersect(seq_along(statements), seq_along(statements)[chosen])) {
    line <- places[[at]][[1L]]
    key <- sprintf("%d:%d:%d", cell %else% 0L, line, places[[at]][[5L]])
    if (key %in% program$skip) {
      record_skip(statements[[at]], key)
    } else {
      announce(key, line, cell)
      run_statement(statements[[at]], key)
    }
  }
}

run_statement <- function(code, key) {
  outcome <- if (!is_idle(code)) attempt(withVisible(eval(code, globalenv())))
  error <- if (isTRUE(outcome$value$visible)) show(outcome$value$value) else outcome$error
  # `require` only warns, but alone on its line it is meant as `library` is.
  if (called_name(code) == "require" && length(caught)) error <- caught
  error <- error %else% ignored_argument(code)
  if (!is.null(error)) return(report_skip(key, error, list(follows = json_text(record_failure(code, key, error)))))
  record_run(code, key)
  if (length(caught)) {
    record_skip(code, key)
    report_skip(key, caught, list(caught = "true"))
  }
  pause(key)
}

# A blank of the starter's, or a setting for knitr, which need not be installed.
is_idle <- function(code) {
  if (is_assignment(code)) return(identical(code[[3L]], quote(...)))
  identical(code, quote(...)) || (is.call(code) && any(all.names(code[[1L]]) %in% c("opts_chunk", "opts_knit")))
}

# Prints a statement's value as the console would, if anyone will see it. Printing a ggplot draws it,
# and only that gives its error, since `check` and `grade` must agree.
show <- function(value) {
  is_plot <- inherits(value, c("gg", "trellis", "gtable"))
  if (inherits(value, NEVER_PRINTED) || !(is_drawing || (!is_plot && program$print_bytes > 0))) return(NULL)
  before <- caught
  on.exit(caught <<- before)
  error <- attempt(eval(quote(base::print(x)), list(x = value), globalenv()))$error
  if (is_plot) error
}

# Returns the error if the file does not parse.
run_script <- function() {
  parsed <- parse_lines(readLines(program$file, warn = FALSE, encoding = "UTF-8"))
  if (is.null(parsed$error)) run_statements(parsed$statements)
  parsed$error
}

run_cell <- function(cell, text) {
  key <- sprintf("%d:1:cell", cell)
  lines <- split_lines(text)
  if (key %in% program$skip) return(record_unparsed(lines, key))
  announce(key, 1L, cell)
  if (length(program$before_each_cell)) attempt(eval(str2expression(program$before_each_cell), globalenv()))
  chosen <- chosen_statements(lines)
  if (isFALSE(chosen) && is.null(caught)) return()
  # A chunk that is left out for want of a package or a file might have run on the student's computer.
  parsed <- if (isFALSE(chosen)) list(error = caught) else parse_lines(lines, cell)
  if (is.null(parsed$error)) return(run_statements(parsed$statements, cell, chosen))
  record_unparsed(lines, key)
  report_skip(key, parsed$error)
}

# A chunk's `eval`, where it is an expression. One that cannot be worked out leaves the chunk to run.
chosen_statements <- function(lines) {
  option <- lines[startsWith(lines, "#| eval: !expr ")]
  if (!length(option)) return(TRUE)
  chosen <- attempt(eval(str2lang(substring(option[[1L]], 16L)), globalenv()))$value
  is_positions <- is.numeric(chosen) && !anyNA(chosen) && (all(chosen >= 0) || all(chosen <= 0))
  if (isFALSE(chosen) || is_positions) chosen else TRUE
}

run_cells <- function() {
  for (entry in program$cells) {
    cell <- as.integer(entry[[1L]])
    is_wanted <- cell %in% program$drawn_cells
    if (is_wanted) start_drawing()
    if (nzchar(entry[[2L]])) run_cell(cell, entry[[2L]])
    pause(sprintf("cell %d", cell))
    if (is_wanted) send("pictures", list(cell = sprintf("%d", cell), png = json_list(json_text(end_drawing()))))
  }
}
