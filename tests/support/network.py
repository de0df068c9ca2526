import os
import socket
import time


def free_port():
    """Test processes share out the ports, since one stays free until its server has started."""
    count = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1))
    own = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    while True:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        if port // 2 % count == own:  # Linux gives out odd ones.
            return port


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.05)
    return result


def listening(port):
    """Granian tries its port for an instant before its workers listen, so this asks twice."""
    if not _connects(port):
        return False
    time.sleep(0.05)
    return _connects(port)


def _connects(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
