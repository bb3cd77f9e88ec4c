# SPDX-License-Identifier: GPL-2.0
"""Where the kernel's YNL client and our spec for it are."""

import os
from pathlib import Path

from tap import TOP, output

SPEC = TOP / "Documentation/task_diag.yaml"
KSRC = Path(os.environ.get("KSRC") or output(TOP / "scripts/kernel", "tools").strip())
SCHEMA = KSRC / "Documentation/netlink/genetlink-legacy.yaml"
# Newer kernels keep cli.py and its lib/ one level down.
YNL = next(KSRC.glob("tools/net/ynl/**/lib/nlspec.py")).parents[1]
