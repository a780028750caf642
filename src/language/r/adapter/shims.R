# Replaces the functions that suit only the student's own computer, or that would end or derail this process.

nothing <- function(...) invisible()

replace_in <- function(place, replacements) {
  for (name in intersect(names(replacements), names(place))) {
    unlockBinding(name, place)
    assign(name, replacements[[name]], place)
    lockBinding(name, place)
  }
}

replace_in_package <- function(package, replacements) {
  replace_in(asNamespace(package), replacements)
  replace_in(as.environment(paste0("package:", package)), replacements)
}

real <- mget(c("setwd", "file"), baseenv())

# Only a folder of the submission can be entered. One on the student's own computer is taken for the
# submission's folder of that name, or else for its top.
set_folder <- function(dir) {
  before <- getwd()
  path <- tryCatch(gsub("\\", "/", dir[[1L]], fixed = TRUE), error = function(error) "/")
  guesses <- c(path, if (grepl("^([/~]|[A-Za-z]:)", path)) c(file.path(folder, basename(path)), folder))
  guesses <- normalizePath(guesses[dir.exists(guesses)], "/")
  inside <- guesses[startsWith(paste0(guesses, "/", recycle0 = TRUE), paste0(folder, "/"))]
  if (length(inside)) real$setwd(inside[[1L]])
  invisible(before)
}

refuse_quit <- function(...) stop("quit() ends the program", call. = FALSE)

# Standard input carries labcheck's requests, so the student's code gets an empty one.
open_file <- function(description = "", ...) {
  real$file(if (identical(description, "stdin")) nullfile() else description, ...)
}

close_connections <- function() {
  for (level in seq_len(sink.number())) sink()
  sink(type = "message")
  for (number in setdiff(getAllConnections(), c(0:2, requests))) close(getConnection(number))
}

note_missing <- function(name) note(simpleError(sprintf("cannot open file '%s'", name)))

# These see what a student's own code lacks and goes on without, to explain a later failure.
WATCHERS <- list(
  try = function(expr, ...) base::try(withCallingHandlers(expr, error = note), ...),
  tryCatch = function(expr, ...) base::tryCatch(withCallingHandlers(expr, error = note, warning = note), ...),
  file.exists = function(...) {
    found <- base::file.exists(...)
    if (!all(found)) note_missing(c(...)[!found][[1L]])
    found
  },
  list.files = function(path = ".", ...) {
    found <- base::list.files(path, ...)
    if (!length(found)) note_missing(path[1L])
    found
  },
  require = function(package, ..., character.only = FALSE) {
    name <- if (character.only) package else as.character(substitute(package))
    has_package(name) && invisible(base::require(name, ..., character.only = TRUE))
  },
  requireNamespace = function(package, ...) has_package(package)
)

has_package <- function(name) {
  !inherits(base::try(withCallingHandlers(loadNamespace(name), error = note), silent = TRUE), "try-error")
}

prepare_session <- function() {
  if (!l10n_info()[["UTF-8"]]) suppressWarnings(Sys.setlocale("LC_CTYPE", "en_US.UTF-8"))
  replace_in(baseenv(), list(
    # Loading utils asks for `uname`, and the sandbox starts no program.
    Sys.which = function(names) structure(character(length(names)), names = names),
    setwd = set_folder, quit = refuse_quit, q = refuse_quit, file = open_file,
    closeAllConnections = close_connections,
    file.choose = function(...) stop("file choice cancelled")
  ))
  for (package in c("methods", "datasets", "utils", "grDevices", "graphics", "stats")) attachNamespace(package)
  idle <- c("install.packages", "update.packages", "remove.packages", "View", "fix", "browseURL", "file.edit")
  replace_in_package("utils", sapply(idle, function(name) nothing))
  screens <- sapply(c("x11", "X11", "quartz", "windows"), function(name) open_device)
  replace_in_package("grDevices", screens)
  # Only code outside packages looks here, and neither `rm` nor `detach` clears it.
  list2env(c(WATCHERS, screens), as.environment("Autoloads"))
  # parallel counts the cores with a shell command.
  setHook(packageEvent("parallel", "onLoad"), function(...) {
    replace_in(asNamespace("parallel"), list(detectCores = function(...) 1L))
  })
  options(device = open_device, mc.cores = 1L, keep.parse.data = FALSE)
}
