"""Keeps visits' secret links out of the log."""

import logging
import re

SECRET_LINK = re.compile(r"(/s/[\w-]+/v/)[\w-]+")


class PrivateFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return SECRET_LINK.sub(r"\1…", super().format(record))
