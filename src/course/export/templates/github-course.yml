# Self-tests the course on every push, and grades a class when run by hand. Keep this repository private.
name: labcheck
on:
  push:
  pull_request:
  workflow_dispatch:
    inputs:
      submissions:
        description: The folder or zip of submissions in this repository
        default: submissions
permissions:
  contents: read

jobs:
  course:
    runs-on: ubuntu-latest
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
      - name: Verify
        run: |
          labcheck verify @OPTIONS@
      # Commit results/ from the artifact, and the next run keeps its marks and its hidden cases.
      - name: Grade
        if: github.event_name == 'workflow_dispatch'
        env:
          SUBMISSIONS: ${{ inputs.submissions }}
        run: |
          labcheck grade "$SUBMISSIONS" --out results @OPTIONS@@VARIANTS@
      - uses: actions/upload-artifact@v4
        if: github.event_name == 'workflow_dispatch'
        with:
          name: results
          path: results
          include-hidden-files: true
