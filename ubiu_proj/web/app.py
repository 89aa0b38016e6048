"""The editor's page and the requests that its script makes."""

import hmac
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.page.building import view_page
from ubiu_proj.page.content import text_content
from ubiu_proj.web.desk import Change
from ubiu_proj.web.edits import AnyEdit
from ubiu_proj.web.session import Session
from ubiu_proj.web.sheet import Sheet

LOOPBACK = "127.0.0.1"
_HERE = Path(__file__).parent
_SCRIPTS = ("asking.js", "actions.js", "doubts.js", "editor.js")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _guard(token: str) -> None:
    """A page of another site can reach the loopback address through the user's browser, even under its own name."""
    is_from_here = request.host.partition(":")[0] in (LOOPBACK, "localhost")
    is_from_here &= request.headers.get("Origin") in (None, request.host_url.removesuffix("/"))
    is_from_here &= request.headers.get("Sec-Fetch-Site") in (None, "none", "same-origin")
    if not is_from_here:
        abort(403, "The editor takes no requests from other sites. Paste its address into the address bar.")
    if not hmac.compare_digest(request.args.get("token", "").encode(), token.encode()):
        abort(403, "This address lacks the editor's token. Open the address that “ubiu edit” printed last.")


def create_app(session: Session, token: str) -> Flask:
    app, lock = Flask(__name__, static_folder=None), threading.Lock()
    app.config["MAX_CONTENT_LENGTH"] = 1 << 16
    app.before_request(lambda: _guard(token))

    answer = app.wsgi_app

    def answer_in_turn(environ: Any, start_response: Any) -> Any:
        with lock:
            return answer(environ, start_response)

    app.wsgi_app = answer_in_turn  # type: ignore[method-assign]

    def sheet_at(number: int, current: bool = True) -> Sheet:
        """Requests name mentions by their numbers, which hold for one revision."""
        if number >= len(session.sheets):
            abort(404, "There is no such document.")
        sheet = session.sheets[number]
        if current and request.args.get("revision", type=int) != sheet.revision:
            abort(409, "This document was changed in another tab, and is now shown as it is. Please try again.")
        session.consult(sheet)
        return sheet

    def outcome(sheet: Sheet, make_change: Callable[[], Change]) -> dict[str, Any]:
        """The text comes too if a zero was added or removed."""
        base, change = sheet.base, make_change()
        session.consult(sheet)
        chains = sheet.content() | ({} if sheet.base is base else text_content(sheet.layout))
        words = sheet.layout.span(change.words) if change.words and change.words[-1] < len(sheet.base) else None
        return {"chains": chains, "words": words, "message": change.message}

    @app.get("/")
    def page() -> str:
        controls, scripts = (_HERE / "editor.html").read_text("utf-8"), [_HERE / name for name in _SCRIPTS]
        return view_page(scripts, [_HERE / "editor.css"], controls, "connect-src 'self'; ").replace("{documents}", "")

    @app.get("/documents")
    def documents() -> dict[str, Any]:
        names, checked = [s.base.name for s in session.sheets], [s.draft.checked for s in session.sheets]
        return {"names": names, "checked": checked, "output": session.output}

    @app.get("/documents/<int:number>")
    def document(number: int) -> dict[str, Any]:
        sheet = sheet_at(number, current=False)
        return text_content(sheet.layout) | sheet.content()

    @app.get("/documents/<int:number>/<any(reasons, words):asked>/<int:mention>")
    def reasons(number: int, asked: str, mention: int) -> dict[str, Any]:
        sheet = sheet_at(number)
        if mention >= len(sheet.draft.marks):
            abort(404, "There is no such mention.")
        if asked == "reasons":
            return session.reasons(sheet, mention)
        return {"words": session.deciding_words(sheet, mention)}

    @app.post("/documents/<int:number>/edits")
    def edit(number: int) -> dict[str, Any]:
        sheet = sheet_at(number)
        return outcome(sheet, lambda: session.edit(sheet, msgspec.json.decode(request.get_data(), type=AnyEdit)))

    @app.post("/documents/<int:number>/<any(undo, redo):direction>")
    def retrace(number: int, direction: str) -> dict[str, Any]:
        sheet = sheet_at(number)
        return outcome(sheet, lambda: session.retrace(sheet, back=direction == "undo"))

    @app.post("/learn")
    def learn() -> dict[str, Any]:
        return {"message": session.learn()}

    @app.get("/doubts")
    def doubts() -> dict[str, Any]:
        return session.doubts()

    @app.errorhandler(UbiuError)
    @app.errorhandler(msgspec.DecodeError)
    @app.errorhandler(UnicodeDecodeError)
    def refused(error: Exception) -> Response:
        return Response(str(error), 400, mimetype="text/plain")

    @app.errorhandler(HTTPException)
    def failed(error: HTTPException) -> Response:
        return Response(error.description, error.code, mimetype="text/plain")

    @app.after_request
    def with_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app
