"""Files in binary formats."""

import io

import openpyxl
import pyarrow
import pyarrow.parquet
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def pdf(*pages, password=None):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{name}"): value for name, value in entries.items()})

    writer = PdfWriter()
    font = names(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page, stream = writer.add_blank_page(200, 200), DecodedStreamObject()
        stream.set_data(f"BT /F1 12 Tf 10 100 Td ({text}) Tj ET".encode())
        page[NameObject("/Resources")] = names(Font=names(F1=font))
        page.replace_contents(stream)
    writer.add_metadata({"/Title": "Report"})
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(output := io.BytesIO())
    return output.getvalue()


def save_workbook(path, change=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(path)
    return path


def save_parquet(path, rows):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows) if isinstance(rows, list) else rows, path)
    return path
