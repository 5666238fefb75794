"""Files documents and mail the way their owner would."""
