//! TLS to PostgreSQL, with as much checking of the server's certificate as `sslmode` asks for.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::{
    CryptoProvider, WebPkiSupportedAlgorithms, ring, verify_tls13_signature_with_raw_key,
};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::certificate::Certificate;

pub struct TlsFiles {
    /// The certificates to trust in place of the system's.
    pub roots: Option<String>,
    /// The client's own, and its key.
    pub certificate: Option<String>,
    pub key: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum TlsVerification {
    None,
    Issuer,
    IssuerAndName,
}

#[derive(Debug)]
struct Verifier {
    verification: TlsVerification,
    roots: Vec<CertificateDer<'static>>,
    algorithms: WebPkiSupportedAlgorithms,
}

/// The error says what is wrong with a file.
pub fn connector(
    verification: TlsVerification,
    files: &TlsFiles,
) -> Result<MakeRustlsConnect, String> {
    let mut roots = Vec::new();
    if verification > TlsVerification::None {
        let file = files.roots.as_deref().unwrap_or("system");
        roots = match file {
            "system" => rustls_native_certs::load_native_certs().certs,
            file => rustls_native_certs::load_certs_from_paths(Some(file.as_ref()), None).certs,
        };
        if roots.is_empty() {
            return Err(format!("its sslrootcert, {file}, gives no certificate"));
        }
    }
    #[allow(
        deprecated,
        reason = "the provider with post-quantum key exchange takes minutes of C to build"
    )]
    let provider = Arc::new(ring::default_provider());
    let verifier = Verifier {
        verification,
        roots,
        algorithms: provider.signature_verification_algorithms,
    };
    let identity = files
        .certificate
        .as_ref()
        .map(|file| identity(file, files, &provider));
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|error| error.to_string())?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    Ok(MakeRustlsConnect::new(match identity.transpose()? {
        Some(identity) => builder.with_client_cert_resolver(Arc::new(identity)),
        None => builder.with_no_client_auth(),
    }))
}

fn identity(
    file: &str,
    files: &TlsFiles,
    provider: &CryptoProvider,
) -> Result<SingleCertAndKey, String> {
    let chain = CertificateDer::pem_file_iter(file)
        .and_then(Iterator::collect)
        .map_err(|error| format!("its sslcert, {file}, cannot be read: {error}"))?;
    let key = files
        .key
        .as_ref()
        .and_then(|file| PrivateKeyDer::from_pem_file(file).ok());
    let key = key
        .and_then(|key| provider.key_provider.load_private_key(key).ok())
        .ok_or(format!(
            "the certificate {file} needs an sslkey in PEM, with no passphrase"
        ))?;
    Ok(CertifiedKey::new(chain, key).into())
}

impl Verifier {
    fn verify_issuer(
        &self,
        der: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        now: UnixTime,
    ) -> Result<(), Error> {
        let certificate = Certificate::parse(der)?;
        if certificate.is_unfit_for_the_web() || self.roots.contains(&der.clone().into_owned()) {
            return certificate.verify_issuer(chain, &self.roots, now, self.algorithms.all);
        }
        let mut anchors = RootCertStore::empty();
        anchors.add_parsable_certificates(self.roots.iter().cloned());
        let parsed = ParsedCertificate::try_from(der)?;
        verify_server_cert_signed_by_trust_anchor(
            &parsed,
            &anchors,
            chain,
            now,
            self.algorithms.all,
        )
    }
}

/// Signatures are checked with the bare key, as rustls itself reads only certificates of version 3.
impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if self.verification >= TlsVerification::Issuer {
            self.verify_issuer(certificate, chain, now)?;
        }
        if self.verification == TlsVerification::IssuerAndName
            && !Certificate::parse(certificate)?.is_for(&name.to_str())
        {
            return Err(CertificateError::NotValidForName.into());
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let mut schemes = self.algorithms.mapping.iter();
        let algorithms = schemes.find(|(scheme, _)| *scheme == signature.scheme);
        let algorithms = algorithms.map_or(&[][..], |(_, algorithms)| algorithms);
        if Certificate::parse(certificate)?.has_signed(message, signature.signature(), algorithms) {
            Ok(HandshakeSignatureValid::assertion())
        } else {
            Err(CertificateError::BadSignature.into())
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = Certificate::parse(certificate)?.public_key()?;
        verify_tls13_signature_with_raw_key(message, &key.into(), signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
