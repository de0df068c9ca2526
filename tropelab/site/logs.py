"""Keeps secret links and recruiters' IDs out of the log."""

import logging
import re

PRIVATE = re.compile(r"(/s/[\w-]+/(?:v/|preview/)|/setup/|/s/[\w-]+/?\?)[^\s'\"]+")


class PrivateFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return PRIVATE.sub(r"\1…", super().format(record))
