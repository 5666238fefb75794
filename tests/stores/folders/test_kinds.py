"""Folders that belong to programs are left out, and folders of papers are not."""

import pytest

from sorterd.errors import UsageError
from sorterd.stores import open_store
from sorterd.stores.settings import StoreSettings

PAPERS = ["a.pdf", "b.pdf", "c.docx", "d.pdf"]


@pytest.fixture
def store_of(tmp_path):
    def make(paths, below="archive", **settings):
        for root in ("archive", "inbox"):
            (tmp_path / root).mkdir()
        for path in paths:
            (tmp_path / below / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / below / path).write_text("x")
        inboxes = (str(tmp_path / "inbox"),)
        archive = str(tmp_path / "archive")
        return open_store(StoreSettings(archive=archive, inboxes=inboxes, **settings))

    return make


def categories(store):
    return {folder.path for folder in store.folders() if folder.path}


@pytest.mark.parametrize(
    ("name", "files", "kind"),
    [
        ("site", [".git/HEAD", "docs/notes.txt"], "code project"),
        ("worktree", [".git", "main.c"], "code project"),
        ("thesis", [".hg/x", "a.tex", "b.tex", *(f"figures/{n}" for n in PAPERS)], "code project"),
        ("unzipped", ["Cargo.toml", "src/main.rs"], "code project"),
        ("blog", ["index.php", "themes/plain/style.css"], "code project"),
        ("tool", ["Tool.sln", "README.md", "manual.pdf"], "code project"),
        ("node_modules", ["left/LICENSE.txt"], "dependencies"),
        ("env", ["pyvenv.cfg", "lib/x.txt"], "virtual environment"),
        ("Notes", [".obsidian/app.json", "a.md", "Daily/b.md", "Files/a.pdf"], "note vault"),
        ("Pictures.PhotosLibrary", ["originals/a.jpeg"], "library"),
        ("Zotero", ["zotero.sqlite", *(f"storage/{n}" for n in PAPERS)], "library"),
        ("Letter.rtfd", ["TXT.rtf"], "bundle"),
        ("Rezept-Dateien", ["../Rezept.htm", "terms.txt"], "saved web page"),
        ("Gone_files", ["style.css", "logo.png"], "saved web page"),
        ("Mail", ["cur/1", "new/2"], "Maildir"),
    ],
)
def test_a_programs_folder_is_left_out_and_takes_no_new_folder(store_of, name, files, kind):
    store = store_of([f"Home/{name}/{file}" for file in files])
    assert categories(store) == {"Home"}
    assert kind in store.left_out()[f"Home/{name}"].reason
    with pytest.raises(UsageError, match=kind):
        store.folder_at(f"Home/{name}/New")


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("Bills", ["package.json", "a.txt"]),
        ("Bills", ["Makefile", "sum.py", *PAPERS]),
        ("Bills", ["requirements.txt", "pyvenv.cfg", "a.pdf"]),
        ("Bills", [".git/HEAD", *(f"2025/{name}" for name in PAPERS)]),
        ("Bills", [".obsidian/app.json", "index.md", *PAPERS]),
        ("Work", ["Makefile", "a.pdf", "code/.git/HEAD", "code/a.c", "code/b.c", "code/c.c"]),
        ("Tax_files", PAPERS),
        ("Cash.app", PAPERS),
    ],
)
def test_a_folder_of_papers_is_a_category_despite_a_marker(store_of, name, files):
    assert name in categories(store_of([f"{name}/{file}" for file in files]))


def test_an_archive_under_version_control_keeps_its_categories(store_of):
    assert categories(store_of([".git/HEAD", "Bills/a.txt"])) == {"Bills"}


def test_include_overrules_the_marker_of_that_folder_only(store_of):
    files = ["site/.git/HEAD", "site/docs/a.txt", "site/node_modules/x/a.txt"]
    store = store_of(files, include=("SITE",))
    assert categories(store) == {"site", "site/docs"}
    assert store.folder_at("site/New") == "site/New"


def test_include_reaches_a_folder_inside_a_project(store_of):
    files = ["site/.git/HEAD", "site/src/a.js", "site/legal/contracts/a.txt"]
    store = store_of(files, include=("site/legal/contracts",))
    assert categories(store) == {"site/legal/contracts"}
    assert store.folder_at("site/legal/contracts/2026")


def test_what_is_dropped_whole_in_a_recursive_inbox_is_not_taken_apart(store_of, tmp_path):
    dropped = [*(f"clone/{name}" for name in [".git/HEAD", *PAPERS]), "A.pages/Index.zip"]
    store = store_of(
        [*dropped, "Page.html", "Page_files/a.txt", "plain/a.pdf"], "inbox", recursive=True
    )
    assert {f.name for f in store.folders()} == {f"{tmp_path}/inbox", f"{tmp_path}/inbox/plain"}
