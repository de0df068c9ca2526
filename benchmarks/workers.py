"""What the queue costs, and what a second worker brings. Needs PostgreSQL and redis-server."""

import os
import random
import sys
import time
from contextlib import ExitStack

from benchmarks.common import TROPELAB, process, run_parts, scratch, side_by_side
from benchmarks.services import background, free_port, postgres, wait_for_port
from tropelab.modelruns.interpreters.lexicon import default_lexicon

ITEMS = 45_000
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
    (folder / "study.toml").write_text(
        'slug = "big"\ntitle = "Big"\nconsent = "-"\nitems = "items.txt"\n'
        f'[systems.l1]\nmodel = "l1"\nvectors = "{vectors}"'
    )
    port = free_port()
    os.environ |= {"OMP_NUM_THREADS": "1", "REDIS_URL": f"redis://127.0.0.1:{port}/0"}
    worker = [*TROPELAB, "worker", "--queue", "models", "--threads", 1]
    generate = [*TROPELAB, "generate", "big", "--afresh"]
    with (
        postgres() as os.environ["DATABASE_URL"],
        background(["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]),
    ):
        wait_for_port(port)
        process([*TROPELAB, "interpret", "icy stare", "--model", "l1", "--vectors", vectors])
        direct, *_ = process([sys.executable, "-c", DIRECT, folder / "items.txt", vectors])
        seconds = []
        for count in (1, 2):
            process([*TROPELAB, "load_study", folder / "study.toml"])
            with ExitStack() as stack, (folder / "log").open("w") as log:
                for _ in range(count):
                    stack.enter_context(background(worker))
                time.sleep(3)  # They are up, and have loaded neither torch nor the model.
                seconds.append(process(generate, stderr=log)[0])
    print(f"  {ITEMS:,} items called directly: {direct:.1f} s; on one worker: {seconds[0]:.1f} s")
    print(f"  the queue costs {seconds[0] / direct - 1:.1%}")
    side_by_side("two workers", seconds[1], "one", seconds[0])


if __name__ == "__main__":
    run_parts(__doc__, [queue], data=True)
