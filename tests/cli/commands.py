import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run(program, *arguments, lines=None, **environment):
    """Run an installed command as a user would. `lines` are piped in."""
    typed = lines if isinstance(lines, bytes) else "".join(f"{line}\n" for line in lines or []).encode()
    command = [Path(sys.executable).with_name(program), *map(str, arguments)]
    done = subprocess.run(command, input=typed, capture_output=True, env=os.environ | environment, check=False)
    return subprocess.CompletedProcess(command, done.returncode, done.stdout.decode(), done.stderr.decode())
