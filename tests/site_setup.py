"""Runs `init` on a site's files."""

import tomllib


class Initiated:
    """The scenario, as site.toml, whose values are looked up by their dotted keys."""

    def __init__(self, sim, process):
        self.sim, self.text, self.warnings = sim, process.stdout, process.stderr
        self.toml = tomllib.loads(self.text)
        sim.write("site.toml", self.text)

    def __getitem__(self, key):
        value = self.toml
        for part in key.split("."):
            value = value.get(part)
        return value

    def run(self, *arguments):
        return self.sim.run("site.toml", *arguments)


def initiated(sim, *arguments):
    return Initiated(sim, sim.call("init", *arguments))
