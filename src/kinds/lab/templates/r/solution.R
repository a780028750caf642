# Return the values, each minus their mean. Stop with an error if there are none.
center <- function(values) {
  # BEGIN SOLUTION
  if (length(values) == 0) stop("there are no values")
  values - mean(values)
  # END SOLUTION
}

# Center the `mpg` column of mtcars.
mpg <- center(mtcars$mpg) # SOLUTION
