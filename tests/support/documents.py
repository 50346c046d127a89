"""Small PDF and Word files, written out in their own syntax."""

import io
import zipfile

import pytest

from tests.support.common import DATA

CASE_FILES = DATA.parent / "cases" / "files"
needs_case_files = pytest.mark.skipif(not CASE_FILES.is_dir(), reason="the shared cases are not beside the checkout")

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
NAMESPACES = (
    f'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:m="{OFFICE}/math" '
    f'xmlns:r="{OFFICE}/relationships"'
)


def drawn_pdf(content, *annotations, has_form=True, font=""):
    """One page. `content` is inside a text object, in 10-point Helvetica, which is also called /F."""
    listed = " ".join(f"{6 + n} 0 R" for n in range(len(annotations)))
    stream = f"BT /F 10 Tf 14 TL 50 700 Td {content} ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R" + (f" /AcroForm << /Fields [{listed}] >> >>" if has_form else " >>"),
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents 4 0 R "
        f"/Resources << /Font << /F 5 0 R >> >> /Annots [{listed}] >>",
        f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        f"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica {font} >>",
        *(f"<< /Type /Annot {each} >>" for each in annotations),
    ]
    text, table = "%PDF-1.7\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, start=1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{each}\nendobj\n"
    return f"{text}{table}trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(text)}\n%%EOF".encode()


def docx(body, core="", **parts):
    """`parts` are the contents of styles, numbering, footnotes, hdr and so on."""
    links = "".join(f'<Relationship Id="{n}" Type="{OFFICE}/relationships/{n}" Target="{n}.xml"/>' for n in parts)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {NAMESPACES}>{content}</w:{name}>")
        archive.writestr(
            "word/_rels/document.xml.rels", f'<Relationships xmlns="{PACKAGE}/relationships">{links}</Relationships>'
        )
        archive.writestr(
            "docProps/core.xml",
            f'<coreProperties xmlns="{PACKAGE}/metadata/core-properties" xmlns:dc="http://purl.org/dc/elements/1.1/" '
            f'xmlns:dcterms="http://purl.org/dc/terms/">{core}</coreProperties>',
        )
    return packed.getvalue()
