"""Reading the page that a report and the desk's entity view share."""

import pypdfium2


def chosen_words(page):
    return "".join(page.locator("mark.chosen").all_text_contents())


def rows(page, holding=None):
    return page.locator("#list .row", has_text=holding)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def printed(page):
    with pypdfium2.PdfDocument(page.pdf()) as document:
        return " ".join(" ".join(sheet.get_textpage().get_text_bounded().split()) for sheet in document)


def cut_off(page):
    """The words that are wider than their place."""
    return page.locator(".explorer :not(svg *, input, option)").evaluate_all(
        """all => all.filter(each => each.clientWidth && each.scrollWidth > each.clientWidth + 1)
            .map(each => each.textContent)"""
    )
