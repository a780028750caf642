# Loads the student's program, and then answers each call.

folder <- normalizePath(getwd(), "/")
program <- NULL

answer_calls <- function() {
  while (!is.null(request <- next_request())) send(request$id, answer(request))
}

# Answers the calls that belong at a place, if there are any.
pause <- function(key) {
  if (!key %in% program$pauses) return()
  send("paused", list(key = json_text(key)))
  answer_calls()
  send("resumed")
}

serve <- function() {
  prepare_session()
  program <<- next_request()
  send("started")
  syntax_error <- if (is.null(program$cells)) run_script() else run_cells()
  if (!is.null(syntax_error)) return(send("loaded", error_fields(syntax_error)))
  send("loaded")
  answer_calls()
}
