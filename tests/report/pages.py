"""An exported page, as a browser would take it."""

from html.parser import HTMLParser

_INERT = {
    *[
        "html",
        "head",
        "meta",
        "title",
        "style",
        "body",
        "details",
        "summary",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "p",
        "blockquote",
        "ul",
        "ol",
        "li",
    ],
    *["pre", "code", "em", "strong", "s", "hr", "br", "a", "table", "thead", "tbody", "tr", "th", "td"],
}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.headings = []
        """The page's own, at the second level: those that stand in no quotation."""
        self.live = []
        """Whatever would run or load."""
        self._quotations, self._in_heading = 0, False
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self._quotations += tag == "blockquote"
        self._in_heading = tag == "h2" and not self._quotations
        if tag not in _INERT or any(
            name.startswith("on") or "script:" in str(value) for name, value in attrs
        ):
            self.live.append((tag, attrs))

    def handle_endtag(self, tag):
        self._quotations -= tag == "blockquote"
        self._in_heading = False

    def handle_data(self, data):
        self.text += data
        if self._in_heading:
            self.headings.append(data)
