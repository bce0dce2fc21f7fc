"""Makes downloads trust the system's certificates, which often alone include a school's proxy."""

import os
import sys
from pathlib import Path

LINUX_STORES = [
    "/etc/ssl/certs/ca-certificates.crt",  # Debian, Ubuntu, Arch
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  # Fedora, RHEL
    "/etc/ssl/ca-bundle.pem",  # openSUSE
]


def select_linux_store() -> None:
    """Default `SSL_CERT_FILE` to the system's store, since conda's Python uses its own bundle."""
    is_configured = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    store = next(filter(os.path.isfile, LINUX_STORES), None)
    if sys.platform == "linux" and store and not is_configured:
        os.environ["SSL_CERT_FILE"] = store


def add_system_certificates_to_pip(environment: Path) -> None:
    """Append the system's certificates to pip's CA bundle in the virtual `environment`.

    Before version 24.2, and on Python 3.9, pip trusts only that bundle.
    """
    try:
        import ssl
    except ImportError:
        sys.exit(f"{sys.executable} has no ssl module, so it cannot download. Use another Python.")

    certificates = ssl.create_default_context().get_ca_certs(binary_form=True)
    system_pem = "\n".join(["", *map(ssl.DER_cert_to_PEM_cert, certificates)]).encode()
    for bundle in list(environment.rglob("cacert.pem")):
        original = bundle.read_bytes()
        bundle.unlink()  # it may be a symlink to a system file
        bundle.write_bytes(original + system_pem)
