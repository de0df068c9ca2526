"""What the queue costs, and what a second worker brings. Needs PostgreSQL and redis-server."""

import os
import random
import sys
import time
from contextlib import ExitStack

from benchmarks.common import TROPELAB, process, run_parts, scratch, side_by_side
from benchmarks.services import background, free_port, postgres, wait_for_port
from tropelab.systems.metaphor.lexicon import default_lexicon

ITEMS = 55_000
DIRECT = """
import sys
import time
from contextlib import ExitStack
from tropelab import api
model = api.load_model("l1", vectors=sys.argv[2])
api.interpret(model, open(sys.argv[1]).read().splitlines(), top=2)
"""


def queue(data):
    folder, vectors = scratch(), data / "words" / "vectors.300d.txt.gz"
    nouns = sorted(set((data / "words" / "adjective-noun-metaphors.txt").read_text().split()[1::2]))
    pairs = [f"{adjective} {noun}" for adjective in list(default_lexicon())[::9] for noun in nouns]
    (folder / "items.txt").write_text("\n".join(random.Random(0).sample(pairs, ITEMS)))
    study = 'title = "Big"\nconsent = "-"\nitems = "items.txt"\n[systems.l1]\nmodel = "l1"\n'
    port = free_port()
    os.environ |= {"OMP_NUM_THREADS": "1", "REDIS_URL": f"redis://127.0.0.1:{port}/0"}
    worker = [*TROPELAB, "worker", "--queue", "models", "--threads", 1]
    with (
        postgres() as os.environ["DATABASE_URL"],
        background(["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]),
    ):
        wait_for_port(port)
        process([*TROPELAB, "interpret", "icy stare", "--model", "l1", "--vectors", vectors])
        directly = [sys.executable, "-c", DIRECT, folder / "items.txt", vectors]
        direct = [process(directly)[0]]
        seconds = []
        for count in (1, 2):
            (folder / "study.toml").write_text(f'slug = "s{count}"\n{study}vectors = "{vectors}"')
            process([*TROPELAB, "load_study", folder / "study.toml"])
            with ExitStack() as stack, (folder / "log").open("w") as log:
                for _ in range(count):
                    stack.enter_context(background(worker, stderr=log))
                time.sleep(3)  # They are up, and have loaded neither torch nor the model.
                seconds.append(process([*TROPELAB, "generate", f"s{count}"], stderr=log)[0])
        direct.append(process(directly)[0])  # Before and after, since the machine's speed drifts.
    print(f"  {ITEMS:,} items called directly: {direct[0]:.1f} s and {direct[1]:.1f} s")
    print(f"  on one worker: {seconds[0]:.1f} s, {2 * seconds[0] / sum(direct) - 1:.1%} more")
    side_by_side("two workers", seconds[1], "one", seconds[0])


if __name__ == "__main__":
    run_parts(__doc__, [queue], data=True)
