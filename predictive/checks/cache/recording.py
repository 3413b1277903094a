"""A fingerprinter that remembers its answers, so that data derived from them can be verified."""

from pathlib import Path
from typing import override

from predictive.checks.cache.dependency import Dependency
from predictive.checks.cache.fingerprints import Fingerprinter


class RecordingFingerprinter(Fingerprinter):
    """`fingerprints` has each fingerprint that was requested."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.fingerprints: dict[Dependency, str] = {}

    @override
    def get_fingerprint(self, dependency: Dependency) -> str:
        if dependency not in self.fingerprints:
            self.fingerprints[dependency] = super().get_fingerprint(dependency)
        return self.fingerprints[dependency]
