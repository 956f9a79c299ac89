"""Makes links between the pages of a PDF, which Qt cannot: it writes only links to addresses."""

import re

_ADDRESS = "page:{:04}" + "x" * 24  # long enough for what takes its place


def address_of(page: int) -> str:
    """Return the address to give Qt for a link to a page, counted from 1."""
    return _ADDRESS.format(page)


def with_page_links(pdf: bytes) -> bytes:
    """Turn each link to such an address into one to its page. No byte moves, so the file's index stays true."""
    kids = re.search(rb"/Kids\s*\[([^]]*)\]", pdf)
    pages = re.findall(rb"\d+ 0 R", kids[1]) if kids else []

    def to_page(link: re.Match[bytes]) -> bytes:
        return (b"/S /GoTo /D [%b /Fit]" % pages[int(link[1]) - 1]).ljust(len(link[0]))

    return re.sub(rb"/S /URI\s*/URI \(page:(\d{4})x+\)", to_page, pdf)
