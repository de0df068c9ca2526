# The fits of `tropelab analyze`, as an R user would write them, with lmer's default optimiser.
suppressPackageStartupMessages(library(lmerTest))
everyone <- read.csv(commandArgs(TRUE)[1])
kept <- if (is.null(everyone$passed_check)) everyone else everyone[everyone$passed_check == "true", ]
ranks <- if (is.null(kept$rank)) list() else split(kept, kept$rank)
subsets <- c(list(kept), ranks, if (nrow(kept) < nrow(everyone)) list(everyone))
for (subset in subsets) for (pair in combn(sort(unique(subset$system)), 2, simplify = FALSE)) {
  data <- subset[subset$system %in% pair, ]
  common <- do.call(intersect, unname(split(data$item, data$system)))
  model <- suppressMessages(suppressWarnings(
    lmer(rating ~ system + (1 + system | item) + (1 + system | participant), data[data$item %in% common, ])
  ))
  cat(coef(summary(model))[2, 1:2], "\n")
}
