"""What every home-made sorter shares: reading mail with the standard library, and moving it."""

import email
import shutil
import sys
from pathlib import Path


def text_of(path):
    message = email.message_from_bytes(path.read_bytes())
    parts = [part for part in message.walk() if part.get_content_maintype() == "text"]
    bodies = [(part.get_payload(decode=True) or b"").decode("latin-1") for part in parts]
    return "\n".join([str(message["from"]), str(message["subject"]), *bodies])


def main(learn, predict, add=None):
    action = sys.argv[1]
    archive, inbox, state = map(Path, sys.argv[2:])
    if action == "learn":
        paths = sorted(archive.glob("*/*"))
        learn([text_of(path) for path in paths], [path.parent.name for path in paths], state)
        return
    paths = sorted(inbox.iterdir())
    texts = [text_of(path) for path in paths]
    if action == "add":
        add(texts, state)
        return
    for path, folder in zip(paths, predict(texts, state), strict=True):
        shutil.move(path, archive / folder / path.name)
