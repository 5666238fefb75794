"""All the corpora as one archive of mail, whose vocabulary really grows with its size."""

import email.utils
import random
import re
import textwrap
from collections import Counter
from email.header import Header

from sorterd.corpora.reuters import parse_stories
from tests.extract.samples import pdf

MAIL = ("enron", "20news", "20news-bydate", "ham")
PLAIN = ("ohsumed", "bbc", "livedoor")
_DOCUMENTS_PER_FOLDER = 10


def everything(corpora):
    """(folder, message), shuffled. Each has a line of its own, so that no two are duplicates."""
    found = []
    for corpus in (*MAIL, *PLAIN):
        for path in sorted((corpora / corpus).rglob("*/*")):
            if path.is_file():
                levels = [
                    p for p in path.parent.relative_to(corpora).parts if p not in ("train", "test")
                ]
                data = path.read_bytes()
                found.append(
                    (
                        "-".join(levels),
                        data if corpus in MAIL else _wrapped(data.decode(errors="replace")),
                    )
                )
    for path in sorted((corpora / "reuters21578").glob("*.sgm")):
        for story in parse_stories(path.read_text("latin-1"), path):
            topic = (*story.topics, "other")[0]
            found.append((f"reuters-{topic}", _wrapped(f"{story.title}\n{story.body}")))
    random.Random(0).shuffle(found)
    return [
        (re.sub(r"\W", "-", f.replace("-bydate", "")), b"%s\n%d\n" % (data, n))
        for n, (f, data) in enumerate(found)
    ]


def sample(documents, size, arrivals):
    """An archive and what arrives for it. A small one has only the commonest folders."""
    most = max(size // _DOCUMENTS_PER_FOLDER, 1)
    folders = {name for name, _ in Counter(name for name, _ in documents).most_common(most)}
    kept = [document for document in documents if document[0] in folders]
    if len(kept) < size + arrivals:
        raise SystemExit(f"the corpora hold only {len(kept):,} documents")
    return kept[:size], kept[-arrivals:]


def as_pdf(message):
    """The same words, on pages of a PDF."""
    text = re.sub(r"[^ -~]|[()\\]", " ", message.decode("latin-1"))
    lines = textwrap.wrap(text[:6000] + text[-12:], 120)
    return pdf(*("\n".join(lines[start : start + 18]) for start in range(0, len(lines), 18)))


def _wrapped(text):
    title, _, body = text.strip().partition("\n")
    date = email.utils.formatdate(10**9 + random.Random(text).randrange(10**8))
    subject = Header(" ".join(title.split())[:200], "utf-8").encode()
    head = f"From: news@example.org\nDate: {date}\nSubject: {subject}\n"
    return f"{head}Content-Type: text/plain; charset=utf-8\n\n{body}".encode()
