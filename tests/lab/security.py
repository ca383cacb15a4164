"""Certificates and logins for a secured lab. They protect nothing but its test data."""

import base64
import datetime
import hashlib
import ipaddress

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, pkcs12

from lab import containers
from lab.places import SOFTWARE, as_hosts_see

CERTIFICATES = SOFTWARE / "certificates"
PASSWORDS = {name: f"lab-{name}-secret" for name in ("key", "kafka", "quorum", "super")}
JAAS_PATH = "/etc/lab-jaas.conf"

_DIGEST_LOGIN = "org.apache.zookeeper.server.auth.DigestLoginModule required"


def make_certificates() -> None:
    """One authority, and one certificate that names every host."""
    authority_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    names: list[x509.GeneralName] = [x509.DNSName(host) for host in containers.HOST_NUMBERS]
    for address_of in (containers.ipv4_address, containers.ipv6_address):
        names += [x509.IPAddress(ipaddress.ip_address(address_of(host))) for host in containers.HOST_NUMBERS]

    def signed(subject: str, owner: ec.EllipticCurvePrivateKey, extension: x509.ExtensionType) -> x509.Certificate:
        now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
        issuer, named = (x509.Name.from_rfc4514_string(f"CN={each}") for each in ("lab-authority", subject))
        unsigned = x509.CertificateBuilder(
            issuer, named, owner.public_key(), x509.random_serial_number(), now - day, now + 30 * day
        )
        return unsigned.add_extension(extension, critical=False).sign(authority_key, hashes.SHA256())

    certificate = signed("kafka", key, x509.SubjectAlternativeName(names))
    encryption = serialization.BestAvailableEncryption(PASSWORDS["key"].encode())
    files = {
        "ca.pem": signed("lab-authority", authority_key, x509.BasicConstraints(True, None)).public_bytes(Encoding.PEM),
        "cert.pem": certificate.public_bytes(Encoding.PEM),
        "key.pem": key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, encryption),
        "store.p12": pkcs12.serialize_key_and_certificates(b"lab", key, certificate, None, encryption),
    }
    CERTIFICATES.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (CERTIFICATES / name).write_bytes(content)


def zookeeper_lines(security: tuple[str, ...]) -> list[str]:
    hashed = base64.b64encode(hashlib.sha1(f"super:{PASSWORDS['super']}".encode()).digest()).decode()
    lines = {
        "tls": ["serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory", *_stores("ssl", "Store")],
        "quorum_tls": ["sslQuorum=true", *_stores("ssl.quorum", "Store")],
        "sasl": [
            "authProvider.1=org.apache.zookeeper.server.auth.SASLAuthenticationProvider",
            f"DigestAuthenticationProvider.superDigest=super:{hashed}",
        ],
        "quorum_sasl": [f"quorum.auth.{key}=true" for key in ("enableSasl", "learnerRequireSasl", "serverRequireSasl")],
    }
    return [line for mode in security for line in lines[mode]]


def broker_lines(security: tuple[str, ...]) -> list[str]:
    tls = [
        "zookeeper.ssl.client.enable=true",
        "zookeeper.clientCnxnSocket=org.apache.zookeeper.ClientCnxnSocketNetty",
        *_stores("zookeeper.ssl", "store"),
    ]
    return tls * ("tls" in security) + ["zookeeper.set.acl=true"] * bool({"tls", "sasl"} & set(security))


def jaas(role: str) -> str:
    sections = {
        "Server": f'user_kafka="{PASSWORDS["kafka"]}"',
        "QuorumServer": f'user_quorum="{PASSWORDS["quorum"]}"',
        "QuorumLearner": f'username="quorum" password="{PASSWORDS["quorum"]}"',
    }
    if role == "broker":
        sections = {"Client": f'username="kafka" password="{PASSWORDS["kafka"]}"'}
    return "".join(f"{name} {{\n  {_DIGEST_LOGIN} {options};\n}};\n" for name, options in sections.items())


def kazoo_options(security: tuple[str, ...]) -> dict[str, object]:
    """For the lab's own clients."""
    options: dict[str, object] = {}
    if "tls" in security:
        ca, certificate, key = (str(as_hosts_see(CERTIFICATES / f"{name}.pem")) for name in ("ca", "cert", "key"))
        options.update(use_ssl=True, ca=ca, certfile=certificate, keyfile=key, keyfile_password=PASSWORDS["key"])
    if "sasl" in security:
        options["sasl_options"] = {"mechanism": "DIGEST-MD5", "username": "kafka", "password": PASSWORDS["kafka"]}
    return options


def _stores(prefix: str, store: str) -> list[str]:
    directory = as_hosts_see(CERTIFICATES)
    return [
        f"{prefix}.key{store}.location={directory}/store.p12",
        f"{prefix}.key{store}.password={PASSWORDS['key']}",
        f"{prefix}.trust{store}.location={directory}/ca.pem",
    ]
