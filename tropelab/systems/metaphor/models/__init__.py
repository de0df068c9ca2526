"""The equations of each model of metaphor. Its options are in `tropelab.systems.catalog`."""
