# Self-tests the course on every push, and grades a class when run by hand. Keep this project private.
default:
  image: python:3.12
  before_script:
    - |
      @INSTALL_LABCHECK@
      @INSTALL_MODULES@

variables:
  SUBMISSIONS:
    description: The folder or zip of submissions in this repository
    value: submissions

verify:
  stage: test
  script:
    - |
      labcheck verify @OPTIONS@

# Commit results/ from the artifacts, and the next run keeps its marks and its hidden cases.
grade:
  stage: deploy
  when: manual
  script:
    - |
      labcheck grade "$SUBMISSIONS" --out results @OPTIONS@@VARIANTS@
  artifacts:
    access: developer
    paths: [results/]
