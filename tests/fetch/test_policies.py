"""The address guard and the rule for credentials, as pure functions."""

import pytest

from sitefold.fetch.credentials import Credentials
from sitefold.fetch.guard import AddressGuard, is_private_name
from sitefold.settings import Settings
from sitefold.urls.normalize import normalize
from sitefold.urls.parts import hostname_of


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.2", "10.1.2.3", "172.16.0.1", "192.168.0.1", "169.254.0.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("::", "::1", "fe80::1%eth0", "fc00::1", "fec0::1", "::ffff:10.0.0.1", "::10.0.0.1"),
        *("64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_private_addresses_are_refused_in_every_form(address):
    assert not AddressGuard(allow_private=False, trusted=["127.0.0.1"]).allows(address)
    assert AddressGuard(allow_private=True).allows(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800::1", "::ffff:93.184.216.34", "::ffff:127.0.0.1"])
def test_public_and_trusted_addresses_pass(address):
    assert AddressGuard(allow_private=False, trusted=["127.0.0.1"]).allows(address)


@pytest.mark.parametrize(
    "host",
    [
        *("wiki", "wiki.", "dev", "localhost", "a.localhost", "wiki.internal", "printer.local", "nas.lan", "a.b.corp"),
        *("router.home.arpa", "host.localdomain", "db.default.svc", "a.service.consul", "shop.test", "a.invalid"),
        *("WIKI.Internal", "wiki.internal.", "wiki.internal..", "wiki。internal", "wiki.ｉnternal", "wiki.%69nternal"),
        *("example.com.internal", "example.com@wiki:8080", "127.0.0.1..", "вики.контора"),
    ],
)
def test_names_that_only_a_private_network_knows(host):
    assert is_private_name(hostname_of(normalize(f"http://{host}/")))


@pytest.mark.parametrize(
    "host",
    [
        *("example.com", "example.com.", "internal.example.org", "a.local.example.net", "a.co.za", "a.b.ck"),
        *("a.github.io", "пример.рф", "news.example", "93.184.216.34", "[2606:2800::1]"),
    ],
)
def test_public_names(host):
    assert not is_private_name(hostname_of(normalize(f"http://{host}/")))


@pytest.mark.parametrize(
    ("start", "url", "gets_them"),
    [
        ("https://a.test/", "https://a.test/x", True),
        ("http://a.test/", "https://a.test/x", True),
        ("https://a.test/", "http://a.test/x", False),
        ("https://a.test/", "https://a.test:8443/", False),
        ("https://a.test/", "https://sub.a.test/", False),
    ],
)
def test_who_gets_credentials(start, url, gets_them):
    headers = Credentials(Settings(header=("X-Key: 1",)), [start]).headers_for(url)
    assert headers == ({"X-Key": "1"} if gets_them else None)
