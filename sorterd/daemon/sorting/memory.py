"""Gives back memory that an idle daemon has no use for."""

import gc

from sorterd.system.memory import resident_bytes, trim_heap

# A routine rescan takes less than this share, and giving back would cost far more than it does.
_WORTH_GIVING_BACK = 0.1


class Memory:
    """Watches the resident size of the process, which any pass may raise, woken or timed."""

    def __init__(self) -> None:
        self._least = 0

    def has_grown(self) -> bool:
        """Return whether it has grown enough since memory was last given back."""
        resident = resident_bytes()
        self._least = min(self._least, resident)
        return resident - self._least > _WORTH_GIVING_BACK * self._least

    def give_back(self) -> None:
        """Return freed memory and the mapped pages of models to the operating system."""
        from sorterd.model.storage import give_back_pages

        gc.collect()
        give_back_pages()
        trim_heap()
        self._least = resident_bytes()
