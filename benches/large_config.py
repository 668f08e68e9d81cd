#!/usr/bin/env python3
"""Peak memory of `--fix` and `undo` on a 52 MB ~/.claude.json: large_config.py BINARY

It needs GNU time, and uses a home folder of its own.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SIZE = 52_000_000


def project(prompts: int, pasted: int) -> dict[str, Any]:
    prompt = {"display": "why does the build fail?", "pastedContents": {"1": "log line\n" * pasted}}
    return {"allowedTools": [], "history": [prompt] * prompts, "mcpServers": {}, "hasTrustDialogAccepted": True}


# Each shape is one project, which repeats until the file has its size.
SHAPES = {"long pastes": project(100, 500), "short prompts": project(100, 0), "tiny projects": project(1, 0)}


def config(binary: str, shape: dict[str, Any]) -> str:
    """Of its three entries, one needs one fix and one needs two."""
    servers = {
        "sound": {"command": binary, "args": ["serve"]},
        "joined": {"command": f"{binary} serve"},
        "twice": {"command": f"cmd /c {binary} serve"},
    }

    def text(count: int) -> str:
        projects = {f"/code/{number:06}": shape for number in range(count)}
        return json.dumps({"numStartups": 1, "projects": projects, "mcpServers": servers}, indent=2)

    return text(SIZE // (len(text(2)) - len(text(1))) + 1)


def measure(home: Path, binary: str, *words: str) -> None:
    figures = home / "figures"
    command = ["/usr/bin/time", "-o", str(figures), "-f", "%e %M", binary, *words]
    ended = subprocess.run(command, cwd=home, env={"HOME": str(home), "PATH": "/usr/bin:/bin"}, capture_output=True, text=True)
    if ended.returncode != 0:
        sys.exit(ended.stdout + ended.stderr)
    seconds, kibibytes = figures.read_text().split()
    megabytes = int(kibibytes) * 1024 / 1e6
    print(f"  {' '.join(words):18} {seconds:>6} s {megabytes:4.0f} MB", flush=True)


def main() -> None:
    binary = str(Path(sys.argv[1]).resolve())
    for name, shape in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            home = Path(folder)
            file = home / ".claude.json"
            original = config(binary, shape)
            file.write_text(original)
            print(f"{name}: {len(original) / 1e6:.1f} MB")
            measure(home, binary, "list")
            measure(home, binary, "check", "--fix", "--yes")
            # The client has run since, so `undo` cannot just copy the backup.
            later = ('"numStartups": 1', '"numStartups": 2')
            file.write_text(file.read_text().replace(*later))
            measure(home, binary, "undo")
            if file.read_text() != original.replace(*later):
                sys.exit("undo did not restore the file")


if __name__ == "__main__":
    main()
