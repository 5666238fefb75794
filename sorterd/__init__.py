"""Files documents and mail the way their owner would."""

__version__ = "0.1.0"
