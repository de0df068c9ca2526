"""Forms parse what was typed. The rules that it must meet are those of the study file."""
