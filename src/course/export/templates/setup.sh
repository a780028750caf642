#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
root=${AUTOGRADER_ROOT:-/autograder}

# The unprivileged user has to be able to read the Python made here.
umask 022
if ! python3 -c 'import ensurepip' 2> /dev/null; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install --yes python3 python3-venv
fi
python3 -m venv "$root/python"
@INSTALL_MODULES@

chmod 755 "$root/source/labcheck"
"$root/source/labcheck" --version
