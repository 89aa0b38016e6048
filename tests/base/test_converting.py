import zipfile
from email.message import EmailMessage

import pytest

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.files import read_text

from ..needs import needs_module

pytestmark = needs_module("markitdown")
SENTENCES = ("Zoë bought a lamp.", "She put it on her desk.")
OFFICE = "http://schemas.openxmlformats.org"


def write_pdf(path, lines=SENTENCES):
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure()
    figure.text(0.1, 0.8, "\n".join(lines))
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(path)


def write_docx(path):
    paragraphs = "".join(f"<w:p><w:r><w:t>{sentence}</w:t></w:r></w:p>" for sentence in SENTENCES)
    body = f'<w:document xmlns:w="{OFFICE}/wordprocessingml/2006/main"><w:body>{paragraphs}</w:body></w:document>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("word/document.xml", body)


def write_email(path, subtype="plain"):
    message = EmailMessage()
    message["Subject"], message["From"] = "A lamp", "Tom Lee <tom@example.org>"
    text = " ".join(SENTENCES)
    message.set_content(text if subtype == "plain" else f"<p>{text}</p>", subtype, "latin-1", "base64")
    message.add_attachment(b"secret", "application", "octet-stream", filename="a.bin")
    path.write_bytes(bytes(message))


WRITERS = {"a.pdf": write_pdf, "a.DOCX": write_docx, "a.eml": write_email, "b.eml": lambda p: write_email(p, "html")}


@pytest.mark.parametrize("name", WRITERS)
def test_a_document_gives_its_text(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert " ".join(read_text(tmp_path / name).split()).endswith(" ".join(SENTENCES))


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.msg"])
def test_a_damaged_document_is_refused(tmp_path, name):
    (tmp_path / name).write_text("%PDF-1.4 She left.")
    with pytest.raises(UbiuError, match=f"{name}: cannot be read"):
        read_text(tmp_path / name)


def test_a_scan_is_refused(tmp_path):
    write_pdf(tmp_path / "scan.pdf", [])
    with pytest.raises(UbiuError, match="OCR"):
        read_text(tmp_path / "scan.pdf")
