"""Have the Linux kernel forbid writes outside some folders, to compiled code too.

See landlock(7). Other systems, and kernels before 5.13, have only the sandbox's own guards.
"""

import ctypes
import os
import struct
import sys
from collections.abc import Iterable
from pathlib import Path

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
SET_NO_NEW_PRIVILEGES = 38
ASK_VERSION = PATH_BENEATH = 1
WRITE_FILE, REMOVE_OR_MAKE, REFER, TRUNCATE = 1 << 1, 0b1_1111_1111 << 4, 1 << 13, 1 << 14


def write_only_in(folders: Iterable[Path]) -> None:
    """Restrict this process and its children, for good."""
    if sys.platform != "linux":
        return
    libc = ctypes.CDLL(None)
    version = libc.syscall(CREATE_RULESET, None, 0, ASK_VERSION)
    if version < 1:
        return
    rights = WRITE_FILE | REMOVE_OR_MAKE
    if version >= 2:
        rights |= REFER
    if version >= 3:
        rights |= TRUNCATE
    ruleset = libc.syscall(CREATE_RULESET, struct.pack("=Q", rights), 8, 0)
    for folder in folders:
        handle = os.open(folder, os.O_PATH)
        libc.syscall(ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", rights, handle), 0)
        os.close(handle)
    libc.prctl(SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    libc.syscall(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
