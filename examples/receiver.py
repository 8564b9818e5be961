"""Receives the grader's webhooks on loopback: python receiver.py PORT"""

import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

from standardwebhooks import Webhook, WebhookVerificationError

webhook = Webhook(os.environ["GRADER_WEBHOOK_SECRET"])
# A real receiver keeps these in its database, with the grade.
seen: set[str] = set()


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        try:
            job = webhook.verify(body, dict(self.headers))["data"]
        except (WebhookVerificationError, ValueError):
            self.send_error(401)
            return
        if self.headers["webhook-id"] not in seen:
            seen.add(self.headers["webhook-id"])
            result = job.get("result")
            if result is None or result.get("needs_review"):
                print(job["id"], "needs a person", flush=True)
            else:
                print(job["id"], "correct" if result["is_correct"] else "incorrect", flush=True)
        self.send_response(204)
        self.end_headers()


HTTPServer(("127.0.0.1", int(sys.argv[1])), Receiver).serve_forever()
