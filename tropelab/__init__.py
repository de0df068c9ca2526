"""Tropelab: human evaluation of text systems, from candidates to the report."""
