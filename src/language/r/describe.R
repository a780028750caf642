# Says how this R is started, and where its packages are. Each line is a name and a value.

settings <- Sys.getenv(c("R_SHARE_DIR", "R_DOC_DIR", "R_INCLUDE_DIR", "LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"))
facts <- c(
  settings[nzchar(settings)],
  R_HOME = R.home(),
  R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep),
  bin = R.home("bin"),
  old = if (getRversion() < "4.1") R.version.string
)
writeLines(enc2utf8(paste0("labcheck ", names(facts), "=", facts)), useBytes = TRUE)
