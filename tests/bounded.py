"""Holds the program to a gigabyte of memory."""

import re
import resource

from harness import PROGRAM

# A sanitizer reserves terabytes of addresses.
SANITIZED = re.search(rb"__[at]san_init", PROGRAM.read_bytes()) is not None


def bound_memory():
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))


# Options for `Joulesim.call` and `Joulesim.error`. Running out of memory is exit 3.
BOUNDED = {"preexec_fn": bound_memory}
