"""Installs the clients in a folder."""

import shutil
import subprocess
import sys
from pathlib import Path

from clients import Client


def install(clients: list[Client], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if packages := [client.package for client in clients if client.registry == "npm"]:
        from_npm(packages, folder)
    for client in clients:
        if client.registry == "conda-forge":
            from_conda_forge(client.package, folder)


def from_npm(packages: list[str], folder: Path) -> None:
    """Runs no install scripts, and prints the versions that came."""
    npm = ["npm", "--prefix", str(folder)]
    flags = ["--ignore-scripts", "--save-exact", "--no-audit", "--no-fund", "--silent"]
    subprocess.run([*npm, "install", *flags, *packages], check=True)
    subprocess.run([*npm, "list"], check=True)


def from_conda_forge(package: str, folder: Path) -> None:
    """Gives the package an environment of its own, under its name."""
    name, _, version = package.partition("@")
    if any((folder / name).glob(f"conda-meta/{name}-{version}-*.json")):
        return
    if not shutil.which("micromamba"):
        sys.exit(f"{name} needs micromamba. Install that, or choose other clients with --client")
    wanted = name if version == "latest" else f"{name}={version}"
    flags = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix", str(folder / name)]
    subprocess.run(["micromamba", "create", *flags, wanted], check=True)
    subprocess.run(["micromamba", "list", "--prefix", str(folder / name), name], check=True)
