"""Reading and renaming alone: no sorter can do less."""

import os
import sys

action, archive, inbox, _ = sys.argv[1:]
folders = [entry.path for entry in os.scandir(archive)]
for folder in folders if action == "learn" else [inbox]:
    for number, name in enumerate(os.listdir(folder)):
        with open(f"{folder}/{name}", "rb") as file:
            file.read()
        if action == "sort":
            os.rename(f"{folder}/{name}", f"{folders[number % len(folders)]}/{name}")
