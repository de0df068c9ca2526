#!/usr/bin/env python
"""The `tropelab` command, for use in a checkout."""

from tropelab.cli import main

if __name__ == "__main__":
    main()
