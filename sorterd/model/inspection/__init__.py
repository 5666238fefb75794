"""These modules explain a ranking, find similar words and documents, and replay an archive."""
