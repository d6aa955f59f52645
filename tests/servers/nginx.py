"""nginx, as a load balancer or as a gate with passwords."""

import os
import socket

from tests.servers.programs import find_program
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

    def command(self):
        return [self.program, "-e", "stderr", "-p", self.folder, "-c", self.folder / "nginx.conf"]

    def is_ready(self):
        socket.create_connection(("127.0.0.1", self.port), timeout=5).close()
        return True
