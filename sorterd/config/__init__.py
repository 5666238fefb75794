"""The config file and the profiles in it."""
