# Runs a student's code, and turns an error into a reply: its kinds, their frames, and what this machine lacked.

JIT_LEVEL <- 3L
UNKNOWN_NAME <- "(?:object|could not find function) ['\"`]([^'\"`]+)['\"`](?: not found| of mode|$)"
NOT_WRITTEN <- "(?i)^(not (yet )?(implemented|written)|your code here|to ?do\\b)|^'\\.\\.\\.' used in an incorrect"
RAISERS <- c("stop", "stopifnot", "match.arg", "abort", "cli_abort")
# The first that fits a message says what was lacking. Its group, if it has one, is the name.
NEEDS <- c(
  module = "no package called ['\u2018]([\\w.]+)",
  module = "[Pp]ackage ['\u2018\"`]([\\w.]+)\\S* (?:required by .* could not be found|is required)",
  version = "not an exported object from 'namespace:([\\w.]+)",
  version = "namespace load failed for ['\u2018]([\\w.]+)",
  disk = "No space left on device|Disk quota exceeded",
  sandbox = "Permission denied|Function not implemented|cannot open URL|resolve host|cannot popen|unable to fork",
  sandbox = "error in running command|system call failed|unable to start|RStudio not running|file choice cancelled",
  file = "cannot open (?:\\w+ )?file '([^']*)'",
  file = "'([^']*)' does not exist",
  file = "does not exist: ['\u2018]([^'\u2019]*)",
  sandbox = "cannot open (?:the )?connection|cannot read from connection"
)
# Functions that a student's own computer may have, where this one's R or package is older.
NEWER <- list(
  R = c("%||%", "%notin%", "array2DF", "grepv", "sort_by", "Tailcall"),
  dplyr = c("case_match", "consecutive_id", "cross_join", "join_by", "pick", "reframe"),
  purrr = c("list_c", "list_cbind", "list_flatten", "list_rbind", "map_vec"),
  stringr = c("str_equal", "str_like", "str_split_1", "str_split_i"),
  tidyr = c("separate_longer_delim", "separate_wider_delim", "separate_wider_position", "separate_wider_regex")
)

# The first thing that the running statement or call has lacked and gone on without, as an error.
caught <- NULL
last_noted <- NA

group_of <- function(pattern, text) regmatches(text, regexec(pattern, text, perl = TRUE))[[1L]]

message_of <- function(condition) {
  text <- tryCatch(paste(conditionMessage(condition), collapse = " "), error = function(error) "")
  text <- iconv(enc2utf8(text), "UTF-8", "UTF-8", sub = "byte")
  gsub(paste0(folder, "/"), "", substr(text, 1L, 2000L), fixed = TRUE)
}

unknown_name <- function(message) group_of(UNKNOWN_NAME, message)[2L]

need_of <- function(message) {
  for (at in seq_along(NEEDS)) {
    found <- group_of(NEEDS[[at]], message)
    if (length(found)) return(c(names(NEEDS)[[at]], c(found, "")[[2L]]))
  }
  owner <- names(Filter(function(functions) unknown_name(message) %in% functions, NEWER))
  if (any(owner %in% c("R", .packages()))) c("version", owner)
}

# Before version 1.1, dplyr takes `.by` for the name of a new column, and gives a wrong result with no error.
ignored_argument <- function(code) {
  is_old <- isNamespaceLoaded("dplyr") && !exists("reframe", asNamespace("dplyr"), inherits = FALSE)
  if (is_old && any(grepl(" .by = ", deparse(code, 500L), fixed = TRUE))) {
    list(kinds = "error", message = "this dplyr is too old to know `.by`", need = c("version", "dplyr"))
  }
}

note <- function(condition) {
  level <- .Internal(enableJIT(0L))
  on.exit(.Internal(enableJIT(level)))
  # A loop may catch the same error thousands of times.
  if (length(caught) || identical(condition$message, last_noted)) return()
  message <- message_of(condition)
  need <- need_of(message)
  last_noted <<- if (is.null(need)) condition$message else NA
  if (length(need)) caught <<- list(kinds = "error", message = message, need = need)
}

# Gives a list with the `value` of `code`, or else its `error`.
attempt <- function(code) {
  calls <- NULL
  # Compiling the adapter would take longer than running it, so only the student's code is compiled.
  on.exit(.Internal(enableJIT(0L)))
  tryCatch(
    withCallingHandlers(
      {
        .Internal(enableJIT(JIT_LEVEL))
        list(value = code)
      },
      error = function(error) calls <<- sys.calls(),
      warning = on_warning,
      message = on_message
    ),
    error = function(error) {
      .Internal(enableJIT(0L))
      list(error = describe(error, calls))
    }
  )
}

# Standard error is kept for a crash's last words.
on_message <- function(message) {
  if (!inherits(message, "packageStartupMessage")) cat(conditionMessage(message), file = output)
  tryInvokeRestart("muffleMessage")
}

# R gives the name of a file that it cannot open in a warning, before the error.
on_warning <- function(warning) {
  if (any(grepl("open|package|command|system call", conditionMessage(warning), useBytes = TRUE))) note(warning)
  if (getOption("warn") < 2L) tryInvokeRestart("muffleWarning")
}

called_name <- function(call) {
  called <- if (is.call(call)) call[[1L]]
  if (is.call(called) && identical(called[[1L]], quote(`::`))) called <- called[[3L]]
  if (is.name(called)) as.character(called) else ""
}

# A call's source reference is the line that made it, so it lies in the function called before.
frames_of <- function(calls) {
  frames <- list()
  for (at in which(!vapply(calls, function(call) is.null(attr(call, "srcref")), NA))) {
    reference <- attr(calls[[at]], "srcref")
    origin <- attr(reference, "srcfile")
    if (!isTRUE(origin$is_students)) next
    within <- Filter(is_own_function, vapply(calls[seq_len(at - 1L)], called_name, ""))
    frames[[length(frames) + 1L]] <- json_frame(reference[[1L]], origin$cell, c("", within)[[length(within) + 1L]])
  }
  unique(unlist(frames))
}

is_own_function <- function(name) nzchar(name) && is.function(get0(name, globalenv(), inherits = FALSE))

json_frame <- function(line, cell, within = "") {
  json_list(c(json_text(program$file), sprintf("%d", line), json_text(within), sprintf("%d", cell)))
}

last <- function(items, count) items[seq_along(items) > length(items) - count]

# The judge knows some kinds of error by Python's names, so an error has those beside its classes.
describe <- function(error, calls) {
  calls <- last(as.list(calls), 100L)
  message <- message_of(error)
  is_raised <- function(call) called_name(call) %in% RAISERS && !is.null(attr(call, "srcref"))
  is_refusal <- any(vapply(calls, is_raised, NA)) || is_own_refusal(calls)
  kinds <- c(
    NotImplementedError = grepl(NOT_WRITTEN, message, perl = TRUE),
    NameError = !is.na(unknown_name(message)),
    MemoryError = grepl("^cannot allocate (vector|memory)|memory (exhausted|limit)", message),
    ValueError = is_refusal
  )
  list(
    kinds = c(names(kinds)[kinds], class(error)),
    message = message,
    frames = last(frames_of(calls), 6L),
    need = caught$need %else% need_of(message)
  )
}

# A function with no braces leaves no source reference.
is_own_refusal <- function(calls) {
  called <- vapply(calls, called_name, "")
  any(vapply(called[which(called %in% RAISERS) - 1L], is_own_function, NA))
}

error_fields <- function(error) {
  list(
    error = json_text("Error"),
    kinds = json_list(json_text(error$kinds)),
    message = json_text(substr(error$message, 1L, 500L)),
    frames = json_list(error$frames),
    need = json_need(error$need)
  )
}

json_need <- function(need) if (length(need)) json_list(json_text(need))
