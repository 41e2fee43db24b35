"""Turns HTML and both kinds of Markdown into plain text and entities, or refuses them."""

import html
import re

from tests.telegram.standin.errors import Refusal

TAGS = {
    **dict.fromkeys(["b", "strong"], "bold"),
    **dict.fromkeys(["i", "em"], "italic"),
    **dict.fromkeys(["u", "ins"], "underline"),
    **dict.fromkeys(["s", "strike", "del"], "strikethrough"),
    **dict.fromkeys(["span", "tg-spoiler"], "spoiler"),
    **{name: name for name in ["code", "pre", "blockquote"]},
    "a": "text_link",
    "tg-time": "date_time",
    "tg-emoji": "custom_emoji",
}
HTML_TOKEN = re.compile(
    r"""<(?P<end>/?)(?P<tag>[^\s>]*)(?P<rest>(?:"[^"]*"|'[^']*'|[^>])*)(?P<closed>>?)"""
    r"|(?P<escape>&(?:lt|gt|amp|quot|#\d+|#x[\da-fA-F]+);)|&|[^<&]+"
)
ATTRIBUTE = re.compile(r"""([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([\w.-]+))""")
MARKDOWN_TOKEN = re.compile(
    r"\\(?P<escaped>[_*`\[])|\*(?P<bold>[^*]*)\*|_(?P<italic>[^_]*)_|```(?P<pre>.*?)```|`(?P<code>[^`]*)`"
    r"|\[(?P<label>[^\]]*)\](?:\((?P<url>[^)]*)\))?|(?P<plain>.)",
    re.DOTALL,
)
MARKDOWN_V2_TOKEN = re.compile(
    r"\\(?P<escaped>[\x01-\x7e])|```(?P<pre>(?:\\.|[^`\\])*)```|`(?P<code>(?:\\.|[^`\\])*)`|(?P<mark>__|\|\||[*_~\[])"
    r"|(?P<link_end>\](?:\((?P<url>(?:\\.|[^)\\])*)\))?)|(?P<plain>.)",
    re.DOTALL,
)
MARKS = {"*": "bold", "_": "italic", "__": "underline", "~": "strikethrough", "||": "spoiler", "[": "text_link"}


def units(text):
    return len(text.encode("utf-16-le")) // 2


class _Output:
    def __init__(self):
        self.text = ""
        self.entities = []

    def mark(self, kind, start, **details):
        """Cover the text from character `start` to the present end."""
        if length := units(self.text[start:]):
            self.entities.append({"type": kind, "offset": units(self.text[:start]), "length": length, **details})

    def add(self, text, kind, **details):
        start = len(self.text)
        self.text += text
        self.mark(kind, start, **details)


def _unparsable(reason, token=None):
    where = f" at byte offset {len(token.string[: token.start()].encode())}" if token else ""
    return Refusal(400, f"can't parse entities: {reason}{where}")


def parse_html(source):
    out, opened = _Output(), []
    for token in HTML_TOKEN.finditer(source):
        if token["tag"] is None:
            out.text += html.unescape(token[0]) if token["escape"] else token[0]
            continue
        tag = token["tag"].lower()
        if not token["closed"]:
            raise _unparsable(f"Unclosed {'end' if token['end'] else 'start'} tag", token)
        if not token["end"]:
            if tag not in TAGS:
                raise _unparsable(f'Unsupported start tag "{tag}"', token)
            opened.append((tag, len(out.text), _details(tag, token)))
        elif not opened:
            raise _unparsable("Unexpected end tag", token)
        else:
            expected, start, details = opened.pop()
            if tag != expected:
                raise _unparsable("Unmatched end tag", token)
            out.mark(TAGS[tag], start, **details)
    if opened:
        raise _unparsable(f'Can\'t find end tag corresponding to start tag "{opened[-1][0]}"')
    return out.text, out.entities


def _details(tag, token):
    attributes = {name: html.unescape("".join(value)) for name, *value in ATTRIBUTE.findall(token["rest"])}
    if tag == "span" and attributes.get("class") != "tg-spoiler":
        raise _unparsable('Tag "span" must have class "tg-spoiler"', token)
    if tag == "a":
        return {"url": attributes.get("href", "")}
    if tag == "tg-emoji":
        return {"custom_emoji_id": attributes.get("emoji-id", "")}
    if tag == "tg-time":
        if not attributes.get("unix", "").isdecimal():
            raise _unparsable("Invalid date", token)
        return {"unix_time": int(attributes["unix"]), "date_time_format": attributes.get("format", "")}
    return {}


def parse_markdown(source):
    out = _Output()
    for token in MARKDOWN_TOKEN.finditer(source):
        kind = token.lastgroup
        if kind == "plain" and token[0] in "_*`[":
            raise _unparsable("Can't find end of the entity starting", token)
        if kind in ("plain", "escaped"):
            out.text += token[kind]
        elif kind in ("label", "url"):
            out.add(token["label"], "text_link", url=token["url"] or "")
        else:
            out.add(token[kind], kind)
    return out.text, out.entities


def parse_markdown_v2(source):
    """Block quotations and custom emoji are not understood, so they are refused."""
    out, opened = _Output(), []
    for token in MARKDOWN_V2_TOKEN.finditer(source):
        kind = token.lastgroup
        innermost = opened[-1][0] if opened else None
        if kind in ("pre", "code"):
            out.add(_unescape(token[kind]), kind)
        elif kind == "link_end" and innermost == "[":
            out.mark("text_link", opened.pop()[1], url=_unescape(token["url"] or ""))
        elif kind == "mark" and token[0] == innermost != "[":
            out.mark(MARKS[innermost], opened.pop()[1])
        elif kind == "mark":
            opened.append((token[0], len(out.text), token))
        elif token[0][0] in "]()`>#+-=|{}.!":
            raise _unparsable(f"Character '{token[0][0]}' is reserved and must be escaped with the preceding '\\'")
        else:
            out.text += token[kind]
    if opened:
        mark, _, token = opened[-1]
        raise _unparsable(f"Can't find end of {MARKS[mark].title()} entity", token)
    return out.text, out.entities


def _unescape(text):
    return re.sub(r"\\(.)", r"\1", text)


PARSERS = {"html": parse_html, "markdown": parse_markdown, "markdownv2": parse_markdown_v2}
