"""A fake of the part of AWX's API that an import uses. Like the real one, it drops the fields that it does not know."""

import json
import threading
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from awxkit.api.pages.api import EXPORTABLE_RESOURCES

ROOT = "/api/v2/"
RESOURCES = [*EXPORTABLE_RESOURCES, "system_job_templates", "workflow_job_template_nodes"]
REFERENCES = {
    "organization": "organizations",
    "project": "projects",
    "inventory": "inventories",
    "credential_type": "credential_types",
    "execution_environment": "execution_environments",
    "workflow_job_template": "workflow_job_templates",
    "unified_job_template": "job_templates",
}
RELATIONS = "credentials survey_spec workflow_nodes success_nodes failure_nodes always_nodes create_approval_template"


class Api:
    def __init__(self, fields):
        self.fields = fields
        self.objects = defaultdict(list)
        self.posted = defaultdict(list)

    def create(self, kind, /, **fields):
        number = len(self.objects[kind]) + 1
        if kind == "job_templates":
            fields["organization"] = self.objects["projects"][fields["project"] - 1]["organization"]
        url, singular = f"{ROOT}{kind}/{number}/", "inventory" if kind == "inventories" else kind[:-1]
        related = {name: f"{url}{name}/" for name in RELATIONS.split()}
        related |= {name: f"{ROOT}{to}/{fields[name]}/" for name, to in REFERENCES.items() if fields.get(name)}
        self.objects[kind].append({"id": number, "url": url, "type": singular, "related": related, **fields})
        return self.objects[kind][-1]

    def answer(self, method, path, body):
        kind, number, relation = [*path.removeprefix(ROOT).strip("/").split("/"), None, None][:3]
        if not kind:
            return 200, {name: f"{ROOT}{REFERENCES.get(name, name)}/" for name in RESOURCES}
        if relation == "workflow_nodes":
            kind, number, relation = "workflow_job_template_nodes", None, None
        if method == "OPTIONS":
            known = {name: {"type": "id" if name in REFERENCES else "string"} for name in self.fields.get(kind, ())}
            return 200, {"actions": {"POST": known}}
        if method == "GET":
            if number and not relation:
                return 200, self.objects[kind][int(number) - 1]
            results = [] if relation else self.objects[kind]
            return 200, {"count": len(results), "next": None, "previous": None, "results": results}
        if relation:
            self.posted[path].append(body)
            return (204, None) if "id" in body else (201, {})
        return 201, self.create(kind, **body)


@contextmanager
def serving(api):
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
            status, answer = api.answer(self.command, self.path.partition("?")[0], body)
            self.send_response(status)
            self.send_header("Allow", "GET, POST, OPTIONS")
            self.end_headers()
            self.wfile.write(b"" if answer is None else json.dumps(answer).encode())

        do_GET = do_POST = do_OPTIONS = respond

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
