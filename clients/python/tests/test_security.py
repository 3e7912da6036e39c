import pytest
import trustme
from world import REPOSITORY, ball_setup

import salvo
from salvo import v1
from salvo._report.command import main

TOKEN = "0123456789abcdef0123456789abcdef"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("security")
    authority, untrusted = trustme.CA(), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    untrusted.cert_pem.write_to_path(folder / "untrusted-ca.pem")
    for name, certificate in (
        ("server", authority.issue_cert("127.0.0.1", "salvo.test")),
        ("client", authority.issue_cert("game.test")),
        ("untrusted", untrusted.issue_cert("game.test")),
    ):
        certificate.cert_chain_pems[0].write_to_path(folder / f"{name}.pem")
        certificate.private_key_pem.write_to_path(folder / f"{name}.key")
    (folder / "token").write_text(TOKEN + "\n")
    return folder


@pytest.fixture(scope="module")
def guarded(program, files):
    """Wants a client's certificate and a token."""
    arguments = ["--backend", "reference", "--token-file", files / "token"]
    arguments += ["--tls-cert", files / "server.pem", "--tls-key", files / "server.key"]
    with salvo.LocalServer(program, [*arguments, "--tls-client-ca", files / "ca.pem"]) as server:
        yield server


def tls(files, ca="ca", own="client", **more):
    cert, key = (files / f"{own}.pem", files / f"{own}.key") if own else (None, None)
    return salvo.Tls(ca=files / f"{ca}.pem", cert=cert, key=key, **more)


def first_tick(client):
    return client.play().tick(v1.PlayRequest(tick=5, setup=ball_setup()))


def test_tls_alone_with_the_authority_as_bytes(connect, start_server, files):
    server = start_server("--tls-cert", files / "server.pem", "--tls-key", files / "server.key")
    client = connect(server.address, tls=salvo.Tls(ca=(files / "ca.pem").read_bytes()))
    assert client.get_info().backend == "reference"


def test_mutual_tls_and_a_token_open_calls_and_streams(connect, guarded, files):
    client = connect(guarded.address, tls=tls(files, server_name="salvo.test"), token=TOKEN)
    assert client.get_info().backend == "reference"
    assert first_tick(client).tick == 5


@pytest.mark.parametrize("token", [None, TOKEN[::-1]])
def test_a_missing_or_wrong_token_is_refused(connect, guarded, files, token):
    client = connect(guarded.address, tls=tls(files), token=token)
    with pytest.raises(salvo.AuthenticationError):
        client.get_info()
    with pytest.raises(salvo.AuthenticationError):
        first_tick(client)


@pytest.mark.parametrize(
    "fault",
    [{"ca": "untrusted-ca"}, {"own": "untrusted"}, {"own": None}, {"server_name": "b.test"}],
)
def test_a_wrong_certificate_makes_no_connection(connect, guarded, files, fault):
    client = connect(guarded.address, tls=tls(files, **fault), token=TOKEN, retry_seconds=0)
    with pytest.raises(salvo.UnavailableError):
        client.get_info()


def test_credentials_are_checked_before_any_connection(files):
    with pytest.raises(ValueError, match="unencrypted"):
        salvo.Client(["127.0.0.1:1", "salvo.test:50051"], token=TOKEN)
    with pytest.raises(ValueError, match="one word") as caught:
        salvo.Client(token=f"{TOKEN} {TOKEN}")
    assert TOKEN not in str(caught.value)
    with pytest.raises(ValueError, match="both"):
        salvo.Client(tls=salvo.Tls(cert=files / "client.pem"))
    with pytest.raises(salvo.FileError, match=r"nothing\.pem: cannot be read"):
        salvo.Client(tls=tls(files, ca="nothing"))
    with pytest.raises(salvo.FileError, match=r"client\.pem: there is no private key"):
        salvo.Client(tls=salvo.Tls(cert=files / "client.pem", key=files / "client.pem"))
    assert "PRIVATE" not in repr(salvo.Tls(key=(files / "client.key").read_bytes()))


def test_the_report_uses_a_guarded_server(guarded, files, tmp_path):
    arguments = [REPOSITORY / "examples/weapons/rifle.json", "-o", tmp_path / "page.html"]
    arguments += ["--server", guarded.address, "--trials", "10", "--ranges", "10"]
    arguments += ["--tls-ca", files / "ca.pem", "--token-file", files / "token"]
    arguments += ["--tls-cert", files / "client.pem", "--tls-key", files / "client.key"]
    assert main(list(map(str, arguments))) == 0
    assert "rifle" in (tmp_path / "page.html").read_text()
