# Refits the report's models with lmerTest, and sets the results beside those in table.csv.
# Run it in this folder: Rscript reproduce.R
{% if data.simulated %}# These ratings are SIMULATED; no person gave them.
{% endif %}
suppressPackageStartupMessages(library(lmerTest))

read <- function(file, first) {
  # Everything is text at first, so that "NA" stays a word and "007" an ID.
  table <- read.csv(file, colClasses = "character", na.strings = character(), encoding = "UTF-8")
  names(table)[1] <- first  # Its heading follows a byte-order mark.
  table
}
ratings <- read("ratings.csv", "rating_id")
ratings$rating <- as.numeric(ratings$rating)
if (is.null(ratings$criterion)) ratings$criterion <- ""
reported <- read("table.csv", "analysis")

# A comparison rests on its two systems' ratings of the items that both have, if there are any.
ratings_of <- function(pair) {
  data <- ratings[ratings$criterion == pair$criterion, ]
  everyone <- pair$analysis == "combined_without_exclusions"
  data <- data[if (everyone) data$exclusion_reason != "did not finish" else data$exclusion_reason == "", ]
  if (pair$rank != "") data <- data[data$rank == pair$rank, ]
  data <- data[data$system %in% c(pair$reference, pair$system), ]
  data$system <- factor(data$system, c(pair$reference, pair$system))
  data$second <- as.numeric(data$system) - 1
  data$first <- 1 - data$second
  common <- intersect(data$item[data$first == 1], data$item[data$second == 1])
  if (length(common)) data <- data[data$item %in% common, ]
  data$row <- seq_len(nrow(data))
  data
}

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
  gap <- abs(fixef(model)[2] - diff(tapply(data$rating, data$system, mean)))
  if (nrow(data) < 300 || gap > sqrt(vcov(model)[2, 2]) / 2) starts <- c(starts, other_starts(sizes))
  criterion <- do.call(mkLmerDevfun, lFormula(formula, data, control = control))
  found <- lapply(starts, descend, criterion, sizes)
  lmer(formula, data, control = control, start = found[[which.min(sapply(found, criterion))]])
}

test <- function(pair) {
  if (pair$formula == "") return(rep(NA, 3))  # The report gives the reason.
  formula <- as.formula(pair$formula)
  data <- ratings_of(pair)
  if (is.null(findbars(formula))) {
    model <- lm(formula, data)
    return(c(coef(summary(model))[2, 1:2], df.residual(model)))
  }
  coef(summary(best_fit(formula, data)))[2, 1:3]
}

tests <- sapply(seq_len(nrow(reported)), function(row) test(reported[row, ]))
p <- 2 * pt(-abs(tests[1, ] / tests[2, ]), tests[3, ])
family <- paste(reported$analysis, reported$criterion)
results <- data.frame(
  reported[c("criterion", "analysis", "system", "reference")],
  estimate = tests[1, ], se = tests[2, ], df = tests[3, ], p = p,
  p_holm = ave(p, family, FUN = function(own) p.adjust(own, "holm")),
  reported_estimate = as.numeric(reported$estimate), reported_p = as.numeric(reported$p),
  row.names = NULL
)
options(width = 160)
print(results, digits = 5, row.names = FALSE)
write.csv(results, "reproduced.csv", row.names = FALSE, na = "")
