# Generates the tables in this folder, and records what mclust gets on them and on the sample data.
# Run from the top of the repository: Rscript tests/data/mclust/make.R
suppressMessages(library(mclust))
set.seed(1)

generate <- function(name, sizes, centres, spreads, tilt) {
  d <- ncol(centres)
  groups <- lapply(seq_along(sizes), function(k) {
    shape <- spreads[k] * (diag(d) + tilt * matrix(rnorm(d * d), d))
    sweep(matrix(rnorm(sizes[k] * d), ncol = d) %*% shape, 2, centres[k, ], "+")
  })
  table <- data.frame(x = round(do.call(rbind, groups), 3), label = rep(seq_along(sizes), sizes))
  write.csv(table, sprintf("tests/data/mclust/%s.csv", name), row.names = FALSE, quote = FALSE)
}
grid <- as.matrix(expand.grid(1:5, 1:3))
generate("one-column", c(15, 90, 45), cbind(c(-6, 0, 4)), c(0.5, 1.2, 0.8), 0)
generate("tilted", c(70, 50, 40), matrix(rnorm(9, sd = 3), 3), c(0.7, 1, 1.6), 0.4)
generate("fifteen", rep(80, 15), 9 * grid + rnorm(30), rep(1, 15), 0.15)
generate("unequal", c(600, 600, 30, 30), 12 * grid[c(1, 2, 9, 15), ], c(1, 1, 2, 2), 0)

read <- function(file, label) {
  table <- read.csv(file, check.names = FALSE)
  columns <- setdiff(names(Filter(is.numeric, table)), c(label, "year"))
  table <- table[complete.cases(table[columns]), ]
  list(file = file, columns = I(columns), label = label, x = as.matrix(table[columns]),
       classes = if (!is.na(label)) table[[label]])
}
generated <- function(name) read(sprintf("tests/data/mclust/%s.csv", name), "label")
tables <- list(
  faithful = read("sample_data/faithful.csv", NA),
  iris = read("sample_data/iris.csv", "species"),
  wine = read("sample_data/wine.csv", "cultivar"),
  penguins = read("sample_data/penguins.csv", "species"),
  `one-column` = generated("one-column"), tilted = generated("tilted"),
  fifteen = generated("fifteen"), unequal = generated("unequal")
)
exact <- emControl(tol = c(1e-12, 1e-12), itmax = c(1e5, 1e5))

figures <- lapply(names(tables), function(name) {
  table <- tables[[name]]
  x <- drop(table$x)
  d <- ncol(table$x)
  k <- if (is.null(table$classes)) 2 else length(unique(table$classes))
  full <- Mclust(x, k, if (d == 1) "V" else "VVV", verbose = FALSE)
  entry <- c(table[c("file", "columns", "label")], k = k, full_log_likelihood = full$loglik)
  if (!is.null(table$classes)) entry$full_ari <- adjustedRandIndex(full$classification, table$classes)
  entry$best_bic <- -Mclust(x, verbose = FALSE)$bic
  if (name %in% c("faithful", "iris", "tilted", "one-column")) {
    start <- kmeans(scale(x), 3, nstart = 25)$cluster
    families <- if (d == 1) c("E", "V") else mclust.options("emModelNames")
    entry$start <- start - 1
    entry$families <- sapply(families, simplify = FALSE, function(family) list(
      log_likelihood = me(x, family, unmap(start), control = exact)$loglik,
      n_parameters = nMclustParams(family, d, 3)
    ))
  }
  if (name == "faithful") {
    start <- ifelse(seq_len(nrow(x)) %% 20 == 0, 3, 1 + (x[, 1] > 3))
    volume <- prod(apply(x, 2, function(column) diff(range(column))))
    fit <- me(x, "VVV", unmap(start), Vinv = 1 / volume, control = exact)
    entry$noise <- list(
      start = ifelse(start == 3, -1, start - 1), log_likelihood = fit$loglik,
      weight = fit$parameters$pro[3], rows = sum(map(fit$z) == 3),
      n_parameters = nMclustParams("VVV", d, 2, noise = TRUE)
    )
  }
  entry
})
names(figures) <- names(tables)
jsonlite::write_json(figures, "tests/data/mclust/figures.json", auto_unbox = TRUE, digits = 8)
