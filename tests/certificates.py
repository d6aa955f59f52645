"""Certificates for tests of TLS."""

import subprocess

from tests.servers import find_program


def self_signed(folder, name, address="IP:127.0.0.1"):
    """Writes NAME.pem and NAME.key, and gives their paths."""
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    kind = ["-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2"]
    names = ["-subj", f"/CN={name}", "-addext", f"subjectAltName={address}"]
    files = ["-out", certificate, "-keyout", key]
    subprocess.run([find_program("openssl"), "req", *kind, *names, *files], check=True, capture_output=True)
    return certificate, key
