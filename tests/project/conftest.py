import shutil
import subprocess

import pytest
from support import ROOT


@pytest.fixture
def checkout(tmp_path):
    """A repository whose one commit is what the package is built from, and a function that commits to it."""
    folder = tmp_path / "checkout"
    litter = shutil.ignore_patterns("__pycache__", "*.egg-info")
    for name in ("src", "benchmarks"):
        shutil.copytree(ROOT / name, folder / name, ignore=litter)
    for name in ("pyproject.toml", "constraints.txt", "asv.conf.json", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)

    def commit():
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        for arguments in (["init"], ["add", "--all"], ["commit", "--allow-empty", "--message=change"]):
            subprocess.run([*git, *arguments], cwd=folder, check=True, capture_output=True)

    commit()
    return folder, commit
