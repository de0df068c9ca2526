"""The `tropelab` command."""

import atexit
import gc
import io
import os
import sqlite3
import sys
from importlib.util import find_spec

lazy from django.core.management import execute_from_command_line
lazy from django.db import DatabaseError, connection

from tropelab.errors import UserError, quote

OVERVIEW = """\
Usage: tropelab COMMAND [OPTIONS]

Try it
  demo            Run the example study from start to report, then serve it
  example         Copy an example study into a folder, to run or to start from
  interpret       Rank the adjectives that a metaphor may mean

Run a study
  power           Say how large it must be, and which design is cheapest
  load_study      Create or update a draft from a study file
  generate        Run the study's models and store their candidates
  preview         Print a link that shows the study and stores nothing
  print_study     Write the whole study as one file, for an ethics board
  preregister     Write its design, size, exclusions and analysis as one file
  simulate        Rehearse the study with simulated participants
  launch          Freeze the study and open it to participants
  serve           Start the web server
  worker          Do model runs and analyses in the background
  copy_study      Make a new draft from a study

While it runs
  status          Say how far it has come
  pause, resume, close, enlarge
  payments        List the people to pay
  sync            Compare with Prolific's submissions
  exclude         Exclude or restore one participant
  erase           Delete one participant's data

Study the models
  score           Give each candidate a model's score, such as a judge's
  compare_models  Measure how far two models agree
  tune            Fit a model's parameters to ratings or to another model
  illustrate      Draw the pragmatic listener at work in two dimensions

Get results
  export          Write the answers, participants or candidates as a table
  harvest         Turn the most frequent typed answers into candidates
  analyze         Fit the mixed-effects models and write the report

Look after the data
  backup          Copy the SQLite database to a file
  move_to_postgres
  migrate         Upgrade the database now; other commands do so when they need it

`tropelab COMMAND --help` lists a command's options, and `tropelab help --commands`
adds Django's own commands.
"""


def main() -> None:
    # Imports, tables and figures make many objects and little garbage. The default is 700.
    gc.set_threshold(100_000)
    atexit.register(_skip_the_last_collection)
    if sys.argv[1:] in ([], ["help"], ["--help"], ["-h"]):
        print(OVERVIEW, end="")
        return
    if find_spec("django") is None:
        sys.exit("Tropelab is not installed here. Run `make install && . .venv/bin/activate`.")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    os.environ["PYTHONSAFEPATH"] = "1"  # No process that we start imports from the current folder.
    os.environ["DJANGO_SETTINGS_MODULE"] = "tropelab.site.settings"
    try:
        _check_arguments()
        execute_from_command_line()
        sys.stdout.flush()
    except UserError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (DatabaseError, sqlite3.DatabaseError) as error:
        name = connection.settings_dict["NAME"]
        sys.exit(f"Error: cannot use the database {name}: {_first_cause(error)}")
    except OSError as error:  # Such as a disk that is full or read-only.
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}")


def _skip_the_last_collection() -> None:
    """It would only delay the exit. But without it triton, a part of torch, lists "leaks"."""
    if "triton" not in sys.modules:
        gc.freeze()


def _check_arguments() -> None:
    """Python keeps bytes that it cannot decode as surrogates, which nothing can store or print."""
    encoding = sys.getfilesystemencoding()
    for argument in sys.argv[1:]:
        try:
            argument.encode()
        except UnicodeEncodeError:
            shown = quote(os.fsencode(argument).decode(encoding, "backslashreplace"))
            raise UserError(
                f"the argument {shown} is not {encoding.upper()} text; "
                "set the terminal and the locale to UTF-8, or rename the file"
            ) from None


def _first_cause(error: BaseException) -> str:
    """Tidying up after a database's failure often fails too, and would hide it."""
    while isinstance(error.__context__, DatabaseError):
        error = error.__context__
    cause = str(error).strip()
    if cause == "disk I/O error":  # All that SQLite says of some writes to a full disk.
        return f"{cause}; check that the disk has free space"
    return cause
