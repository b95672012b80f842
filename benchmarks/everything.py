"""Every benchmark that has targets, in turn."""

import subprocess
import sys
from pathlib import Path

from targets import arguments

FOLDER = Path(__file__).parent


def main():
    quick = ["--quick"] * arguments(__doc__).parse_args().quick
    scripts = [path for path in sorted(FOLDER.glob("*.py")) if "targets.finish()" in path.read_text(encoding="utf-8")]
    failed = []
    for script in (path for path in scripts if path != Path(__file__)):
        print(f"\n{script.name}", flush=True)
        if subprocess.run([sys.executable, script, *quick]).returncode:
            failed.append(script.name)
    sys.exit(f"\nMissed a target or could not run: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
