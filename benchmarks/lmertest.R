# The fits of `tropelab analyze`, as an R user would write them, with lmer's default optimiser.
suppressPackageStartupMessages(library(lmerTest))
everyone <- read.csv(commandArgs(TRUE)[1])
kept <- if (is.null(everyone$passed_check)) everyone else everyone[everyone$passed_check == "true", ]
subsets <- c(list(kept), split(kept, kept$rank), if (nrow(kept) < nrow(everyone)) list(everyone))
for (data in subsets) {
  model <- suppressMessages(suppressWarnings(
    lmer(rating ~ system + (1 + system | item) + (1 + system | participant), data)
  ))
  cat(coef(summary(model))[2, 1:2], "\n")
}
