# Refits the report's models in R, and sets the results beside those in table.csv.
# Run it in this folder: Rscript reproduce.R
{% if data.simulated %}# These answers are SIMULATED; no person gave them.
{% endif %}
read <- function(file, first) {
  # Everything is text at first, so that "NA" stays a word and "007" an ID.
  table <- read.csv(file, colClasses = "character", na.strings = character(), encoding = "UTF-8")
  names(table)[1] <- first  # Its heading follows a byte-order mark.
  if (is.null(table$criterion)) table$criterion <- rep("", nrow(table))
  table
}
reported <- read("table.csv", "analysis")
numbers <- c({% for name in numbers %}"{{ name }}"{{ "" if loop.last else ", " }}{% endfor %})  # The covariates that are not categories.
answers <- list()
{% if has_ratings %}
answers$ratings <- read("ratings.csv", "rating_id")
for (name in c("rating", numbers)) answers$ratings[[name]] <- as.numeric(answers$ratings[[name]])
{% endif %}{% if has_choices %}
# A choice gets a row for each of its systems: 100 for a win, 50 for a tie and 0 for a loss.
choices <- read("choices.csv", "participant")
side <- function(own, other) {
  rows <- cbind(choices, system = choices[[own]], opponent = choices[[other]], is_second = own == "second")
  rows$rating <- ifelse(rows$choice == "tie", 50, 100 * (rows$choice == rows$system))
  rows$rating_id <- seq_len(nrow(rows))
  of <- function(side, name) as.numeric(choices[[paste0(side, "_", name)]])
  for (name in numbers) rows[[name]] <- of(own, name) - of(other, name)
  rows
}
answers$choices <- rbind(side("first", "second"), side("second", "first"))
{% endif %}
answers_of <- function(test) {
  data <- Find(function(table) test$criterion %in% table$criterion, answers)
  data <- data[data$criterion == test$criterion, ]
  kept <- switch(
    c(test$analysis, "")[1],
    combined_without_exclusions = data$exclusion_reason != "did not finish",
    combined_all_usable = data$usable == "true",
    data$exclusion_reason == ""
  )
  if (isTRUE(test[["look"]] != "")) kept <- grepl(paste0("\\b", test$look, "\\b"), data$looks)
  data <- data[kept, ]
  for (name in numbers) data[[name]] <- drop(scale(data[[name]]))  # Or large ones upset the fits.
  for (key in c("rank", "level")) if (isTRUE(test[[key]] != "")) data <- data[data[[key]] == test[[key]], ]
  data
}

# Two systems' ratings of the items that both have, if there are any, or the choices between them.
pair_of <- function(test, data) {
  systems <- c(test$reference, test$system)
  data <- data[data$system %in% systems, ]
  if (!is.null(data$opponent)) data <- data[data$opponent %in% systems, ]
  data$system <- factor(data$system, systems)
  data$second <- as.numeric(data$system) - 1
  data$first <- 1 - data$second
  common <- intersect(data$item[data$first == 1], data$item[data$second == 1])
  if (length(common)) data <- data[data$item %in% common, ]
  data$row <- seq_len(nrow(data))
  data
}

# The SE and df of an estimate whose error is sum(weights * residuals), where answers depend on each
# other in any way within items and participants.
clustered <- function(data, weights, residuals) {
  pages <- paste(match(data$item, data$item), data$participant)
  if (all(pages == pages[1])) pages <- seq_along(pages)
  totals <- function(group) {
    if (all(group == group[1])) group <- pages
    sides <- rowsum(cbind(pmax(weights, 0), pmax(-weights, 0)), group)
    c(sum(rowsum(weights * residuals, group)^2), mean(colSums(prop.table(sides, 2)^2), na.rm = TRUE))
  }
  groups <- sapply(data[c("item", "participant")], totals)
  page <- totals(pages)
  total <- max((sum(groups[1, ]) - page[1]) / (1 - sum(groups[2, ]) + page[2]), 0)
  noise <- page[1] + total * page[2]
  parts <- pmax(groups[1, ] - page[1] + total * (groups[2, ] - page[2]), 0)
  variance <- max(total, 0.4 * noise)
  noise <- min(noise, variance)
  per_df <- groups[2, ] / (1 - groups[2, ])
  per_page_df <- page[2] / (1 - page[2])
  doubt <- sum(parts * (parts + 2 * noise) * per_df) + noise^2 * (per_page_df + sum(per_df - per_page_df) * 2 / 3)
  c(sqrt(variance), max(variance^2 / doubt, 1))
}

independent <- function(x) x[, with(qr(x), sort(pivot[seq_len(rank)])), drop = FALSE]

# Least squares, with that standard error.
observed <- function(formula, data, column) {
  x <- independent(model.matrix(formula, data))
  weights <- solve(crossprod(x), t(x))
  slopes <- drop(weights %*% data$rating)
  c(slopes[column], clustered(data, weights[column, ], data$rating - drop(x %*% slopes)))
}

refits <- list()  # For each criterion, in the table's order.
{% for r_code, criteria in outcomes %}
{{ r_code }}
refits[c({{ criteria|join(", ") }})] <- list(refit)
{% endfor %}
with_p <- function(found) c(found, 2 * pt(-abs(found[1] / found[2]), found[3]))

test <- function(pair) {
  if (pair$formula == "") return(rep(NA, 4))  # The report gives the reason.
  all <- answers_of(pair)
  data <- pair_of(pair, all)
  counts <- c(lengths(lapply(data[c("item", "participant")], unique)), nrow(data) %/% 2)
  signs <- 2 * 0.5^counts[counts > 1][1]  # The p of a win on every item.
  if (pair$method == "sign") return(c(NA, NA, NA, min(signs, 1, na.rm = TRUE)))
  formula <- as.formula(pair$formula)
  if (pair$method == "plain") {
    found <- with_p(observed(formula, data, 2))
    return(c(NA, NA, found[3], max(found[4], min(signs, 0.99))))
  }
  if (pair$systems == "2") all <- all[all$system %in% data$system & (if (is.null(all$opponent)) TRUE else all$opponent %in% data$system), ]
  with_p(refits[[match(pair$criterion, unique(reported$criterion))]](formula, data, all))
}

beside <- function(reported, keys, test, family, file) {
  tests <- sapply(seq_len(nrow(reported)), function(row) test(reported[row, ]))
  results <- data.frame(
    reported[c("criterion", keys, "system", "reference")],
    estimate = tests[1, ], se = tests[2, ], df = tests[3, ], p = tests[4, ],
    p_holm = ave(tests[4, ], family, FUN = function(own) p.adjust(own, "holm")),
    reported_estimate = as.numeric(reported$estimate), reported_p = as.numeric(reported$p),
    row.names = NULL
  )
  print(results, digits = 5, row.names = FALSE)
  write.csv(results, file, row.names = FALSE, na = "")
}

options(width = 160)
{% if data.looks %}
cat("Here p and p_holm do not allow for the looks, so they stand beside the report's p_alone.\n")
reported$p <- ifelse(reported$look == "", reported$p, reported$p_alone)
{% endif %}beside(reported, "analysis", test, ifelse(reported$level == "", reported$analysis, ""), "reproduced.csv")
{% if has_interactions %}
interaction_of <- function(test) {
  if (test$formula == "") return(rep(NA, 4))
  levels <- c(test$other_level, test$level)
  data <- do.call(rbind, lapply(levels, function(at) pair_of(test, answers_of(replace(test, "level", at)))))
  data$level <- factor(data$level, levels)
  data$system <- data$second
  data$level <- as.numeric(data$level) - 1
  found <- observed(as.formula(test$formula), data, "system:level")
  if (!is.null(data$opponent)) found[1:2] <- found[1:2] / 2  # From a lead to a share of wins.
  with_p(found)
}
asked <- read("interactions.csv", "criterion")
beside(asked, c("level", "other_level"), interaction_of, rep(1, nrow(asked)), "reproduced-interactions.csv")
{% endif %}
{% if data.looks %}
# A boundary follows from the information and the α spent at that comparison's looks so far.
suppressPackageStartupMessages(library(rpact))
looks <- read("looks.csv", "look")
figures <- c("look", "information", "share", "alpha", "boundary")
looks <- data.frame(looks[c("criterion", "system", "reference")], lapply(looks[figures], as.numeric))
by_rpact <- function(row) {
  own <- merge(looks[row, 1:3], looks[1:row, ])
  own <- own[order(own$look), ]
  alpha <- looks$alpha[row] * looks$share[row]
  if (nrow(own) == 1) return(qnorm(1 - alpha / 2))
  design <- suppressWarnings(getDesignGroupSequential(
    typeOfDesign = "asUser", sided = 2, alpha = alpha,
    informationRates = own$information / max(own$information),
    userAlphaSpending = alpha * (own$share / looks$share[row])
  ))
  tail(design$criticalValues, 1)
}
looks$rpact <- vapply(seq_len(nrow(looks)), by_rpact, 0)
print(looks, digits = 5, row.names = FALSE)
write.csv(looks, "reproduced-looks.csv", row.names = FALSE)
{% endif %}
