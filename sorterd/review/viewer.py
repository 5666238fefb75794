"""Defines the routes that show a document: its pages as images, its text, and the original.

Nothing is cached, here or in the browser, so no picture outlives its document.
"""

import io
from typing import Any

from flask import Flask, abort, render_template, request, send_file
from werkzeug.wrappers import Response

from sorterd.console.terminal import printable
from sorterd.documents import Document
from sorterd.extract.pool import JobFailedError, Pool
from sorterd.journal.tables.items import Item
from sorterd.reports.naming import title_of
from sorterd.review import rendering
from sorterd.review.access import ITEM, SharedSorter, present_item
from sorterd.review.previews import has_pages
from sorterd.sorter.entries import entry_of
from sorterd.stores.base import Refusal

_THUMBNAIL_SIDE = 320
_PAGE_SIDE = 1800


class Viewer:
    """Serves documents to the page."""

    def __init__(self, app: Flask, shared: SharedSorter) -> None:
        self._shared = shared
        settings = shared.profile.settings
        self._pool = Pool(settings.read_seconds, settings.read_memory_mb)
        app.get(f"/items/{ITEM}/view")(self.view)
        app.get(f"/items/{ITEM}/pages/<int(min=1, max=100000):page>")(self.picture)
        app.get(f"/items/{ITEM}/original")(self.original)

    def view(self, key: int) -> str:
        item, document = self._document(key)
        pages, trouble = 0, ""
        if has_pages(document):
            try:
                pages = self._in_worker(rendering.count_pages, item, document, returns=int)
            except JobFailedError:
                trouble = "Its pages cannot be drawn. It may be damaged, or have a password."
        shown = {"title": title_of(item, document), "pages": pages, "trouble": trouble}
        return render_template("view.html", item=item, document=document, **shown)

    def picture(self, key: int, page: int) -> Response:
        item, document = self._document(key)
        if not has_pages(document):
            abort(404, "It has no pages.")
        side = _THUMBNAIL_SIDE if "small" in request.args else _PAGE_SIDE
        try:
            jpeg = self._in_worker(rendering.draw_page, item, document, page - 1, side)
        except JobFailedError:
            abort(422, "That page cannot be drawn.")
        return Response(jpeg, mimetype="image/jpeg")

    def original(self, key: int) -> Response:
        """Send the file as a download of no known type, which a browser never runs."""
        item, document = self._document(key)
        with self._shared.locked() as sorter:
            name = sorter.store.file_name(item.key) or f"{title_of(item, document)[:80]}.eml"
        response = send_file(
            io.BytesIO(self._content(item)),
            "application/octet-stream",
            as_attachment=True,
            download_name=printable(name),
        )
        response.headers["Content-Security-Policy"] = "sandbox; default-src 'none'"
        return response

    def close(self) -> None:
        self._pool.close()

    def _document(self, key: int) -> tuple[Item, Document]:
        with self._shared.locked() as sorter:
            item = present_item(sorter, key)
            blank = Document(name=sorter.store.file_name(item.key) or "(no subject)")
            return item, sorter.journal.documents([item]).get(key, blank)

    def _content(self, item: Item) -> bytes:
        with self._shared.locked() as sorter:
            content = sorter.store.read_whole(entry_of(item))
            if isinstance(content, Refusal):  # It may have been moved or edited since the scan.
                sorter.locate_all(closely={item.folder})
                content = sorter.store.read_whole(entry_of(present_item(sorter, item.id)))
        if isinstance(content, Refusal):
            abort(404, printable(f"It cannot be read: {content.reason}."))
        return content.data

    def _in_worker(
        self, job: Any, item: Item, document: Document, *arguments: int, returns: type = bytes
    ) -> Any:
        """Run a job on the item's content. Other requests go on meanwhile."""
        content = self._content(item)
        return self._pool.submit(job, content, document.kind, *arguments, returns=returns).result()
