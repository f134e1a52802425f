# Records coda's values for the chains of inputs.py:
#   Rscript tests/coda/record.R > tests/coda/recorded.csv
library(coda)

cases <- list(long = c(3, 5000), odd = c(2, 4003), short = c(4, 57))

uniform <- function() {
  state <<- (state * 16807) %% 2147483647
  state / 2147483647
}

chain <- function(number, draws) {
  slow <- antithetic <- sticky <- 0
  transient <- 3
  rows <- matrix(0, draws, 8)
  for (draw in seq_len(draws)) {
    u <- replicate(9, uniform())
    slow <- 0.95 * slow + (u[2] - 0.5)
    antithetic <- -0.6 * antithetic + (u[3] - 0.5)
    if (u[5] < 0.3) sticky <- 0.7 * sticky + u[4]
    transient <- transient * (1 - 15 / draws)
    rows[draw, ] <- c(u[1] - 0.5, slow, antithetic, sticky, 10 + transient + u[6],
                      floor(60 * u[7]), number + 1 / u[8], u[9] * u[1])
  }
  mcmc(rows)
}

# A line holds one column of a result, by scalar and then by chain.
record <- function(call, columns, results) {
  for (i in seq_along(columns)) {
    values <- t(sapply(results, function(result) as.matrix(unclass(result))[, i]))
    cat(case, ",", call, ",", columns[i], ",", paste(signif(values, 11), collapse = " "), "\n", sep = "")
  }
}

cat("# coda", format(packageVersion("coda")), "on", R.version.string, "\ncase,call,column,values\n")
for (case in names(cases)) {
  state <- 20240517
  x <- mcmc.list(lapply(seq_len(cases[[case]][1]) - 1, chain, cases[[case]][2]))
  geweke <- function(call, ...) record(call, "z", lapply(x, function(y) geweke.diag(y, ...)$z))
  heidel <- function(call, ...) {
    columns <- c("stationary", "start", "p_value", "precise", "mean", "halfwidth")
    record(call, columns, lapply(x, heidel.diag, ...))
  }
  raftery <- function(call, ...) {
    columns <- c("burn_in", "total", "minimum", "dependence")
    record(call, columns, lapply(x, function(y) raftery.diag(y, ...)$resmatrix))
  }
  gelman <- function(call, ...) {
    result <- gelman.diag(x, ...)
    record(call, c("psrf", "upper", "mpsrf"), list(cbind(result$psrf, result$mpsrf)))
  }
  geweke("geweke")
  geweke("geweke_options", 0.25, 0.3)
  heidel("heidel")
  heidel("heidel_options", eps = 0.02, pvalue = 0.3)
  if (niter(x) >= 3746) raftery("raftery")
  raftery("raftery_options", q = 0.5, r = 0.125, s = 0.9, converge.eps = 0.01)
  gelman("gelman")
  gelman("gelman_options", confidence = 0.8, transform = TRUE, autoburnin = FALSE)
}
