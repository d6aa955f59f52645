"""nginx, as a load balancer or as a gate with passwords."""

import os
import re
import socket

from tests.servers.programs import CHECKOUT, find_program
from tests.servers.server import Server


class Nginx(Server):
    """`server` is the inside of the one server block, less `listen`; `http` goes before that block.

    `files` (name to text) are written beside nginx.conf, where relative paths start.
    """

    def __init__(self, server, http="", files=None, port=None, listen=""):
        self.program = find_program("nginx")
        super().__init__(port)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        config = f"""
            {"user root;" if os.geteuid() == 0 else ""}
            daemon off;
            pid nginx.pid;
            error_log stderr;
            events {{ worker_connections 4096; }}
            http {{
                access_log off;
                client_max_body_size 0;
                {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
                {http}
                server {{
                    listen 127.0.0.1:{self.port} {listen};
                    {server}
                }}
            }}
        """
        for name, text in {"nginx.conf": config, **(files or {})}.items():
            (self.folder / name).write_text(text)

    @classmethod
    def balancing(cls, ports):
        """The load balancer of deploy/compose, before instances on these loopback ports."""
        shipped = (CHECKOUT / "deploy/compose/nginx.conf").read_text()
        upstream, server = re.fullmatch(r"(?s)(.*)\nserver \{\s*listen 8080;(.*)\}\s*", shipped).groups()
        first, *others = re.findall(r"server proxy-\d:8080 .*;", upstream)
        for line in others:
            upstream = upstream.replace(line, "")
        lines = [first.replace("proxy-1:8080", f"127.0.0.1:{port}") for port in ports]
        return cls(server, http=upstream.replace(first, "\n".join(lines)))

    def command(self):
        return [self.program, "-e", "stderr", "-p", self.folder, "-c", self.folder / "nginx.conf"]

    def is_ready(self):
        socket.create_connection(("127.0.0.1", self.port), timeout=5).close()
        return True
