# Refits the report's models in R, and sets the results beside those in table.csv.
# Run it in this folder: Rscript reproduce.R
{% if data.simulated %}# These ratings are SIMULATED; no person gave them.
{% endif %}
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

refits <- list()  # For each criterion, in the table's order.
{% for r_code, criteria in outcomes %}
{{ r_code }}
refits[c({{ criteria|join(", ") }})] <- list(refit)
{% endfor %}
test <- function(pair) {
  if (pair$formula == "") return(rep(NA, 3))  # The report gives the reason.
  refit <- refits[[match(pair$criterion, unique(reported$criterion))]]
  refit(as.formula(pair$formula), ratings_of(pair))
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
