# The population standard deviation of a vector.
spread <- function(x) {
  sqrt(mean((x - mean(x))^2)) # SOLUTION
}

# From mtcars: a data frame with the mean `mpg` for each `cyl`, and the range of those means.
means <- aggregate(mpg ~ cyl, mtcars, mean) # SOLUTION
gap <- max(means$mpg) - min(means$mpg) # SOLUTION
