"""Serves mutated replies to the official SDKs' clients and to mcptriage, and prints where they disagree."""

import argparse
import os
import random
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from judges import INSPECTED, Judges, Refusals, Report, Server
from mutations import Mutation, all_mutations
from replies import ERAS, replies

QUICK = 150


def disagreement(mutation: Mutation, refusals: Refusals, report: Report) -> str | None:
    refusers = {sdk for sdk, refusal in refusals.items() if refusal}
    failed = report.status == 1
    if report.status not in (0, 1):
        return "no verdict"
    if mutation.method in INSPECTED:
        if failed == ("ts2" in refusers) or (failed and mutation.may_fail()):
            return None
        return "false failure" if failed else "false pass"
    if len(report.codes("error")) > 1 and mutation.is_one_fault():
        return "several errors"
    if failed:
        return None if refusers or mutation.may_fail() else "false failure"
    if refusers >= {sdk for sdk in refusals if sdk.startswith("ts")}:
        return "false pass"
    if mutation.kind == "aside":
        return None  # an SDK drops such a message in silence
    if refusers and not report.codes("warning"):
        return "no warning"
    return None if report.named_sdks() == refusers else "wrong SDKs named"


def describe(refusals: Refusals, report: Report) -> str:
    lines = [f"{sdk}: {refusal or 'accepts'}" for sdk, refusal in sorted(refusals.items())]
    lines += [f"mcptriage: exit status {report.status}", *report.output.splitlines()[:8]]
    return "\n".join(f"    {line}" for line in [*(" ".join(line.split())[:200] for line in lines), shlex.join(report.command)])


def confirm_sound_servers(judges: Judges, folder: Path) -> None:
    servers = [Server.stage(folder / f"{revision}-{method.replace('/', '-')}.json", revision, method, [replies(revision)[method]])
               for revision in ERAS for method in ("tools/call", *INSPECTED)]
    for refusals, report in judges.judge(servers):
        if any(refusals.values()) or report.status != 0 or report.findings:
            raise RuntimeError(f"a server with no mutation does not pass:\n{describe(refusals, report)}")


def compare(judges: Judges, mutations: list[Mutation], folder: Path) -> int:
    """Prints each disagreement, and returns their number."""
    servers = [Server.stage(folder / f"{number}.json", mutation.revision, mutation.method, mutation.messages)
               for number, mutation in enumerate(mutations)]
    disagreements = 0
    for mutation, (refusals, report) in zip(mutations, judges.judge(servers), strict=True):
        if kind := disagreement(mutation, refusals, report):
            disagreements += 1
            print(f"{kind}: {mutation}\n{describe(refusals, report)}")
    print(f"{len(mutations) - disagreements} of {len(mutations)} agree")
    return disagreements


def main() -> int:
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--sdks", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--quick", action="store_true", help=f"run only {QUICK} of the mutations")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="picks those (default: 1)")
    parser.add_argument("--only", default="", metavar="TEXT", help="run those whose description has this text")
    parser.add_argument("--keep", action="store_true", help="keep the servers' files, so that the printed commands run")
    parser.add_argument("--release", metavar="PACKAGE", help="try another release, such as mcp==2.5.0; `run` installs it")
    options = parser.parse_args()
    binary = shutil.which(options.binary) or parser.error(f"cannot run {options.binary}")

    mutations = [mutation for mutation in all_mutations() if options.only in str(mutation)]
    if not mutations:
        parser.error(f"no mutation's description has {options.only!r}")
    if options.quick:
        mutations = random.Random(options.seed).sample(mutations, min(QUICK, len(mutations)))

    folder = Path(tempfile.mkdtemp(prefix="sdks-"))
    judges = Judges(os.path.abspath(binary), options.sdks, folder)
    try:
        confirm_sound_servers(judges, folder)
        return 1 if compare(judges, mutations, folder) else 0
    except (RuntimeError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    finally:
        if not options.keep:
            shutil.rmtree(folder)


if __name__ == "__main__":
    sys.exit(main())
