suppressPackageStartupMessages({library(ordinal); library(Matrix)})

# clmm's formulas cannot subtract one system's effect from another's, so it gets each term's matrix.
fit_clmm <- function(y, x, terms) {
  if (!length(terms)) return(list(fixed = coef(clm(y ~ x)), sds = numeric()))
  frame <- data.frame(y = y, x = I(x))
  stand_ins <- paste0("g", seq_along(terms))
  frame[stand_ins] <- factor(rep_len(1:3, nrow(frame)))
  formula <- reformulate(c("x", sprintf("(1 | %s)", stand_ins)), "y")
  rho <- clmm(formula, frame, doFit = FALSE, control = clmm.control(useMatrix = TRUE))
  rho$Zt <- t(do.call(cbind, terms))
  rho$dims$nlev.re <- sapply(terms, ncol)
  rho$dims$q <- nrow(rho$Zt)
  rho$u <- rho$uStart <- numeric(rho$dims$q)
  rho$L <- Cholesky(tcrossprod(rho$Zt), LDL = TRUE, super = FALSE, Imult = 1)
  fit <- ordinal:::clmm.fit.env(rho, list(eval.max = 2000, iter.max = 1000), "nlminb")
  list(fixed = fit$coefficients, sds = unlist(fit$ST))
}

# The weights and residuals of the estimating equation whose variance the test takes.
influences <- function(y, x, has, terms, fit) {
  cuts <- seq_len(nlevels(y) - 1)
  eta <- drop(x %*% fit$fixed[-cuts])
  edges <- outer(-eta, c(-Inf, fit$fixed[cuts], Inf), "+")
  z <- do.call(cbind, c(list(Matrix(0, length(y), 1, sparse = TRUE)), Map("*", terms, fit$sds)))
  own <- function(table, step) table[cbind(seq_along(y), as.integer(y) + step)]
  averaged <- function(f, edges, sd) Reduce("+", lapply(seq(-8, 8, 0.1), function(node) {
    0.1 * dnorm(node) * f(edges - node * sd)
  }))
  below <- averaged(plogis, edges, sqrt(sum(z[1, ]^2)))
  rises_with <- function(density) {
    rowSums((below[, -1] - below[, -ncol(edges)]) * (density[, -1] + density[, -ncol(edges)]))
  }
  at_modes <- function(u) edges - drop(as.matrix(z %*% u))
  modes <- optim(numeric(ncol(z)), function(u) {
    shares <- plogis(at_modes(u))
    sum(u^2) / 2 - sum(log(pmax(own(shares, 1) - own(shares, 0), 1e-300)))
  }, function(u) {
    shares <- plogis(at_modes(u))
    u - drop(as.matrix(crossprod(z, own(shares, 1) + own(shares, 0) - 1)))
  }, method = "L-BFGS-B", control = list(maxit = 2000, factr = 1e3))$par
  each <- own(dlogis(at_modes(modes)), 1) + own(dlogis(at_modes(modes)), 0)
  curvature <- crossprod(z * sqrt(each)) + Diagonal(ncol(z))
  leverages <- rowSums(z * t(solve(curvature, t(z))))
  skew <- dlogis(at_modes(modes)) * (1 - 2 * plogis(at_modes(modes)))
  means <- modes + solve(curvature, crossprod(z, leverages / 2 * (own(skew, 1) + own(skew, 0))))
  rises <- rises_with(averaged(dlogis, edges, sqrt(sum(z[1, ]^2))))
  own_rises <- rises_with(averaged(dlogis, at_modes(means), sqrt(leverages)))
  rises <- rises * drop(has %*% (crossprod(has, own_rises) / crossprod(has, rises))) / rowSums(has)
  w <- mean(each)
  x <- cbind(1, x)
  rest <- x - as.matrix(z %*% solve(w * crossprod(z) + Diagonal(ncol(z)), w * crossprod(z, x)))
  weights <- rest %*% solve(crossprod(x * rises, rest))
  scores <- own(below, 1) + own(below, 0) - 1
  list(weights = weights[, -1, drop = FALSE], residuals = scores - rises * drop(x %*% crossprod(weights, scores)))
}

# The systems that each sometimes do as well as the next, in a ring that holds `system`.
rivals <- function(matches, system) {
  reaches <- matches | diag(nrow(matches)) == 1
  for (step in 1:7) reaches <- reaches %*% reaches > 0
  rownames(matches)[reaches[system, ] & reaches[, system]]
}

rows_of_model <- function(data, all) {
  pair <- levels(data$system)
  if (is.null(all$opponent)) {
    items <- unique(data$item)
    has_all <- tapply(all$item, all$system, function(own) all(items %in% own))
    systems <- if (all(has_all[pair])) names(which(has_all)) else pair
    rows <- all[all$item %in% items & all$system %in% systems, ]
    ends <- lapply(c(max, min), function(end) tapply(rows$rating, rows$system, end))
    return(rows[rows$system %in% rivals(outer(ends[[1]], ends[[2]], ">"), pair[1]), ])
  }
  systems <- rivals(xtabs(rating ~ system + opponent, all) > 0, pair[1])
  rows <- all[all$system %in% systems & all$opponent %in% systems, ]
  shown <- xtabs(is_second ~ system + opponent, rows) > 0
  is_turned <- !any(shown & t(shown)) & ave(rows$rating_id, rows$system, rows$opponent, FUN = rank) %% 2 == 0
  rows <- rows[xor(rows$is_second, is_turned), ]
  rows[order(rows$rating_id), ]
}

fits <- new.env()
refit <- function(formula, data, all) {
  rows <- rows_of_model(data, all)
  systems <- sort(unique(c(rows$system, rows$opponent)))
  marks <- function(cells, levels) sparseMatrix(seq_along(cells), match(cells, levels), x = 1, dims = c(length(cells), length(levels)))
  signed <- function(group) {
    cells <- lapply(rows[intersect(c("system", "opponent"), names(rows))], paste, match(group, group))
    sides <- lapply(cells, marks, unique(unlist(cells)))
    if (length(sides) == 2) sides[[1]] - sides[[2]] else sides[[1]]
  }
  labels <- attr(terms(formula), "term.labels")
  random <- strsplit(sub("1 | ", "", grep("|", labels, fixed = TRUE, value = TRUE), fixed = TRUE), ":")
  terms <- lapply(random, function(term) {
    group <- rows[[term[1]]]
    if (identical(term[2], "system")) signed(group) else marks(group, unique(group))
  })
  x <- as.matrix(marks(rows$system, systems))
  if (!is.null(rows$opponent)) x <- x - as.matrix(marks(rows$opponent, systems))
  has <- abs(x)
  others <- setdiff(grep("|", labels, fixed = TRUE, value = TRUE, invert = TRUE), c("side", "system"))
  x <- cbind(x[, -1, drop = FALSE], scale(independent(model.matrix(reformulate(c("1", others)), rows))[, -1, drop = FALSE]))
  y <- factor(rows$rating)
  if (!identical(fits$of, list(y, x, rows$item))) {  # Pairs that follow each other share a model.
    fits$of <- list(y, x, rows$item)
    fits$fit <- fit_clmm(y, x, terms)
    fits$influences <- influences(y, x, has, terms, fits$fit)
  }
  picked <- numeric(ncol(x) + 1)
  picked[match(levels(data$system), systems)] <- c(-1, 1)
  c(
    sum(picked[-1] * tail(fits$fit$fixed, ncol(x))),
    clustered(rows, drop(fits$influences$weights %*% picked[-1]), fits$influences$residuals)
  )
}
