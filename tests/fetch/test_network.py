"""The way to a server: the address guard, certificates and proxies."""

import shutil
import socket
import ssl
import subprocess
from base64 import b64encode
from contextlib import ExitStack
from datetime import datetime
from types import SimpleNamespace

import pytest
import trustme
import wassima

from sitefold import Crawler
from sitefold.fetch import certificates
from sitefold.fetch.guard import AddressGuard
from sitefold.model.errors import UsageError
from support.client import PAGE, fetch, send
from support.servers import Server, socks5, tunnel
from support.sites import html_page, redirect, wire


@pytest.fixture
def names(monkeypatch):
    """The only names that resolve, with their addresses. The key "" lists the look-ups."""
    known = {"": [], "127.0.0.1": ["127.0.0.1"]}

    def look_up(host, port, *_, **__):
        known[""].append(host)
        if host not in known:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, port)) for address in known[host]]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return known


@pytest.fixture
def proxy(make_site):
    proxy = make_site()
    proxy.fallback = wire("<p>By proxy")
    return proxy


@pytest.fixture
def closed_address():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def failure(*urls, **settings):
    error = send(*urls, **settings)
    return error.reason, error.detail, error.passing


@pytest.mark.parametrize("host", ["127.0.0.2", "[::ffff:7f00:2]", "inside.test", "a.localhost"])
def test_the_guard_stops_the_connection(site, make_site, names, host):
    names["inside.test"] = names["localhost"] = ["127.0.0.2"]
    other = make_site("127.0.0.2")
    assert fetch(site.url(), f"http://{host}:{other.server_port}/") == "private-address"
    assert other.log == []


def test_the_guard_judges_the_socket_itself(make_site):
    class Misled(AddressGuard):
        async def allowed_addresses(self, hostname, **_):
            return ["127.0.0.2"]

    other = make_site("127.0.0.2")
    found = failure(f"http://a.test:{other.server_port}/", guard=Misled(allow_private=False))
    assert found == ("private-address", "127.0.0.2 is a private address; --allow-private permits it", False)
    assert other.log == []


def test_of_several_addresses_only_the_allowed_are_tried(make_site, names):
    names["a.test"] = ["127.0.0.3", "127.0.0.2"]
    site = make_site("127.0.0.2")
    site.routes["/"] = wire(PAGE)
    url = f"http://a.test:{site.server_port}/"
    assert fetch(url, guard=AddressGuard(allow_private=False, trusted=["127.0.0.3"])) == "unreachable"
    assert site.log == []
    assert fetch(url, guard=AddressGuard(allow_private=False, trusted=names["a.test"])) == PAGE


def test_a_connection_to_the_proxy_does_not_open_its_address_to_requests(make_site, monkeypatch, names):
    proxy = make_site("127.0.0.2")
    monkeypatch.setenv("http_proxy", proxy.origin)
    monkeypatch.setenv("no_proxy", "127.0.0.2")
    assert fetch("http://a.example/", proxy.url()) == "private-address"
    assert proxy.requested == {"http://a.example/": 1}


def test_behind_a_proxy_a_public_name_is_refused_only_if_it_has_a_private_address_here(proxy, names):
    names["inside.example"] = ["127.0.0.1", "127.0.0.2"]
    assert fetch("http://inside.example/", proxy=proxy.origin) == "private-address"
    assert fetch(*["http://unknown.example/"] * 3, proxy=proxy.origin) == b"<p>By proxy"
    assert proxy.requested == {"http://unknown.example/": 3}
    assert names[""].count("unknown.example") == 1


def test_a_proxy_is_asked_for_no_private_name_but_that_of_a_start_url(proxy, names, tmp_path):
    proxy.text("http://wiki.internal/robots.txt", "Sitemap: http://maps.lan/sitemap.xml")
    proxy.routes["http://wiki.internal/"] = wire(html_page("home", links=["/a", "/b", "https://pay.internal./"]))
    proxy.routes["http://wiki.internal/a"] = redirect("http://printer.local/")
    proxy.routes["http://wiki.internal/b"] = redirect("http://intranet/")

    def hosts_asked(**settings):
        list(
            Crawler(
                "http://wiki.internal/", proxy=proxy.origin, scope="any", rate=0, retries=0, **settings
            ).iter_pages()
        )
        return {request.headers["host"] for request in proxy.log}

    assert hosts_asked(output=tmp_path / "guarded") == {"wiki.internal"}
    assert set(names[""]) == {"wiki.internal"}
    assert hosts_asked(output=tmp_path / "open", allow_private=True) >= {"maps.lan", "printer.local", "intranet"}


def test_failures_to_connect(site, names, closed_address):
    assert failure("http://a.test/") == ("dns", "the name a.test does not resolve", False)
    assert failure(f"http://{closed_address}/") == ("unreachable", "cannot connect: connection refused", True)
    with Server(lambda client, _: client.connection.recv(9999)) as server:
        assert failure(f"https://{server.address}/") == ("unreachable", "cannot connect: the server hung up", True)
    with Server(lambda client, _: (client.connection.recv(9999), client.wfile.write(wire()))) as server:
        detail = "no secure connection: wrong version number; try the URL with http://"
        assert failure(f"https://{server.address}/") == ("tls", detail, False)
        assert failure(site.url(), proxy=f"https://{server.address}")[1].endswith("try its address with http://")


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"])
def test_certificates_are_verified(secure_site, tmp_path, monkeypatch, variable):
    monkeypatch.delenv("SSL_CERT_FILE")
    cause, advice = failure(secure_site.url())[1].split("; ")
    assert cause == "the certificate is not valid: unable to get local issuer certificate"
    assert "SSL_CERT_FILE" in advice
    monkeypatch.setenv(variable, str(tmp_path / "ca.pem"))
    assert fetch(secure_site.url()) == PAGE
    mismatch = "the certificate is not valid: it is not for localhost; use the host name that it was issued for"
    assert failure(secure_site.url().replace("127.0.0.1", "localhost")) == ("tls", mismatch, False)


def test_a_missing_intermediate_certificate_is_named_with_a_cure_that_works(make_site, tmp_path, monkeypatch):
    root, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    middle = root.create_child_ca()
    own = middle.issue_cert("127.0.0.1")
    (tmp_path / "site.pem").write_bytes(own.private_key_pem.bytes() + own.cert_chain_pems[0].bytes())
    context.load_cert_chain(tmp_path / "site.pem")
    site = make_site(tls=context)
    site.fallback = wire(PAGE)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))

    root.cert_pem.write_to_path(tmp_path / "ca.pem")
    assert "left out an intermediate certificate" in failure(site.url())[1]
    middle.cert_pem.write_to_path(tmp_path / "ca.pem")
    assert fetch(site.url()) == PAGE


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
@pytest.mark.parametrize("variable", ["SSL_CERT_DIR", "REQUESTS_CA_BUNDLE"])
def test_authorities_may_be_in_a_folder(secure_site, tmp_path, monkeypatch, variable):
    monkeypatch.delenv("SSL_CERT_FILE")
    monkeypatch.setenv(variable, str(tmp_path))
    assert fetch(secure_site.url()) == "tls"
    subprocess.run(["openssl", "rehash", tmp_path], check=True)
    assert fetch(secure_site.url()) == PAGE


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_the_system_s_store_is_trusted_beside_the_variables(secure_site, make_site, monkeypatch, platform):
    company, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    company.issue_cert("127.0.0.1").configure_cert(context)
    inside = make_site(tls=context)
    inside.fallback = wire(PAGE)
    monkeypatch.setattr(wassima, "root_pem_certificates", lambda: [company.cert_pem.bytes().decode()])
    monkeypatch.setattr(certificates, "sys", SimpleNamespace(platform=platform))
    assert [fetch(site.url()) for site in (inside, secure_site)] == [PAGE, PAGE]


def test_there_are_authorities_although_openssl_s_paths_are_empty(tmp_path, monkeypatch):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "none"))
    with ExitStack() as cleanup:
        assert len(ssl.create_default_context(cafile=certificates.ca_bundle(cleanup)).get_ca_certs()) > 50


def test_a_bundle_adds_to_the_other_authorities(secure_site, tmp_path, monkeypatch):
    monkeypatch.setenv("CURL_CA_BUNDLE", str(tmp_path / "other.pem"))
    with pytest.raises(UsageError, match="CURL_CA_BUNDLE: cannot read"):
        fetch(secure_site.url())
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    assert fetch(secure_site.url()) == PAGE


def test_the_bundle_is_read_once(secure_site, tmp_path, monkeypatch):
    def spoil_and_hang_up(_):
        (tmp_path / "ca.pem").write_text("")
        return iter([wire(PAGE)])

    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path / "none"))
    secure_site.routes["/"] = spoil_and_hang_up
    assert fetch(secure_site.url(), secure_site.url().replace("127.0.0.1", "a.localhost")) == PAGE


@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"])
def test_plain_requests_go_through_the_proxy_of_the_environment(site, proxy, monkeypatch, variable):
    monkeypatch.setenv(variable, proxy.origin.replace("//", "//ann:p%77@"))
    assert fetch(site.url()) == b"<p>By proxy"
    assert (proxy.log[0].path, proxy.log[0].headers["proxy-authorization"]) == (site.url(), "Basic YW5uOnB3")


@pytest.mark.parametrize(
    ("exempt", "is_direct"),
    [("127.0.0.1", True), ("a.test, 127.0.0.0/8", True), ("127.0.0.1:{}", True), ("*", True), ("127.0.1.0/24", False)],
)
def test_no_proxy_holds_against_the_variables_but_not_the_flag(site, proxy, monkeypatch, exempt, is_direct):
    site.routes["/"] = wire(PAGE)
    monkeypatch.setenv("HTTP_PROXY", proxy.origin)
    monkeypatch.setenv("NO_PROXY", exempt.format(site.server_port))
    assert fetch(site.url()) == (PAGE if is_direct else b"<p>By proxy")
    assert fetch(site.url(), proxy=proxy.origin) == b"<p>By proxy"


def test_secure_requests_tunnel_through_the_proxy(secure_site, monkeypatch):
    with Server(tunnel) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"ann:pw@{proxy.address}")
        assert fetch(*[secure_site.url("/%c3")] * 2, start=[secure_site.url()], header=("X-Key: s3cret",)) == PAGE
    [(target, headers)] = proxy.log
    assert target == secure_site.origin.removeprefix("https://")
    assert "YW5uOnB3" in headers
    assert "s3cret" not in headers
    assert secure_site.requested == {"/%c3": 2}
    assert "proxy-authorization" not in secure_site.log[0].headers


@pytest.mark.parametrize(("scheme", "asked"), [("socks5h", "a.localhost"), ("SOCKS5", "127.0.0.1")])
def test_socks(site, secure_site, monkeypatch, scheme, asked):
    site.fallback = wire(PAGE)
    guard = AddressGuard(allow_private=False, trusted=["127.0.0.1", "::1"], trusted_names=["a.localhost", "localhost"])
    with Server(socks5) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://ann:p%40ss@{proxy.address}")
        for each in (site, secure_site):
            assert fetch(each.url("/%c3").replace("127.0.0.1", "a.localhost"), guard=guard) == PAGE
            assert each.requested == {"/%c3": 1}
        assert fetch(site.url(), proxy=f"socks5://{proxy.address}") == PAGE
        assert fetch(secure_site.url().replace("127.0.0.1", "localhost"), guard=guard) == "tls"
        refused = failure(site.url(), proxy=f"socks5://ann:wrong@{proxy.address}")
    assert proxy.log[:3] == [asked, asked, "127.0.0.1"]
    assert refused == ("proxy", "the proxy refused the log-in", False)


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_proxy_that_is_down_is_named_without_its_password(site, closed_address, scheme):
    found = failure(site.url(), proxy=f"{scheme}://ann:s3#c@ret@{closed_address}")
    assert found == ("proxy", f"cannot reach the proxy {scheme}://{closed_address}", True)


@pytest.mark.parametrize(
    ("answer", "detail", "passing"),
    [
        (wire(status=407), "answered HTTP 407", False),
        (wire(status=502), "answered HTTP 502", True),
        (b"", "hung up", True),
    ],
)
def test_a_proxy_that_opens_no_tunnel(secure_site, answer, detail, passing):
    with Server(lambda client, _: (client.connection.recv(9999), client.wfile.write(answer))) as proxy:
        assert failure(secure_site.url(), proxy=f"http://{proxy.address}") == ("proxy", f"the proxy {detail}", passing)


def test_an_expired_certificate_is_not_blamed_on_the_authority(make_site, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", not_after=datetime(2001, 1, 1)).configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert "has expired; check this machine's clock" in failure(make_site(tls=context).url())[1]


def test_a_secure_proxy_s_own_certificate_is_verified(site, secure_site, monkeypatch):
    assert fetch(site.url(), proxy=secure_site.origin) == PAGE
    monkeypatch.delenv("SSL_CERT_FILE")
    reason, detail, passing = failure(site.url(), proxy=secure_site.origin)
    assert (reason, passing, len(secure_site.log)) == ("tls", False, 1)
    assert detail.startswith("the proxy's certificate is not valid")
    assert "SSL_CERT_FILE" in detail


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"])
def test_a_proxy_may_sign_with_an_authority_that_strict_checks_refuse(make_site, tmp_path, monkeypatch, variable):
    """It has no key usage, and its basic constraints are not critical. Python 3.13 refuses both by default."""
    (tmp_path / "empty.cnf").touch()
    new = "openssl req -x509 -config empty.cnf -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for rest in (
        "-subj /CN=Proxy -addext basicConstraints=CA:TRUE -keyout ca.key -out ca.pem",
        "-subj /CN=Site -addext subjectAltName=IP:127.0.0.1 -CA ca.pem -CAkey ca.key -keyout site.key -out site.pem",
    ):
        subprocess.run(f"{new} {rest}".split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "site.pem", tmp_path / "site.key")
    signed = make_site(tls=context)
    signed.fallback = wire(PAGE)
    strict = ssl.create_default_context(cafile=tmp_path / "ca.pem")
    strict.verify_flags |= ssl.VERIFY_X509_STRICT
    with socket.create_connection(signed.server_address) as plain, pytest.raises(ssl.SSLCertVerificationError):
        strict.wrap_socket(plain, server_hostname="127.0.0.1")

    monkeypatch.setenv(variable, str(tmp_path / "ca.pem"))
    with Server(tunnel) as proxy:
        assert fetch(signed.url(), proxy=f"http://{proxy.address}") == PAGE
    assert len(proxy.log) == 1


@pytest.mark.parametrize(
    ("typed", "sent"),
    [("CORP\\ann:pw", "CORP\\ann:pw"), ("CORP%5Cann:p%23w", "CORP\\ann:p#w"), ("ann@corp:p#/?:@é", "ann@corp:p#/?:@é")],
)
def test_a_proxy_s_log_in_may_hold_any_character(site, secure_site, proxy, monkeypatch, typed, sent):
    with Server(tunnel) as secure_proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.origin.replace("//", f"//{typed}@"))
        monkeypatch.setenv("HTTPS_PROXY", f"http://{typed}@{secure_proxy.address}")
        assert fetch(site.url(), secure_site.url()) == PAGE
    expected = f"Basic {b64encode(sent.encode()).decode()}"
    assert proxy.log[0].headers["proxy-authorization"] == expected
    assert expected in secure_proxy.log[0][1]
