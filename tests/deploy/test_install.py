"""The package as users get it: installed outside the checkout, with empty caches and no network.

The libraries are borrowed from the environment of the tests, since installing torch again would take minutes.
"""

import json
import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pexpect
import pytest

ROOT = Path(__file__).resolve().parents[2]
NO_NETWORK = """
import os, sys

def refuse(event, details):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        os.write(2, b"the network was used")
        os._exit(99)

sys.addaudithook(refuse)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    return next(folder.glob("*.whl"))


class Installed:
    def __init__(self, folder, source):
        self.folder, self.bin = folder, folder / "venv" / "bin"
        venv.create(folder / "venv", symlinks=True)
        packages = next(folder.glob("venv/lib/*/site-packages"))
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-index"]
        options = ["--no-deps", "--no-build-isolation", "--no-compile", "--no-cache-dir", "--target", packages]
        subprocess.run([*pip, *options, source], check=True)
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        (packages / "sitecustomize.py").write_text(NO_NETWORK)
        self.packages = packages
        threads = {name: value for name, value in os.environ.items() if name.endswith("_NUM_THREADS")}
        self.env = {"HOME": str(folder), "TERM": "xterm-256color", "LANG": "C.UTF-8", **threads}

    def command(self, script, *arguments):
        """pip's script, on this environment's Python and not the one that ran pip."""
        return [str(self.bin / "python"), str(self.packages / "bin" / script), *map(str, arguments)]

    def fewshot(self, *arguments):
        command = self.command("fewshot", *arguments, "--json")
        return json.loads(subprocess.check_output(command, cwd=self.folder, env=self.env))

    def try_the_demo(self):
        program, *arguments = self.command("fewshot-tui")
        app = pexpect.spawn(program, arguments, cwd=self.folder, env=self.env, dimensions=(36, 120), timeout=120)
        try:
            for shown, keys in [("Try the demo", "\r"), ("Probe", "I lost my password"), ("┃", "\x11")]:
                app.expect_exact(shown.encode())
                app.send(keys)
            app.expect(pexpect.EOF)
        finally:
            app.close()
        assert app.exitstatus == 0
        [demo] = (path for path in self.folder.rglob("shop.toml") if self.packages not in path.parents)
        return demo


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    files = (path for package in ("engine", "fewshot_tui", "pretrained") for path in (ROOT / package).rglob("*"))
    wanted = {path.relative_to(ROOT).as_posix() for path in files if path.is_file() and path.suffix != ".pyc"}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


def test_from_a_wheel_the_app_the_demo_prediction_and_adaptation_work(wheel, tmp_path):
    installed = Installed(tmp_path, wheel)
    demo = installed.try_the_demo()
    assert installed.fewshot("adapt", demo, demo.with_name("shop-logs.txt"))["stages"]
    assert installed.fewshot("predict", demo, "I lost my password")["intent"] == "reset_password"


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_from_a_git_url_the_last_commit_predicts(tmp_path):
    installed = Installed(tmp_path, f"git+{ROOT.as_uri()}")
    demo = installed.packages / "fewshot_tui" / "demo" / "shop.toml"
    assert installed.fewshot("predict", demo, "I lost my password")["intent"] == "reset_password"
