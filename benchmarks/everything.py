"""Every benchmark that has targets. Those that watch the clock have the machine to themselves."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from targets import arguments

SIDE_BY_SIDE = ["robot_teaching", "presses", "calibration", "scaling", "repair_agreement", "repair_sentences"]
"""Their figures are counts or CPU time. The longest comes first."""
NEVER_QUICK = ["lander", "presses_correcting", "presses_pictures"]


def judged_scripts():
    texts = {path.stem: path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob("*.py"))}
    return [name for name, text in texts.items() if "targets.at_" in text and name != Path(__file__).stem]


def passes(name, quick):
    started, command = time.perf_counter(), [sys.executable, Path(__file__).with_stem(name), *["--quick"] * quick]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    print(f"\n{name}.py, {time.perf_counter() - started:.0f} s\n{result.stdout}", end="", flush=True)
    return result.returncode == 0


def main():
    quick = arguments(__doc__).parse_args().quick
    os.environ["PYTHONIOENCODING"] = "utf-8"
    left_out = NEVER_QUICK if quick else []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = dict(zip(SIDE_BY_SIDE, pool.map(lambda name: passes(name, quick), SIDE_BY_SIDE), strict=True))
    passed |= {name: passes(name, quick) for name in judged_scripts() if name not in (*passed, *left_out)}
    for name in left_out:
        print(f"\nSKIPPED {name}.py: it trains neural networks. Run it by itself.", end="")
    failed = [f"{name}.py" for name, met in passed.items() if not met]
    print()
    sys.exit(f"\nMissed a target or could not run: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
