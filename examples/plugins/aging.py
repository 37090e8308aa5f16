"""A priority policy: short jobs go first, and waiting makes up for length. To try it, from this folder:

    joulesim policies aging --plugin aging.py
    joulesim compare ../lsf.toml --plugin aging.py --with priority.policy=aging --replicas 20
"""

import joulesim


# What follows the * is a parameter: `priority.weight` in a scenario.
@joulesim.priority
def aging(
    job: joulesim.Job,
    cluster: joulesim.Cluster,
    *,
    weight: float = joulesim.parameter(1.0, "The seconds of length that a second of waiting makes up for.", least=0),
) -> float:
    """Short jobs first, but none starves."""
    return weight * (cluster.now - job.submit) - job.estimate  # The highest goes first.
