"""A study's answers, candidates and participants as long tables. Each gives its header first."""
