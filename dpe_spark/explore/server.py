"""The explorer's web server. It answers GET alone, and only reads the lake."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import waitress
from flask import Flask, Response, jsonify, request, send_file
from flask.typing import ResponseReturnValue
from waitress.server import MultiSocketServer
from werkzeug.exceptions import HTTPException

from dpe_spark.ask.spreadsheet import as_csv
from dpe_spark.errors import DpeError, InputError, NotFoundError
from dpe_spark.explore.layout import PLOTLY_SCRIPT, Page, address, render, security_policy
from dpe_spark.explore.pages import NAVIGATION, PAGES
from dpe_spark.explore.pages.problems import problem_page
from dpe_spark.explore.snapshot import LiveLake
from dpe_spark.explore.views import Views

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")
_POLICY = security_policy(scripts="'self'", rest="'self'") + "; frame-ancestors 'none'"
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def serve(
    lake: str,
    model: str,
    host: str,
    port: int,
    allowed_hosts: Sequence[str],
    announce: Callable[[str], None],
) -> None:
    name = f"[{host}]" if ":" in host else host
    app = create_app(lake, model, [name, *allowed_hosts])
    try:
        server = waitress.create_server(app, listen=f"{name}:{port}")
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot listen on {name}:{port} ({error}). Choose another --port or --host."
        ) from None
    # A name such as localhost can stand for two addresses, and then has two servers.
    is_several = isinstance(server, MultiSocketServer)
    port = server.effective_listen[0][1] if is_several else server.effective_port
    announce(f"The explorer is at http://{name}:{port}/ until you press Ctrl+C.")
    server.run()


def create_app(lake: str | Path, model: str = "default", hosts: Sequence[str] = ()) -> Flask:
    live = LiveLake(lake, model)
    live.ask(_prepare)
    app = Flask(__name__)
    trusted = {_without_port(host) for host in (*_LOOPBACK_NAMES, *hosts)}

    # Another site could otherwise point its own name at this machine, and read the archive.
    # Flask's TRUSTED_HOSTS cannot hold an IPv6 address.
    @app.before_request
    def check_host() -> Response | None:
        if _without_port(request.host) in trusted:
            return None
        advice = "The explorer does not answer to this host name. See --allow-host."
        return Response(advice, 400, mimetype="text/plain")

    for name in PAGES:
        app.add_url_rule(f"/{name}", name or "people", partial(_answer, live, name))

    @app.get("/suggest")
    def suggest() -> Response:
        typed = request.args.get("q", "")
        return jsonify(live.ask(lambda views: views.directory.search(typed, 8).to_pylist()))

    @app.get("/plotly.js")
    def plotly() -> Response:
        return send_file(str(PLOTLY_SCRIPT))

    @app.errorhandler(DpeError)
    def explain(error: DpeError) -> ResponseReturnValue:
        return _html(problem_page(error, request.path.strip("/"), _query()))

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> ResponseReturnValue:
        return _html(Page(error.name, error.description or "", status=error.code or 500))

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        # A withdrawn article must not come back from the browser's cache.
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return app


def _prepare(views: Views) -> None:
    """Plotly imports its parts, and Jinja compiles its templates, when a page first needs them."""
    views.load()
    for person in views.best_known(1) if views.has("train") else ():
        page = PAGES["person"](views, {"name": person.id})
        render("page.html", page=page, here="", navigation=NAVIGATION, download=address)


def _without_port(host: str) -> str:
    return re.sub(r":\d+$", "", host).lower()


def _query() -> dict[str, str]:
    return {key: value.strip() for key, value in request.args.items() if value.strip()}


def _answer(live: LiveLake, name: str) -> ResponseReturnValue:
    query = _query()
    wanted = query.pop("csv", None)
    page = live.ask(lambda views: PAGES[name](views, query))
    if wanted is None or page.status != 200:
        return _html(page, query)
    if not (panel := next((panel for panel in page.panels if panel.key == wanted), None)):
        raise NotFoundError(f"This page has no table {wanted!r}.")
    download = {"Content-Disposition": f'attachment; filename="{panel.key}.csv"'}
    # Without the byte order mark, Excel misreads accents.
    return Response(as_csv(panel.rows).encode("utf-8-sig"), headers=download, mimetype="text/csv")


def _html(page: Page, query: Mapping[str, str] | None = None) -> ResponseReturnValue:
    here = request.path.strip("/") if request.url_rule else ""

    def download(key: str) -> str:
        return address(here, **(query or {}), csv=key)

    html = render("page.html", page=page, here=here, navigation=NAVIGATION, download=download)
    return html, page.status
