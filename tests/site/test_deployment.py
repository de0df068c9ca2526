import json
import os
import shutil
import ssl
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.helpers import ROOT, environment, hidden_fields, succeed, unavailable
from tests.support.installation import needs_postgres
from tests.support.network import free_port, listening, wait_until

SECRETS = {"POSTGRES_PASSWORD": "first", "REDIS_PASSWORD": "second"}


def compose_config(env_file=os.devnull, **env):
    for program in (["docker", "compose"], ["docker-compose"]):
        if (
            shutil.which(program[0])
            and not subprocess.run([*program, "version"], capture_output=True).returncode
        ):
            arguments = ["--env-file", env_file, "--profile", "*", "config", "--format", "json"]
            return subprocess.run(
                [*program, *arguments],
                cwd=ROOT,
                env=environment(HF_TOKEN=None, **env),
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


def test_compose_passes_on_tokens_that_are_set_and_shows_the_studies_folder(tmp_path):
    (tmp_path / "env").write_text("PROLIFIC_TOKEN=third\nHF_TOKEN=fourth\n")
    with_tokens = json.loads(compose_config(tmp_path / "env", **SECRETS).stdout)["services"]
    without = json.loads(compose_config(**SECRETS).stdout)["services"]
    for name in ("web", "worker", "gpu-worker"):
        for token, value in (("PROLIFIC_TOKEN", "third"), ("HF_TOKEN", "fourth")):
            assert with_tokens[name]["environment"][token] == value
            assert without[name]["environment"].get(token) is None
        mounts = {volume["target"]: volume["source"] for volume in without[name]["volumes"]}
        assert mounts["/studies"] == str(ROOT / "studies")


@pytest.mark.parametrize("ending", ["", "/"])
def test_a_participant_gets_through_caddy(open_study, start, tmp_path, ending):
    """Compose's command and the Caddyfile, on loopback and with a certificate of Caddy's own."""
    if not shutil.which("caddy"):
        unavailable("Caddy is not installed")
    open_study()
    web_port, port = free_port(), free_port()
    url = f"https://localhost:{port}"
    config = compose_config(**SECRETS, TROPELAB_URL=url + ending)
    https = json.loads(config.stdout)["services"]["https"]
    local = "admin off\ndefault_bind 127.0.0.1\nlocal_certs\nskip_install_trust\n"
    local += "auto_https disable_redirects\n"
    caddyfile = (ROOT / "Caddyfile").read_text().replace("{\n", "{\n" + local, 1)
    Path("Caddyfile").write_text(caddyfile.replace("web:8000", f"127.0.0.1:{web_port}"))
    # `config` prints a file for Compose to read again, in which $ is doubled.
    command = [word.replace("$$", "$").replace("/etc/caddy/", "") for word in https["command"]]
    folders = {"XDG_DATA_HOME": tmp_path, "XDG_CONFIG_HOME": tmp_path}
    start("serve", "--port", web_port, "--no-worker", "--workers", 1, TROPELAB_URL=url + ending)
    caddy = subprocess.Popen(command, env=environment(**https["environment"], **folders))
    try:
        wait_until(lambda: listening(web_port) and any(tmp_path.rglob("localhost.crt")))
        trusted = ssl.create_default_context(cafile=next(tmp_path.rglob("root.crt")))
        with httpx.Client(verify=trusted, base_url=url, timeout=30, trust_env=False) as browser:
            page = browser.get("/s/trial/")
            assert "May we?" in page.text
            agreed = browser.post("/s/trial/", data=hidden_fields(page) | {"consent": "yes"})
            assert 'name="step"' in browser.get(agreed.headers["Location"]).text
            assert "Secure" in browser.get("/login/").headers["Set-Cookie"]
    finally:
        caddy.kill()
        caddy.wait()
