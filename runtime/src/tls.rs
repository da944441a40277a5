//! TLS for squads that span hosts. Guards call one another by IP address, so a certificate names a role (world or
//! guard) and not a host.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::client::WebPkiServerVerifier;
use tokio_rustls::rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use tokio_rustls::rustls::crypto::CryptoProvider;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use tokio_rustls::rustls::{self, DigitallySignedStruct, RootCertStore, ServerConfig, SignatureScheme};
use tonic::transport::{ClientTlsConfig, Endpoint, Identity, Server, ServerTlsConfig};

use crate::exit::BadInput;
use crate::net::{self, Address};

/// The environment variables of the TLS flags.
pub const VARIABLES: [&str; 4] = ["POSSE_TLS_CA", "POSSE_TLS_NAME", "POSSE_TLS_CERT", "POSSE_TLS_KEY"];
/// The name in the world's certificate, unless `--tls-name` gives another.
pub const WORLD_NAME: &str = "posse";

/// Returns the name in the guards' certificate. No client accepts that name from a world.
pub fn guard_name(world_name: &str) -> String {
    format!("guard.{world_name}")
}

/// Returns the rustls crypto provider that gRPC is built with.
#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but the other provider is a much longer C build"
)]
pub fn crypto_provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// The TLS flags of a client.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct TrustArgs {
    /// Call over TLS, and trust only the authority in this PEM file
    #[arg(long, value_name = "FILE", env = VARIABLES[0], global = true, help_heading = "Access")]
    tls_ca: Option<PathBuf>,
    /// The name in the world's certificate, whatever address is called; a guard's may be guard.NAME [default: posse]
    #[arg(long, value_name = "NAME", env = VARIABLES[1], requires = "tls_ca", global = true, help_heading = "Access")]
    tls_name: Option<String>,
}

/// The TLS flags of a server.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct CertificateArgs {
    /// Serve over TLS, with the certificate chain in this PEM file
    #[arg(long, value_name = "FILE", env = VARIABLES[2], requires = "tls_key", help_heading = "Access")]
    tls_cert: Option<PathBuf>,
    /// Its private key
    #[arg(long, value_name = "FILE", env = VARIABLES[3], requires = "tls_cert", help_heading = "Access")]
    tls_key: Option<PathBuf>,
}

/// The flag that lets secrets leave this machine unencrypted.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct PlaintextArgs {
    /// Listen and call beyond loopback without TLS, on a network that only you can reach
    #[arg(long, env = "POSSE_PLAINTEXT", global = true, help_heading = "Access")]
    #[arg(value_parser = clap::builder::FalseyValueParser::new())]
    pub plaintext: bool,
}

impl PlaintextArgs {
    /// Fails if clients would have to send their secret to `address` unencrypted.
    pub fn check_listening(
        self,
        address: std::net::SocketAddr,
        certificate: &CertificateArgs,
    ) -> anyhow::Result<()> {
        let is_safe = net::is_loopback(address.ip()) || certificate.is_on();
        self.check(is_safe, format!("listening on {address}"), "--tls-cert and --tls-key")
    }

    /// Fails if a call to `address` would send a secret off this machine unencrypted.
    pub fn check_calling<const PORT: u16>(
        self,
        address: &Address<PORT>,
        trust: &TrustArgs,
    ) -> anyhow::Result<()> {
        self.check(address.is_loopback() || trust.is_on(), format!("calling {address}"), "--tls-ca")
    }

    fn check(self, is_safe: bool, action: String, flags: &str) -> anyhow::Result<()> {
        if is_safe || self.plaintext {
            return Ok(());
        }
        Err(BadInput::error(format!(
            "{action}, beyond loopback, needs TLS: pass {flags}, with files that `posse secrets --certificates DIR` \
             makes, or --plaintext on a private network"
        )))
    }
}

/// A client's trust settings: the certificate authority and the accepted server names.
#[derive(Clone, Debug)]
pub(crate) struct Trust {
    authority: Arc<WebPkiServerVerifier>,
    /// A server's certificate must match one of these names. The first is the world's.
    names: Vec<ServerName<'static>>,
}

impl TrustArgs {
    /// Whether calls use TLS.
    pub fn is_on(&self) -> bool {
        self.tls_ca.is_some()
    }

    pub(crate) fn load(&self, accepts_guards: bool) -> anyhow::Result<Option<Trust>> {
        let Some(file) = &self.tls_ca else { return Ok(None) };
        let mut roots = RootCertStore::empty();
        for certificate in CertificateDer::pem_slice_iter(read(file, "CERTIFICATE")?.as_bytes()) {
            let certificate = certificate.map_err(|error| BadInput::in_file(file, error))?;
            roots.add(certificate).map_err(|error| BadInput::in_file(file, error))?;
        }
        let authority = WebPkiServerVerifier::builder_with_provider(roots.into(), crypto_provider())
            .build()
            .map_err(|error| BadInput::in_file(file, error))?;
        let name = self.tls_name.as_deref().unwrap_or(WORLD_NAME);
        let world = ServerName::try_from(name.to_owned())
            .map_err(|error| BadInput::error(format!("--tls-name: {error}")))?;
        let mut names = vec![world];
        if accepts_guards && let Ok(guards) = ServerName::try_from(guard_name(name)) {
            names.push(guards);
        }
        Ok(Some(Trust { authority, names }))
    }
}

impl Trust {
    pub(crate) fn apply(&self, endpoint: Endpoint) -> Endpoint {
        let config = ClientTlsConfig::new().domain_name(self.names[0].to_str());
        endpoint.tls_config_with_verifier(config, Arc::new(self.clone())).expect("checked when it was read")
    }
}

/// Standard WebPKI verification, which passes if the certificate matches any of the accepted names.
impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        world: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let verify = |name| self.authority.verify_server_cert(certificate, intermediates, name, ocsp, now);
        for name in &self.names[1..] {
            if let Ok(verified) = verify(name) {
                return Ok(verified);
            }
        }
        verify(world)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.authority.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.authority.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.authority.supported_verify_schemes()
    }
}

impl CertificateArgs {
    /// Whether listeners use TLS.
    pub fn is_on(&self) -> bool {
        self.tls_cert.is_some()
    }

    /// Returns an acceptor for HTTPS, or `None` if no certificate was given.
    pub fn acceptor(&self) -> anyhow::Result<Option<TlsAcceptor>> {
        self.use_files(|chain, key| {
            let chain = CertificateDer::pem_slice_iter(chain.as_bytes()).collect::<Result<_, _>>()?;
            let key = PrivateKeyDer::from_pem_slice(key.as_bytes())?;
            let config = ServerConfig::builder_with_provider(crypto_provider())
                .with_safe_default_protocol_versions()?;
            Ok(Arc::new(config.with_no_client_auth().with_single_cert(chain, key)?).into())
        })
    }

    pub(crate) fn apply(&self, server: Server) -> anyhow::Result<Server> {
        let secure = self.use_files(|chain, key| {
            Ok(server.clone().tls_config(ServerTlsConfig::new().identity(Identity::from_pem(chain, key)))?)
        })?;
        Ok(secure.unwrap_or(server))
    }

    /// Calls `build` with the PEM text of the chain and of the key, and reports a failure as bad input in those files.
    fn use_files<T>(
        &self,
        build: impl FnOnce(String, String) -> anyhow::Result<T>,
    ) -> anyhow::Result<Option<T>> {
        let (Some(chain), Some(key)) = (&self.tls_cert, &self.tls_key) else { return Ok(None) };
        let bad_files = |cause: &dyn Display| {
            BadInput::error(format!("cannot serve {} with {}: {cause}", chain.display(), key.display()))
        };
        let chain_pem = read(chain, "CERTIFICATE")?;
        let key_pem = read(key, "PRIVATE KEY")?;
        let built = build(chain_pem, key_pem).map_err(|error| bad_files(error.root_cause()))?;
        Ok(Some(built))
    }
}

fn read(file: &Path, label: &str) -> anyhow::Result<String> {
    let bytes =
        std::fs::read(file).map_err(|error| BadInput::in_file(file, format!("cannot read it: {error}")))?;
    let text = String::from_utf8(bytes).ok().filter(|text| text.contains(&format!("{label}-----")));
    text.ok_or_else(|| BadInput::in_file(file, format!("it holds no {} in PEM form", label.to_lowercase())))
}
