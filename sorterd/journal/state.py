"""Where a profile's state is kept."""

from pathlib import Path
from typing import NamedTuple


class StateFolder(NamedTuple):
    root: Path

    @property
    def journal(self) -> Path:
        return self.root / "journal.sqlite"

    @property
    def backup(self) -> Path:
        return self.root / "journal-backup.sqlite"

    @property
    def model(self) -> Path:
        return self.root / "model.joblib"

    @property
    def history(self) -> Path:
        return self.root / "history.jsonl"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def journal_lock(self) -> Path:
        return self.root / "journal.lock"

    @property
    def model_lock(self) -> Path:
        """Held by whoever is making the next model file."""
        return self.root / "model.lock"

    @property
    def daemon_lock(self) -> Path:
        """Shared by all the profiles of one state directory."""
        return self.root.parent / "daemon.lock"

    def create(self) -> None:
        for folder in (self.root.parent, self.root):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.root.chmod(0o700)
