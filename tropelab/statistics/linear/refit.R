suppressPackageStartupMessages(library(lmerTest))

# A likelihood can have several optima. These starts make each term in turn far wider than the rest.
other_starts <- function(sizes) {
  block <- function(size, factor) if (size == 2) factor else max(abs(factor))
  starts <- list()
  for (factor in list(c(3, -6, 0.5), c(10, 0, 0.5), c(5, -5, 0.5))) for (wide in seq_along(sizes)) {
    factors <- ifelse(seq_along(sizes) == wide, list(factor), list(c(0.5, 0, 0.5)))
    starts <- c(starts, list(unname(unlist(Map(block, sizes, factors)))))
  }
  starts
}

# lmer bounds a Cholesky factor's diagonal at 0, where its search may stop short. The signs are
# free, so search without bounds, and then turn the diagonal positive.
descend <- function(start, criterion, sizes) {
  theta <- nlminb(start, criterion, control = list(eval.max = 2000, iter.max = 1000))$par
  positive <- function(f) if (length(f) == 3) c(abs(f[1]), f[2] * sign(f[1]), abs(f[3])) else abs(f)
  unname(unlist(lapply(split(theta, rep(seq_along(sizes), 2 * sizes - 1)), positive)))
}

best_fit <- function(formula, data) {
  control <- lmerControl(
    "bobyqa", optCtrl = list(maxfun = 1e5), calc.derivs = FALSE, check.conv.singular = "ignore",
    check.nobs.vs.nlev = "ignore", check.nobs.vs.nRE = "ignore"
  )
  model <- lme4::lmer(formula, data, control = control)
  sizes <- lengths(getME(model, "cnms"))
  starts <- list(unname(getME(model, "theta")) + 0.05)
  # Several arise with few ratings, or where the fit and the plain means disagree.
  gap <- abs(fixef(model)[2] - coef(lm(nobars(formula), data))[2])
  if (nrow(data) < 300 || gap > sqrt(vcov(model)[2, 2]) / 2) starts <- c(starts, other_starts(sizes))
  criterion <- do.call(mkLmerDevfun, lFormula(formula, data, control = control))
  found <- lapply(starts, descend, criterion, sizes)
  lmer(formula, data, control = control, start = found[[which.min(sapply(found, criterion))]])
}

refit <- function(formula, data, all) {
  if (is.null(findbars(formula))) {
    model <- lm(formula, data)
    return(c(coef(summary(model))[2, 1:2], df.residual(model)))
  }
  coef(summary(best_fit(formula, data)))[2, 1:3]
}
