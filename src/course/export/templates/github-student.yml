# Checks this repository's answers on every push. It gives feedback, not a grade.
name: labcheck
on: [push, workflow_dispatch]
permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        run: |
          @INSTALL_LABCHECK@
          @INSTALL_MODULES@
      - name: Check
        run: |
          labcheck check @OPTIONS@ --format github
