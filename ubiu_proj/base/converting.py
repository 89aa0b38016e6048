"""PDF, Word, HTML and e-mail as Markdown, through MarkItDown."""

import io
import logging
import os

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.extras import require_extra

#: MarkItDown's converter for each suffix.
_CONVERTERS = {".pdf": "Pdf", ".docx": "Docx", ".msg": "OutlookMsg", ".html": "Html"}
#: Files that are always converted. HTML is text already, and can be rewritten in place.
SUFFIXES = (".pdf", ".docx", ".eml", ".msg")
_HEADERS = ("From", "To", "Date")


def converted(content: bytes, suffix: str, name: str) -> str:
    if suffix == ".eml":
        return _email(content, name)
    require_extra("documents", ["markitdown"], f"Reading {name}")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # MarkItDown imports ONNX Runtime
    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    from markitdown import StreamInfo, converters

    # MarkItDown's own choice of a converter would read a damaged file as plain text.
    converter = getattr(converters, f"{_CONVERTERS[suffix]}Converter")()
    try:
        text: str = converter.convert(io.BytesIO(content), StreamInfo(extension=suffix, charset="utf-8")).markdown
    except Exception as error:  # each of its libraries has errors of its own
        reason = str(error).partition("\n")[0] or type(error).__name__
        raise UbiuError(f"{name}: cannot be read ({reason}); is it damaged, or locked by a password?") from None
    if suffix == ".pdf" and not text.strip():
        raise UbiuError(f"{name}: this PDF holds no text; if it is a scan, run it through OCR first")
    return text


def _email(content: bytes, name: str) -> str:
    """The subject, the main headers and the body. MarkItDown reads only Outlook's messages."""
    from email import message_from_bytes, policy

    try:
        message = message_from_bytes(content, policy=policy.default)
        body = message.get_body(("plain", "html"))
        text = body.get_content() if body else ""
        headers = [f"{header}: {message[header]}" for header in _HEADERS if message[header]]
        title = [f"# {message['Subject']}"] if message["Subject"] else []
    except (LookupError, ValueError) as error:
        raise UbiuError(f"{name}: cannot be read as e-mail ({error}); save it anew, or as text") from None
    if body and body.get_content_subtype() == "html":
        text = converted(text.encode(), ".html", name)
    return "\n\n".join([*title, *headers, text.replace("\r\n", "\n")])
