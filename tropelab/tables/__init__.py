"""The one reader and the one writer of tables: items, candidates, ratings and lexicons."""
