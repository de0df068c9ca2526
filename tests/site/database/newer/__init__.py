"""An app that stands for what a later version of Tropelab adds."""
