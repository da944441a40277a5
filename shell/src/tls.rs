//! TLS, for squads that span hosts.

use std::path::{Path, PathBuf};

use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity, Server, ServerTlsConfig};

use crate::exit::BadInput;

/// The variables that stand for these flags.
pub const VARIABLES: [&str; 4] = ["POSSE_TLS_CA", "POSSE_TLS_NAME", "POSSE_TLS_CERT", "POSSE_TLS_KEY"];

/// What a process that calls needs.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct TrustArgs {
    /// Call over TLS, and trust only the authority in this PEM file
    #[arg(long, value_name = "FILE", env = VARIABLES[0], global = true, help_heading = "Access")]
    tls_ca: Option<PathBuf>,
    /// The name that certificates must be for, whatever address is called [default: posse]
    #[arg(long, value_name = "NAME", env = VARIABLES[1], requires = "tls_ca", global = true, help_heading = "Access")]
    tls_name: Option<String>,
}

/// What a process that listens needs.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct CertificateArgs {
    /// Serve gRPC over TLS, with the certificate chain in this PEM file
    #[arg(long, value_name = "FILE", env = VARIABLES[2], requires = "tls_key", help_heading = "Access")]
    tls_cert: Option<PathBuf>,
    /// Its private key
    #[arg(long, value_name = "FILE", env = VARIABLES[3], requires = "tls_cert", help_heading = "Access")]
    tls_key: Option<PathBuf>,
}

impl TrustArgs {
    /// Whether calls use TLS.
    pub fn is_on(&self) -> bool {
        self.tls_ca.is_some()
    }

    /// Guards call one another by address, so all certificates of a squad are for one name.
    pub(crate) fn load(&self) -> anyhow::Result<Option<ClientTlsConfig>> {
        let Some(file) = &self.tls_ca else { return Ok(None) };
        let name = self.tls_name.as_deref().unwrap_or("posse");
        let config = ClientTlsConfig::new()
            .ca_certificate(Certificate::from_pem(read(file, "CERTIFICATE")?))
            .domain_name(name);
        match Endpoint::from_static("https://localhost").tls_config(config.clone()) {
            Ok(_) => Ok(Some(config)),
            Err(error) => Err(BadInput::error(format!("--tls-ca or --tls-name: {}", innermost(error)))),
        }
    }
}

impl CertificateArgs {
    /// Whether listeners use TLS.
    pub fn is_on(&self) -> bool {
        self.tls_cert.is_some()
    }

    pub(crate) fn apply(&self, server: Server) -> anyhow::Result<Server> {
        let Some((chain, key)) = self.tls_cert.as_ref().zip(self.tls_key.as_ref()) else { return Ok(server) };
        let identity = Identity::from_pem(read(chain, "CERTIFICATE")?, read(key, "PRIVATE KEY")?);
        let config = ServerTlsConfig::new().identity(identity).timeout(crate::net::KEEPALIVE_TIMEOUT);
        server.tls_config(config).map_err(|error| {
            BadInput::error(format!(
                "cannot serve {} with {}: {}",
                chain.display(),
                key.display(),
                innermost(error)
            ))
        })
    }
}

fn read(file: &Path, label: &str) -> anyhow::Result<String> {
    let bytes =
        std::fs::read(file).map_err(|error| BadInput::in_file(file, format!("cannot read it: {error}")))?;
    let text = String::from_utf8(bytes).ok().filter(|text| text.contains(&format!("{label}-----")));
    text.ok_or_else(|| BadInput::in_file(file, format!("it holds no {} in PEM form", label.to_lowercase())))
}

fn innermost(error: tonic::transport::Error) -> String {
    anyhow::Error::new(error).root_cause().to_string()
}
