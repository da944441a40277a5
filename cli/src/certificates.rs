//! Generates the TLS certificates of a squad that spans hosts: a certificate authority, which signs one certificate for
//! the world and one for the guards.

use std::io::Write;
use std::path::Path;

use posse_runtime::exit::BadInput;
use posse_runtime::tls::{WORLD_NAME, guard_name};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose,
};

/// The name of each generated file, with the flag and the processes that use the file.
pub(crate) const FILES: [(&str, &str); 5] = [
    ("ca.pem", "--tls-ca, for whoever calls"),
    ("world.pem", "--tls-cert, for the world"),
    ("world.key", "--tls-key, for the world alone"),
    ("guard.pem", "--tls-cert, for every guard"),
    ("guard.key", "--tls-key, for every guard"),
];

/// Creates the files in `directory`, unless they all exist. Fails if only some exist.
pub(crate) fn provide(directory: &Path) -> anyhow::Result<()> {
    let (present, missing): (Vec<_>, Vec<_>) =
        FILES.iter().map(|&(name, _)| name).partition(|name| directory.join(name).exists());
    match (present.first(), missing.first()) {
        (_, None) => Ok(()),
        (Some(present), Some(missing)) => Err(BadInput::in_file(
            directory,
            format!(
                "it has {present} but no {missing}, and they are made together; choose another directory"
            ),
        )),
        (None, Some(_)) => write(directory, generate()?)
            .map_err(|error| BadInput::in_file(directory, format!("cannot write the certificates: {error}"))),
    }
}

/// Returns the PEM text of each of [`FILES`], in order. The authority's key is discarded, so that no more certificates
/// can be issued.
fn generate() -> Result<[String; 5], rcgen::Error> {
    let mut params = CertificateParams::default();
    params.distinguished_name.push(DnType::CommonName, "Posse authority");
    params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    let authority = CertifiedIssuer::self_signed(params, KeyPair::generate()?)?;
    let issue = |name: String| -> Result<_, rcgen::Error> {
        let mut params = CertificateParams::new([name.clone()])?;
        let key = KeyPair::generate()?;
        params.distinguished_name.push(DnType::CommonName, name);
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.use_authority_key_identifier_extension = true;
        Ok((params.signed_by(&key, &authority)?.pem(), key.serialize_pem()))
    };
    let (world_certificate, world_key) = issue(WORLD_NAME.to_owned())?;
    let (guard_certificate, guard_key) = issue(guard_name(WORLD_NAME))?;
    Ok([authority.pem(), world_certificate, world_key, guard_certificate, guard_key])
}

/// Writes the files, readable only by their owner. No file gets its final name until all are written.
fn write(directory: &Path, contents: [String; 5]) -> std::io::Result<()> {
    std::fs::create_dir_all(directory)?;
    let mut temporaries = Vec::new();
    for pem in contents {
        let mut temporary = tempfile::NamedTempFile::new_in(directory)?;
        temporary.write_all(pem.as_bytes())?;
        temporaries.push(temporary);
    }
    for (temporary, (name, _)) in temporaries.into_iter().zip(FILES) {
        temporary.persist_noclobber(directory.join(name))?;
    }
    Ok(())
}
