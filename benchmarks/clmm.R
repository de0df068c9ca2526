# Usage: Rscript clmm.R FILE COLUMN... Prints each system's estimate and standard error.
suppressPackageStartupMessages(library(ordinal))
arguments <- commandArgs(TRUE)
data <- read.csv(arguments[1])
data[c("participant", "item", "system")] <- lapply(data[c("participant", "item", "system")], factor)
for (column in arguments[-1]) {
  data$answer <- factor(data[[column]])
  model <- clmm(answer ~ system + (1 | item) + (1 | participant) + (1 | item:system) + (1 | participant:system), data)
  write.table(coef(summary(model))[names(model$beta), 1:2, drop = FALSE], col.names = FALSE, row.names = FALSE)
}
