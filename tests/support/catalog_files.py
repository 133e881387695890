"""Catalogue files and rows, made on the spot."""

from openpyxl import Workbook

from orchestrator.catalog.products import parse_product, read_catalog


def product(cells):
    return parse_product({"id": 1, "name": "Tour", "destination": "Roma"} | cells)


def read_text(folder, text, name="catalog.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return read_catalog(folder / name)


def workbook(sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def read_book(folder, book):
    book.save(folder / "catalog.xlsx")
    return read_catalog(folder / "catalog.xlsx")


def causes(file):
    return [str(problem).partition(";")[0] for problem in file.problems]
