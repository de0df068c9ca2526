"""Child processes that never outlive their parent."""

import os
import subprocess
import sys
import threading
import time


def spawn_worker(*arguments: str) -> subprocess.Popen:
    """Starts a `tropelab worker` that ends when this process does, however that happens."""
    command = [sys.executable, "-P", "-m", "tropelab", "worker", f"--parent={os.getpid()}"]
    return subprocess.Popen([*command, *arguments])


def end_with(parent: int | None) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(0)  # Whatever it had not committed is sent or submitted again.

    threading.Thread(target=watch, daemon=True).start()
