import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.helpers import ROOT, environment, run, succeed, unavailable
from tests.network import free_port, listening, wait_until

needs_postgres = pytest.mark.skipif(
    "DATABASE_URL" not in os.environ, reason="DATABASE_URL is not set"
)
EXAMPLE = ROOT / "tropelab" / "examples" / "summaries" / "study.toml"
SECRETS = {"POSTGRES_PASSWORD": "first", "REDIS_PASSWORD": "second"}


def compose_config(**env):
    for program in (["docker", "compose"], ["docker-compose"]):
        if (
            shutil.which(program[0])
            and not subprocess.run([*program, "version"], capture_output=True).returncode
        ):
            arguments = ["--env-file", os.devnull, "--profile", "*", "config", "--format", "json"]
            return subprocess.run(
                [*program, *arguments],
                cwd=ROOT,
                env=os.environ | env,
                capture_output=True,
                text=True,
            )
    return unavailable("Docker Compose is not installed")


def test_compose_publishes_only_the_web_and_has_no_default_secret():
    for missing in SECRETS:
        assert missing in compose_config(**SECRETS | {missing: ""}).stderr
    services = json.loads(compose_config(**SECRETS).stdout)["services"]
    assert {name for name, service in services.items() if "ports" in service} == {"web", "https"}
    assert services["web"]["ports"][0]["host_ip"] == "127.0.0.1"
    assert all("healthcheck" in service for name, service in services.items() if name != "https")
    assert "\nUSER tropelab\n" in (ROOT / "Dockerfile").read_text()


@needs_postgres
def test_composes_own_commands_run_a_study_as_local_processes(
    new_database, model_study, start, tmp_path
):
    """Only addresses are changed: hosts to loopback, and ports to free ones."""
    services = json.loads(compose_config(**SECRETS).stdout)["services"]
    web_port, redis_port = free_port(), free_port()
    given = services["web"]["environment"]
    env = given | {"DATABASE_URL": new_database(), "TROPELAB_HOME": tmp_path / "data"}
    env["REDIS_URL"] = given["REDIS_URL"].replace("@redis", f"@127.0.0.1:{redis_port}")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def local(words):
        return [
            word.replace("0.0.0.0", "127.0.0.1").replace("8000", str(web_port)) for word in words
        ]

    def healthy(name, *options):
        _, program, *arguments = local(services[name]["healthcheck"]["test"])
        own = environment(**services[name]["environment"] | env, PATH=path)
        return not subprocess.run(
            [program, *options, *arguments], env=own, capture_output=True
        ).returncode

    redis = subprocess.Popen(
        [*services["redis"]["command"], "--bind", "127.0.0.1", "--port", str(redis_port)],
        stdout=subprocess.DEVNULL,
    )
    try:
        wait_until(lambda: healthy("redis", "-p", str(redis_port)))
        assert not healthy("web")
        start(*local(services["web"]["command"])[1:], **env)
        wait_until(lambda: healthy("web"))
        assert not healthy("worker")
        start(*services["worker"]["command"][1:], **env)
        wait_until(lambda: healthy("worker"))
        succeed("load_study", model_study(), **env)
        succeed("generate", "trial", **env)
        succeed("launch", "trial", **env)
        assert "May we?" in httpx.get(f"http://127.0.0.1:{web_port}/s/trial/").text
    finally:
        redis.kill()
        redis.wait()


def test_behind_https_the_deployment_checks_are_clean(start):
    env = {"TROPELAB_URL": "https://lab.example.org"}
    succeed("check", "--deploy", "--fail-level", "WARNING", **env)
    start("serve", "--port", port := free_port(), "--no-worker", "--workers", 1, **env)
    wait_until(lambda: listening(port))
    with httpx.Client(
        base_url=f"http://127.0.0.1:{port}", headers={"Host": "lab.example.org"}
    ) as proxy:
        assert proxy.get("/login/").headers["Location"] == "https://lab.example.org/login/"
        assert (
            "Secure"
            in proxy.get("/login/", headers={"X-Forwarded-Proto": "https"}).headers["Set-Cookie"]
        )
        assert proxy.get("/health").text == "ok"
        assert proxy.get("/health", headers={"Host": "other.example.org"}).status_code == 400


def rehearsed(**env):
    succeed("load_study", EXAMPLE, **env)
    succeed("simulate", "summaries", **env)
    return contents(**env)


def contents(**env):
    return [succeed("export", "summaries", *table, **env) for table in ([], ["--participants"])]


def test_a_sqlite_backup_restores_whole(tmp_path):
    old, new = ({"TROPELAB_HOME": tmp_path / name, "DATABASE_URL": None} for name in ("old", "new"))
    before = rehearsed(**old)
    succeed("backup", "saved.sqlite3", **old)
    assert "File exists" in run("backup", "saved.sqlite3", **old).stderr
    (tmp_path / "new").mkdir()
    shutil.copy("saved.sqlite3", tmp_path / "new" / "tropelab.sqlite3")
    assert contents(**new) == before


@needs_postgres
def test_a_study_moves_to_postgresql_and_its_backup_restores_whole(new_database, tmp_path):
    home = {"TROPELAB_HOME": tmp_path / "home"}
    before = rehearsed(**home, DATABASE_URL=None)
    succeed("analyze", "summaries", "--on-worker", **home, DATABASE_URL=None)
    moved, restored = new_database(), new_database()
    succeed("move_to_postgres", **home, DATABASE_URL=moved)
    assert contents(**home, DATABASE_URL=moved) == before
    assert "not empty" in run("move_to_postgres", **home, DATABASE_URL=moved).stderr

    subprocess.run(["pg_dump", "-Fc", "-f", "saved.dump", moved], check=True)
    subprocess.run(
        [
            "pg_restore",
            "--clean",
            "--if-exists",
            "--single-transaction",
            "-d",
            restored,
            "saved.dump",
        ],
        check=True,
    )
    assert contents(**home, DATABASE_URL=restored) == before
    succeed("simulate", "summaries", **home, DATABASE_URL=restored)  # New rows get new IDs.
