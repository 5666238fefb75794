"""Small files of each format, made when they are needed."""

import hashlib
import io
import os
import shutil
import struct
import sys
import zipfile
from email.message import EmailMessage

from PIL import Image, ImageDraw, ImageFont

from sorterd.extract import ocr
from sorterd.extract.context import Tier
from sorterd.extract.formats import read_in_tier
from sorterd.extract.settings import ReadSettings
from tests.extract import scripted_engine

_PASSWORD_PAD = bytes.fromhex("28BF4E5E4E758A4164004E56FFFA01082E2E00B6D0683E802F0CA9FE6453697A")
_OFFICE = "http://schemas.openxmlformats.org"
_ODF = "urn:oasis:names:tc:opendocument:xmlns"


def read(data, name="", **settings):
    return read_in_tier(data, name, ReadSettings(**settings), Tier.OCR)


def _rc4(key, data):
    box, j = list(range(256)), 0
    for i in range(256):
        j = (j + box[i] + key[i % len(key)]) % 256
        box[i], box[j] = box[j], box[i]
    out, i, j = bytearray(), 0, 0
    for byte in data:
        i = (i + 1) % 256
        j = (j + box[i]) % 256
        box[i], box[j] = box[j], box[i]
        out.append(byte ^ box[(box[i] + box[j]) % 256])
    return bytes(out)


def pdf(*pages, password=None, info=b"", catalog=b"", streams=()):
    """Each page is text, a picture or a pair of both. A password brings 40-bit RC4.

    The streams are objects 4 and up, for the entries in `catalog` to refer to.
    """
    objects = [b"<</Type/Catalog/Pages 2 0 R%s>>" % catalog, b"", b"<<%s>>" % info]
    key, trailer = None, b""
    if password is not None:
        owner = bytes(32)
        seed = (password + _PASSWORD_PAD)[:32] + owner + struct.pack("<i", -4) + b"id"
        key = hashlib.md5(seed).digest()[:5]
        proofs = owner.hex().encode(), _rc4(key, _PASSWORD_PAD).hex().encode()
        objects.append(b"<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>" % proofs)
        trailer = b"/Encrypt 4 0 R/ID[(id)(id)]"

    def add_stream(content, entries=b""):
        number = len(objects) + 1
        if key:
            salt = number.to_bytes(3, "little") + bytes(2)
            content = _rc4(hashlib.md5(key + salt).digest()[:10], content)
        objects.append(b"<<%s/Length %d>>stream\n%s\nendstream" % (entries, len(content), content))
        return number

    for content in streams:
        add_stream(content)
    kids = b""
    for page in pages:
        content = images = b""
        for item in page if isinstance(page, tuple) else [page]:
            if isinstance(item, str):
                lines = b"".join(b"(%s)'" % line.encode() for line in item.splitlines())
                content += b"BT /F 4 Tf 5 TL 5 95 Td %s ET " % lines
            else:
                grey = b"/Subtype/Image/Width %d/Height %d/ColorSpace/DeviceGray/BitsPerComponent 8"
                images = b"/XObject<</I %d 0 R>>" % add_stream(item.tobytes(), grey % item.size)
                content += b"q 300 0 0 100 0 0 cm /I Do Q "
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents %d 0 R/Resources<<%s"
            b"/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>"
            % (add_stream(content), images)
        )
        kids += b"%d 0 R " % len(objects)
    objects[1] = b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(pages), kids)
    out, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(out)
        out += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    end = b"trailer<</Size %d/Root 1 0 R/Info 3 0 R%s>>\nstartxref\n%d\n%%%%EOF\n"
    return out + table + end % (len(objects) + 1, trailer, len(out))


def picture(text):
    page = Image.new("L", (900, max(300, 60 * text.count("\n"))), "white")
    ImageDraw.Draw(page).text((30, 40), text, "black", ImageFont.load_default(44))
    return page


def saved(image, form="png", **options):
    file = io.BytesIO()
    image.save(file, form, **options)
    return file.getvalue()


def zipped(entries):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as container:
        for name, content in entries.items():
            container.writestr(name, content)
    return file.getvalue()


def docx(*runs, extra=None):
    body = "".join(f"<w:r><w:rPr><w:b/></w:rPr><w:t>{run}</w:t></w:r>" for run in runs)
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{_OFFICE}/package/2006/content-types">'
            '<Override PartName="/word/document.xml" ContentType="application/vnd.'
            'openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>',
            "_rels/.rels": f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">'
            f'<Relationship Id="r" Target="word/document.xml" Type="{_OFFICE}/officeDocument/'
            '2006/relationships/officeDocument"/></Relationships>',
            "word/document.xml": f'<w:document xmlns:w="{_OFFICE}/wordprocessingml/2006/main">'
            f"<w:body><w:p>{body}</w:p></w:body></w:document>",
            **(extra or {}),
        }
    )


def opendocument(kind, text, styles=""):
    paragraph = f"<text:p>{text}</text:p>"
    family, body = {
        "odt": ("text", paragraph),
        "ods": (
            "spreadsheet",
            '<table:table><table:table-row><table:table-cell office:value-type="string">'
            f"{paragraph}</table:table-cell></table:table-row></table:table>",
        ),
        "odp": (
            "presentation",
            f"<draw:page><draw:frame><draw:text-box>{paragraph}</draw:text-box></draw:frame>"
            "</draw:page>",
        ),
    }[kind]
    spaces = {name: name for name in ("office", "text", "table", "style")} | {"draw": "drawing"}
    declared = " ".join(f'xmlns:{prefix}="{_ODF}:{name}:1.0"' for prefix, name in spaces.items())
    content = (
        f"<office:document-content {declared}><office:body><office:{family}>{body}"
        f"</office:{family}></office:body></office:document-content>"
    )
    media_type = f"application/vnd.oasis.opendocument.{family}"
    styles = f"<office:document-styles {declared}>{styles}</office:document-styles>"
    return zipped({"mimetype": media_type, "content.xml": content, "styles.xml": styles})


def message(body="See the attachment.", subject="Hello", attachments=None):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "a@example.org", "b@example.org", subject
    mail.set_content(body)
    for name, data in (attachments or {}).items():
        mail.add_attachment(data, "application", "octet-stream", filename=name)
    return mail


def start_python_with(code, folder, monkeypatch):
    """Have every Python process that the test starts run this code first."""
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "sitecustomize.py", "a") as file:
        file.write(f"import sys\n{code}\n")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)


def remove_ocr(folder, monkeypatch):
    """Leave only the programs in the folder on the path, and hide the `ocr` extra."""
    start_python_with("sys.modules['rapidocr'] = None", folder, monkeypatch)
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    monkeypatch.setenv("PATH", str(folder))


def install_tesseract(folder, monkeypatch, script="echo recognised words", languages=("eng",)):
    """Install a stand-in that runs a shell script for each page, and logs to `folder/runs`."""
    remove_ocr(folder, monkeypatch)
    (folder / "data").mkdir(exist_ok=True)
    for language in languages:
        (folder / "data" / language).touch()
    program = folder / "tesseract"
    program.write_text(
        f"#!/bin/sh\nPATH={os.defpath}\ncd {folder}\n"
        f"""[ "$1" = --list-langs ] && echo 'Languages in "{folder}/data"' && exec ls data\n"""
        f'echo "$PPID $*" >>runs\n{script}\n'
    )
    program.chmod(0o755)
    shutil.copy(scripted_engine.__file__, folder)
    code = "import scripted_engine; sys.modules['sorterd.extract.ocr.tesseract'] = scripted_engine"
    start_python_with(code, folder, monkeypatch)
    monkeypatch.setattr(ocr, "tesseract", scripted_engine, raising=False)
    return folder / "runs"
