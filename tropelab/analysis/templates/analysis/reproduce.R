{% autoescape off %}# Refits the report's models with lmerTest, and sets the results beside those in table.csv.
# Run it in this folder: Rscript reproduce.R
{% if simulated %}# These ratings are SIMULATED; no person gave them.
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
reported <- read("table.csv", "analysis")

reproduce <- function(name, formula, data) {
  pairs <- reported[reported$analysis == name, ]
  systems <- unique(c(pairs$reference, pairs$system))
  data$system <- factor(data$system, systems)
  mixed <- !is.null(findbars(formula))
  control <- lmerControl("bobyqa", optCtrl = list(maxfun = 1e5), check.conv.singular = "ignore")
  model <- if (mixed) lmer(formula, data, control = control) else lm(formula, data)

  means <- cbind(1, diag(length(systems))[, -1, drop = FALSE])
  tests <- mapply(function(a, b) {
    weights <- means[a, ] - means[b, ]
    if (mixed) return(unlist(contest1D(model, weights))[1:3])
    c(sum(weights * coef(model)), sqrt(weights %*% vcov(model) %*% weights), df.residual(model))
  }, match(pairs$system, systems), match(pairs$reference, systems))

  p <- 2 * pt(-abs(tests[1, ] / tests[2, ]), tests[3, ])
  data.frame(
    pairs[c("analysis", "system", "reference")],
    estimate = tests[1, ], se = tests[2, ], df = tests[3, ], p = p, p_holm = p.adjust(p, "holm"),
    reported_estimate = as.numeric(pairs$estimate), reported_p = as.numeric(pairs$p),
    row.names = NULL
  )
}

results <- rbind({% for name, formula, rows in analyses %}
  reproduce(
    "{{ name }}",
    {{ formula }},
    subset(ratings, {{ rows }})
  ){% if not forloop.last %},{% endif %}{% endfor %}
)
options(width = 160)
print(results, digits = 5, row.names = FALSE)
write.csv(results, "reproduced.csv", row.names = FALSE)
{% endautoescape %}
