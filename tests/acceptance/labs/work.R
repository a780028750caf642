spread <- function(x) sqrt(mean((x - mean(x))^2))
means <- aggregate(mpg ~ cyl, mtcars, mean)
mpg.gap <- diff(range(means$mpg))
