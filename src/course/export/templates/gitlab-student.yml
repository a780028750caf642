# Checks this repository's answers on every push. It gives feedback, not a grade.
check:
  image: python:3.12
  timeout: 10 minutes
  script:
    - |
      @INSTALL_LABCHECK@
      @INSTALL_MODULES@
    - |
      labcheck check @OPTIONS@ --format text \
        --format junit --output labcheck.xml --format html --output labcheck.html
  artifacts:
    when: always
    paths: [labcheck.html]
    reports:
      junit: labcheck.xml
