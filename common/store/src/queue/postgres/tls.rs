//! TLS to PostgreSQL, with as much checking of the server's certificate as `sslmode` asks for.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{
    WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature,
};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum TlsVerification {
    None,
    Issuer,
    IssuerAndName,
}

#[derive(Debug)]
struct Verifier {
    verification: TlsVerification,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

/// `root_file` holds the certificates to trust in place of the system's.
/// The error says what is wrong with it.
pub fn connector(
    verification: TlsVerification,
    root_file: Option<&str>,
) -> Result<MakeRustlsConnect, String> {
    let mut roots = RootCertStore::empty();
    if verification > TlsVerification::None {
        let found = match root_file {
            None | Some("system") => rustls_native_certs::load_native_certs(),
            Some(file) => rustls_native_certs::load_certs_from_paths(Some(file.as_ref()), None),
        };
        if roots.add_parsable_certificates(found.certs).0 == 0 {
            return Err(format!(
                "its sslrootcert, {}, gives no certificate",
                root_file.unwrap_or("system")
            ));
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
    let builder =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder = builder.map_err(|error| error.to_string())?.dangerous();
    Ok(MakeRustlsConnect::new(
        builder
            .with_custom_certificate_verifier(Arc::new(verifier))
            .with_no_client_auth(),
    ))
}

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
            let parsed = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(
                &parsed,
                &self.roots,
                chain,
                now,
                self.algorithms.all,
            )?;
            if self.verification == TlsVerification::IssuerAndName {
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
