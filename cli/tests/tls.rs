//! A squad over TLS, with the certificates that `posse secrets` makes and with a user's own.
#![cfg(unix)]

mod support;

use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use support::{Sandbox, stderr};
use tokio_rustls::rustls;
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::pki_types::pem::PemObject;

const WORLD: &str = "world patrol-handover --particles 20 --guards 2 --port 0 --observer-listen 0";
const AS_WORLD: &str = "--tls-cert tls/world.pem --tls-key tls/world.key";
const AS_GUARD: &str = "--tls-cert tls/guard.pem --tls-key tls/guard.key";
const TRUSTING: &str = "--tls-ca tls/ca.pem";

fn with_certificates() -> Sandbox {
    let sandbox = Sandbox::new();
    for directory in ["tls", "other"] {
        assert!(sandbox.run(&format!("secrets --certificates {directory}")).status.success());
    }
    sandbox
}

/// Plays until a layer has passed between two guards and the viewer shows them.
fn play(sandbox: &Sandbox, as_world: &str, as_guard: &str, trusting: &str) {
    let mut world = sandbox.start(&format!("{WORLD} {as_world}"));
    let address = world.address("world.started");
    let agent = |name: &str| sandbox.start(&format!("agent {name} --listen 0 {as_guard} {trusting}"));
    let (mut sergeant, mut first) = (agent("sergeant"), agent("guard-1"));
    first.expect(json!({ "event": "layer.accepted", "peer": "sergeant" }));
    let mut viewer = sandbox.start(&format!("view --port 0 {trusting}"));
    viewer.page().await_frame("it shows the squad", |frame| frame["guards"][1]["up"] == true);

    for order in [
        format!("health {}", sergeant.address("guard.started")),
        format!("health {address}"),
        "resume".into(),
    ] {
        let works = |flags: &str| sandbox.run(&format!("ctl {order} {flags}")).status.success();
        let flags = [trusting, "", "--tls-ca other/ca.pem", &format!("{trusting} --tls-name else")];
        assert_eq!(flags.map(works), [true, false, false, false], "{order}");
    }
}

#[test]
fn a_squad_plays_and_nobody_gets_in_without_trusting_it() {
    play(&with_certificates(), AS_WORLD, AS_GUARD, TRUSTING);
}

#[test]
fn one_certificate_of_the_users_own_serves_a_whole_squad() {
    let (sandbox, made) =
        (with_certificates(), rcgen::generate_simple_self_signed(["posse".to_owned()]).unwrap());
    std::fs::write(sandbox.path("own.pem"), made.cert.pem()).unwrap();
    std::fs::write(sandbox.path("own.key"), made.signing_key.serialize_pem()).unwrap();
    let serving = "--tls-cert own.pem --tls-key own.key";
    play(&sandbox, serving, serving, "--tls-ca own.pem");
}

#[test]
fn a_guard_cannot_pose_as_the_world() {
    let sandbox = with_certificates();
    let mut impostor = sandbox.start(&format!("{WORLD} {AS_GUARD}"));
    impostor.address("world.started");
    let mut guard = sandbox.start(&format!("agent sergeant --listen 0 {AS_GUARD} {TRUSTING}"));
    let reason = guard.expect(json!({ "event": "world.awaited" }))["reason"].to_string();
    assert!(reason.contains("certificate not valid for name"), "{reason}");
    assert!(
        stderr(&sandbox.run("agent guard-1 --listen 0")).contains("your world serves TLS; pass --tls-ca")
    );
    assert!(
        stderr(&sandbox.run(&format!("ctl pause {TRUSTING}"))).contains("certificate not valid for name")
    );
}

#[test]
fn the_page_is_served_over_tls() {
    let sandbox = with_certificates();
    let mut viewer = sandbox.start(&format!("view --port 0 {AS_WORLD}"));
    let page = viewer.page();
    let mut roots = rustls::RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(sandbox.path("tls/ca.pem")).unwrap()).unwrap();
    let config = rustls::ClientConfig::builder_with_provider(posse_runtime::tls::crypto_provider());
    let config = config
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_root_certificates(roots)
        .with_no_client_auth();
    let client = rustls::ClientConnection::new(config.into(), "posse".try_into().unwrap()).unwrap();
    let socket = std::net::TcpStream::connect(page.bare().0.strip_prefix("https://").unwrap()).unwrap();
    let (mut stream, mut answer) = (rustls::StreamOwned::new(client, socket), String::new());
    write!(stream, "GET /?token={} HTTP/1.0\r\nhost: localhost\r\n\r\n", page.token().unwrap()).unwrap();
    stream.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.0 200") && answer.contains("; Secure"), "{answer}");
}

#[test]
fn certificates_are_private_and_never_overwritten_and_wrong_ones_are_refused() {
    let sandbox = with_certificates();
    let key = || std::fs::read(sandbox.path("tls/world.key")).unwrap();
    let before = key();
    assert!(sandbox.run("secrets --certificates tls").status.success() && key() == before);
    assert_eq!(sandbox.path("tls/world.key").metadata().unwrap().permissions().mode() & 0o077, 0);
    std::fs::remove_file(sandbox.path("other/guard.key")).unwrap();
    for (line, cause) in [
        ("secrets --certificates other", "it has ca.pem but no guard.key"),
        ("agent guard-1 --listen 0 --tls-ca tls/ca.pem", "TLS needs --tls-ca, --tls-cert and --tls-key"),
        (
            "world --port 0 --tls-cert tls/world.key --tls-key tls/world.key",
            "world.key: it holds no certificate",
        ),
        (
            "world --port 0 --tls-cert tls/world.pem --tls-key tls/guard.key",
            "cannot serve tls/world.pem with",
        ),
    ] {
        let output = sandbox.run(line);
        assert!(
            output.status.code() == Some(2) && stderr(&output).contains(cause),
            "{line}: {}",
            stderr(&output)
        );
    }
}
