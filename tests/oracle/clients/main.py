"""Gives the same config to a real client and to mcptriage, and prints where they disagree.

A client works if its model is offered every tool of the server. mcptriage says that it will if its verdict is
`connected`. README.md describes the scenarios.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import scenario as scenarios
from clients import CLIENTS, Client
from comparison import Comparison, compare
from install import install
from mutations import mutations
from sides import Mcptriage, RealClient
from witness import Json

TARGET = Path(__file__).resolve().parents[3] / "target" / "real"
# How many scenarios go in one config. More do for mutations, whose sound servers cost little, and for a slow client.
SHARING = 8
WIDE_SHARING = 30


def main() -> int:
    options = parse_options()
    wanted = options.client or [client.id for client in CLIENTS if not (options.quick and client.is_slow)]
    clients = [released(client, options.release) for client in CLIENTS if client.id in wanted]
    folder = options.clients or TARGET / ("clients-on-trial" if options.release else "clients")
    if not options.isolated:
        if not options.clients:
            install(clients, folder)
        restart_without_network()
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)

    jobs = [(client, group) for client in clients for group in groups(client, options)]
    results: list[Comparison] = []
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        homes = options.keep or Path(scratch)
        real, ours = RealClient(homes, folder, options.cache), Mcptriage(homes, folder, options.binary)
        for found in pool.map(lambda job: compare(real, ours, *job), jobs):
            results += found
            for comparison in found:
                if options.all or not comparison.agrees:
                    print(comparison, flush=True)

    agreed = sum(comparison.agrees for comparison in results)
    falsely_fine = sum(comparison.falsely_fine for comparison in results)
    print(f"{agreed} of {len(results)} agree; {falsely_fine} called fine where the client fails")
    return 0 if results and agreed == len(results) else 1


def parse_options() -> argparse.Namespace:
    def path(text: str) -> Path:
        return Path(text).resolve(strict=True)

    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    add = parser.add_argument
    add("binary", type=path, help="the mcptriage to judge")
    add("--client", action="append", choices=[client.id for client in CLIENTS], help="run only this client")
    add("--scenario", action="append", metavar="NAME", help="run only this scenario, and alone")
    add("--scenarios", type=path, metavar="FILE", help="read this file in place of those in scenarios/")
    add("--quick", action="store_true", help="run only the scenarios that are marked quick")
    add("--mutations", nargs="?", const="", metavar="REGEX", help="run the generated configs, or those that match")
    add("--release", action="append", default=[], metavar="PACKAGE@VERSION", help="try this in place of the pinned one")
    add("--clients", type=path, metavar="DIR", help="use the clients that are installed in DIR, and install nothing")
    add("--cache", type=path, metavar="DIR", help="keep the real clients' outcomes in DIR, and use them again")
    add("--keep", type=path, metavar="DIR", help="leave each home folder, with its logs, in DIR")
    add("--jobs", type=int, default=os.cpu_count(), metavar="N", help="run this many clients at once")
    add("--all", action="store_true", help="print agreements too")
    add("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(map(package_name, options.release)) - {package_name(client.package) for client in CLIENTS}:
        parser.error(f"no client comes from {', '.join(sorted(unknown))}; give PACKAGE@VERSION")
    if options.release and options.cache:
        parser.error("--cache holds outcomes of the pinned releases, so it cannot go with --release")
    return options


def package_name(release: str) -> str:
    return release.rpartition("@")[0]


def released(client: Client, releases: list[str]) -> Client:
    """The client, at the release that the maintainer asked for."""
    wanted = [release for release in releases if package_name(release) == package_name(client.package)]
    return replace(client, package=wanted[-1]) if wanted else client


def restart_without_network() -> None:
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    os.execvp("unshare", ["unshare", "--net", *user, sys.executable, "-B", *sys.argv, "--isolated"])


def groups(client: Client, options: argparse.Namespace) -> list[list[Json]]:
    sharing = SHARING if options.mutations is None and not client.is_slow else WIDE_SHARING
    return scenarios.groups(chosen(client, options), 1 if options.scenario else sharing)


def chosen(client: Client, options: argparse.Namespace) -> list[Json]:
    known = scenarios.load(options.scenarios) if options.mutations is None else mutations(client, options.mutations)
    return [
        scenario
        for scenario in known
        if client.id in scenario.get("clients", [client.id])
        and client.id not in scenario.get("except", [])
        and scenario["name"] in (options.scenario or [scenario["name"]])
        and (scenario.get("quick") or not options.quick)
    ]


if __name__ == "__main__":
    sys.exit(main())
