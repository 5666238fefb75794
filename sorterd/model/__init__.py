"""From documents to ranked categories. Import its modules by name: most are slow to load."""
