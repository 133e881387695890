import pytest
from starlette.requests import HTTPConnection

from orchestrator.channels.addresses import Addresses
from orchestrator.errors import SetupError

BEHIND_PROXIES = Addresses({"TRIP_TRUSTED_PROXIES": "10.0.0.0/8, ::1"})


def request(peer, *headers):
    raw = [tuple(part.encode() for part in header.split(": ")) for header in headers]
    return HTTPConnection({"type": "http", "scheme": "http", "client": (peer, 1), "headers": raw})


@pytest.mark.parametrize(
    ("peer", "forwarded", "client"),
    [
        ("192.0.2.1", ["198.51.100.1"], "192.0.2.1"),
        ("10.0.0.1", [], "10.0.0.1"),
        ("10.0.0.1", ["198.51.100.1"], "198.51.100.1"),
        ("10.0.0.1", ["192.0.2.66, 198.51.100.1, 10.0.0.2"], "198.51.100.1"),
        ("10.0.0.1", ["192.0.2.66", "198.51.100.1"], "198.51.100.1"),
        ("10.0.0.1", ["192.0.2.66, junk"], "10.0.0.1"),
        ("::ffff:10.0.0.1", ["198.51.100.1:5000"], "198.51.100.1"),
        ("::1", ["[2001:db8:1:2:3::4]:443"], "2001:db8:1:2::/64"),
        ("2001:db8:1:2:ffff::1", [], "2001:db8:1:2::/64"),
    ],
)
def test_the_client_is_the_nearest_address_that_is_not_our_proxy(peer, forwarded, client):
    headers = [f"x-forwarded-for: {value}" for value in forwarded]
    assert BEHIND_PROXIES.client(request(peer, *headers)) == client


def test_by_default_no_proxy_is_believed_and_the_operator_is_told_once(caplog):
    addresses = Addresses({})
    for _ in range(2):
        assert addresses.client(request("127.0.0.1", "x-forwarded-for: 192.0.2.1")) == "127.0.0.1"
    assert caplog.text.count("TRIP_TRUSTED_PROXIES") == 1


def test_only_a_proxy_may_change_the_base_url():
    headers = ("host: trip:8000", "x-forwarded-proto: https", "x-forwarded-host: Chat.example")
    assert BEHIND_PROXIES.base_url(request("10.0.0.1", *headers)) == "https://chat.example"
    assert BEHIND_PROXIES.base_url(request("192.0.2.1", *headers)) == "http://trip:8000"
    assert BEHIND_PROXIES.base_url(request("192.0.2.1", 'host: x/"><b>')) == ""


def test_a_bad_proxy_is_named():
    with pytest.raises(SetupError, match="TRIP_TRUSTED_PROXIES"):
        Addresses({"TRIP_TRUSTED_PROXIES": "*"})
