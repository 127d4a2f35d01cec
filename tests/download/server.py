"""A loopback server that behaves as the Guardian's content API is documented to."""

import json
import math
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

KEY = "made-up/key-0123456789"


def item(number, day):
    return {
        "id": f"news/{day}/{number}",
        "type": "article",
        "webPublicationDate": f"{day}T10:00:00Z",
        "apiUrl": f"/news/{number}?api-key=made-up%2Fkey-0123456789",
        "fields": {"bodyText": f"Story “{number}”."},
    }


def error(status, message):
    return status, {"response": {"status": "error", "message": message}}


class Api(HTTPServer):
    def __init__(self, items):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.items, self.cap, self.quota = items, 38_000, math.inf
        self.faults = {}
        """By the call's number, from 1: a reply to give instead, or a function of the real one."""
        self.queries, self.times = [], []

    def reply(self, query):
        self.queries.append(query)
        self.times.append(time.monotonic())
        if query["api-key"] != KEY:
            return 401, {"message": f"Invalid key {query['api-key']}"}
        if len(self.queries) > self.quota:
            return 429, {"message": "API rate limit exceeded"}
        fault = self.faults.get(len(self.queries), lambda reply: reply)
        return fault(self.search(query)) if callable(fault) else fault

    def search(self, query):
        assert (query["order-by"], "bodyText" in query["show-fields"]) == ("oldest", True)
        first, last = query["from-date"], query["to-date"]
        found = [each for each in self.items if first <= each["webPublicationDate"] <= last]
        page, size = int(query["page"]), int(query["page-size"])
        pages = math.ceil(len(found) / size)
        if page > max(1, pages):
            return error(400, "requested page is beyond the number of available pages")
        if page * size > self.cap:
            return error(400, "Content API does not support paging this far.")
        results = found[(page - 1) * size : page * size]
        counts = {"total": len(found), "pageSize": size, "currentPage": page, "pages": pages}
        return 200, {"response": {"status": "ok", **counts, "results": results}}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body, *headers = self.server.reply(dict(parse_qsl(urlsplit(self.path).query)))
        if status is None:
            return  # The connection closes with no reply.
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass
