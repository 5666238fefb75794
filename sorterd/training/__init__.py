"""Making a profile's next model from its journal, and recording how well it does."""
