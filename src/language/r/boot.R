# Starts the adapter, whose files come in environment variables so that nothing has to be installed.
# It lives apart from the global environment, so a student's `rm(list = ls())` or own `c` cannot touch it.

adapter <- new.env(parent = baseenv())
for (name in strsplit(Sys.getenv("LABCHECK_ADAPTER_FILES"), " ")[[1L]]) {
  eval(str2expression(Sys.getenv(name)), adapter)
  Sys.unsetenv(name)
}
invisible(adapter$serve())
