"""Recognises the folders that belong to a program: projects, bundles, vaults and libraries.

A name or a marker file decides where only a program would have made it. Where a person might have
put the marker among their papers, the folder's other files decide.
"""

import os
from collections import Counter, deque
from collections.abc import Collection, Set
from typing import NamedTuple

from sorterd.stores.disk.names import is_litter, is_system_folder
from sorterd.stores.folders.file_types import FileType, type_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BUNDLE_SUFFIXES = _words(
    ".abbu .dtbase2 .fcpbundle .graffle .icbu .logicx .mbox .oo3 .playground .rtfd .scriv .sdr "
    ".sparsebundle .textbundle .utm .vmwarevm .xcodeproj .xcworkspace"
)
# These are words too, so a person may end the name of a category with one: "Cash.app".
_WORDLIKE_BUNDLE_SUFFIXES = _words(".app .band .bundle .download .framework .key .numbers .pages")
_LIBRARY_SUFFIXES = _words(
    ".aplibrary .cocatalog .imovielibrary .lrdata .lrlibrary .migratedphotolibrary .musiclibrary "
    ".photolibrary .photoslibrary .tvlibrary"
)
_LIBRARY_MARKERS = _words("zotero.sqlite metadata_db_prefs_backup.json .calnotes")
_DEPENDENCIES = _words("node_modules bower_components site-packages __pycache__")
_VERSION_CONTROL = _words(".git .hg .svn .bzr .jj .fslckout _darcs")
_VAULT_MARKERS = _words(".obsidian logseq .foam .zk notebook.zim dendron.yml")
_MANIFESTS = _words(
    "package.json pyproject.toml setup.py requirements.txt cargo.toml go.mod pom.xml build.gradle "
    "build.gradle.kts composer.json gemfile cmakelists.txt makefile meson.build pubspec.yaml "
    "mix.exs package.swift project.godot platformio.ini dockerfile "
    # Code that has no manifest still has a place where it starts.
    "index.php index.js index.ts main.py __init__.py __main__.py main.c main.cpp main.go"
)
_MANIFEST_SUFFIXES = (".sln", ".csproj", ".rproj", ".cabal")
_PROJECT_TEXTS = ("readme", "license", "licence", "copying", "changelog", "contributing")
# Browsers name the folder of a saved page in the language of their menus.
PAGE_FOLDER_ENDINGS = (
    *("_files", ".files", "-dateien", "_fichiers", "_archivos", "_arquivos", "_ficheiros", "_file"),
    *("_bestanden", "-filer", "_filer", "_tiedostot", "_pliki", "_soubory", "_elemei", "_dosyalar"),
    *("_fitxers", "_datoteke", "_failid", "_fails", "_fajlovi", "_bylos", "_fitxategiak"),
)
PAGE_SUFFIXES = (".html", ".htm", ".xhtml")

_FILES_COUNTED = 400
_PROJECT = "a code project"
_PAGE_FILES = "the files of a saved web page"


class Names(NamedTuple):
    """These names are what one directory holds."""

    files: list[str]
    folders: list[str]
    links: list[str]


def names_in(directory: str) -> Names:
    names = Names([], [], [])
    with os.scandir(directory) as children:
        for child in children:
            if child.is_dir(follow_symlinks=False):
                names.folders.append(child.name)
            else:
                (names.links if child.is_symlink() else names.files).append(child.name)
    return names


def kind_by_name(name: str) -> str | None:
    """Describe a folder whose name alone shows that it belongs to a program."""
    name = name.lower()
    _, suffix = os.path.splitext(name)
    if name in _DEPENDENCIES:
        return "the dependencies of a code project"
    if suffix in _LIBRARY_SUFFIXES:
        return "a photo or media library"
    return f"a {suffix} bundle" if suffix in _BUNDLE_SUFFIXES else None


def kind_by_content(directory: str, names: Names, may_be_category: bool = True) -> str | None:
    """Describe a folder whose markers and files show that it belongs to a program.

    Some people keep their papers under version control, or open them in a note-taking program.
    Such a folder is no project or vault, unless `may_be_category` is off, as it is in an inbox.
    """
    lowered = {name.lower() for name in (*names.files, *names.folders)}
    if page_of(os.path.basename(directory)) and _serves_a_page(directory, names):
        return _PAGE_FILES
    _, suffix = os.path.splitext(directory.lower())
    if suffix in _WORDLIKE_BUNDLE_SUFFIXES:
        types = _count_types(directory)
        if not may_be_category or 2 * types["paper"] <= types.total():
            return f"a {suffix} bundle"
    if "conda-meta" in lowered or ("pyvenv.cfg" in lowered and lowered & {"bin", "lib", "scripts"}):
        return "a virtual environment"
    if "cachedir.tag" in lowered:
        return "a cache"
    if lowered & _LIBRARY_MARKERS:
        return "a program's library"
    if {"index.zip", "preview.jpg"} <= lowered:
        return "a document bundle"
    kind = "a note vault" if lowered & _VAULT_MARKERS else None
    has_manifest = _has_manifest(lowered)
    if lowered & _VERSION_CONTROL or (has_manifest and lowered & {*_DEPENDENCIES, ".venv"}):
        kind = kind or _PROJECT
    if not kind and not has_manifest:
        return None
    types = _count_types(directory)
    if kind:
        is_paperwork = types["paper"] >= 3 and types["paper"] > 2 * (types["code"] + types["note"])
        return None if is_paperwork and may_be_category else kind
    is_code = types["code"] >= max(2, types["paper"] + types["text"] + types["picture"] / 4)
    return _PROJECT if is_code else None


def page_of(folder_name: str) -> str:
    """Return the stem of the saved page that a folder of this name would serve, or else ""."""
    ending = next((end for end in PAGE_FOLDER_ENDINGS if folder_name.lower().endswith(end)), "")
    return folder_name[: -len(ending)] if ending else ""


def _serves_a_page(directory: str, names: Names) -> bool:
    stem = os.path.join(os.path.dirname(directory), page_of(os.path.basename(directory)))
    if any(os.path.isfile(stem + end) for end in (*PAGE_SUFFIXES, ".HTML", ".HTM")):
        return True
    types = {type_of(name) for name in names.files}  # The page itself may have been taken away.
    return "code" in types and "paper" not in types


def _has_manifest(lowered: Set[str]) -> bool:
    return bool(lowered & _MANIFESTS) or any(name.endswith(_MANIFEST_SUFFIXES) for name in lowered)


def _count_types(top: str) -> Counter[FileType]:
    """Count the first few hundred files below a folder, without those of projects inside it."""
    types: Counter[FileType] = Counter()
    pending = deque([top])
    while pending and types.total() < _FILES_COUNTED:
        directory = pending.popleft()
        try:
            names = names_in(directory)
        except OSError:
            continue
        if directory != top and _is_marked([*names.files, *names.folders]):
            continue
        types.update(_type_in_project(name) for name in names.files if not is_litter(name))
        inner = [
            name for name in names.folders if not (is_system_folder(name) or kind_by_name(name))
        ]
        pending += (f"{directory}/{name}" for name in sorted(inner))
    return types


def _is_marked(names: Collection[str]) -> bool:
    lowered = {name.lower() for name in names}
    return bool(lowered & {*_VERSION_CONTROL, *_VAULT_MARKERS, "pyvenv.cfg"})


def _type_in_project(name: str) -> FileType:
    lowered = name.lower()
    if lowered in _MANIFESTS or lowered.removesuffix(".md").removesuffix(".txt") in _PROJECT_TEXTS:
        return "code"
    return type_of(name)
