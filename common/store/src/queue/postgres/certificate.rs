//! The certificates that psql takes and the web's rules do not. PostgreSQL's own manual has people
//! make them: of version 1, or self-signed as an authority, and with the host only as the common name.

use std::net::IpAddr;

use rustls::pki_types::{CertificateDer, SignatureVerificationAlgorithm, UnixTime};
use rustls::{CertificateError, Error};
use x509_cert::Version;
use x509_cert::der::asn1::ObjectIdentifier;
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{BasicConstraints, KeyUsage, SubjectAltName};

const COMMON_NAME: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.5.4.3");
const LONGEST_CHAIN: u8 = 8;

type Algorithms<'a> = &'a [&'static dyn SignatureVerificationAlgorithm];

#[derive(PartialEq)]
pub struct Certificate(x509_cert::Certificate);

impl Certificate {
    pub fn parse(der: &CertificateDer<'_>) -> Result<Self, Error> {
        let parsed = x509_cert::Certificate::from_der(der);
        Ok(Self(parsed.map_err(|_| CertificateError::BadEncoding)?))
    }

    pub fn public_key(&self) -> Result<Vec<u8>, Error> {
        let key = self.0.tbs_certificate.subject_public_key_info.to_der();
        Ok(key.map_err(|_| CertificateError::BadEncoding)?)
    }

    fn extension<'a, T: Decode<'a> + AssociatedOid>(&'a self) -> Option<T> {
        let (_, extension) = self.0.tbs_certificate.get::<T>().ok()??;
        Some(extension)
    }

    pub fn is_unfit_for_the_web(&self) -> bool {
        self.0.tbs_certificate.version != Version::V3
            || self
                .extension::<BasicConstraints>()
                .is_some_and(|limits| limits.ca)
    }

    pub fn has_signed(&self, message: &[u8], signature: &[u8], algorithms: Algorithms) -> bool {
        let key = &self.0.tbs_certificate.subject_public_key_info;
        let kind = key.algorithm.to_der().unwrap_or_default();
        algorithms.iter().any(|algorithm| {
            kind.ends_with(&algorithm.public_key_alg_id())
                && algorithm
                    .verify_signature(key.subject_public_key.raw_bytes(), message, signature)
                    .is_ok()
        })
    }

    fn has_issued(&self, other: &Self, algorithms: Algorithms) -> bool {
        let signed = other.0.tbs_certificate.to_der().unwrap_or_default();
        self.0.tbs_certificate.subject == other.0.tbs_certificate.issuer
            && self.has_signed(&signed, other.0.signature.raw_bytes(), algorithms)
    }

    /// With `below` other authorities under it. One with a rule that is not checked here may issue nothing.
    fn may_issue(&self, below: u8) -> bool {
        let mut extensions = self.0.tbs_certificate.extensions.iter().flatten();
        let known = [BasicConstraints::OID, KeyUsage::OID];
        let is_an_authority = self.extension::<BasicConstraints>().is_some_and(|limits| {
            limits.ca && limits.path_len_constraint.is_none_or(|most| below <= most)
        });
        is_an_authority
            && self
                .extension::<KeyUsage>()
                .is_none_or(|usage| usage.key_cert_sign())
            && extensions.all(|extension| !extension.critical || known.contains(&extension.extn_id))
    }

    fn verify_dates(&self, now: UnixTime) -> Result<(), Error> {
        let validity = self.0.tbs_certificate.validity;
        if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
            Err(CertificateError::NotValidYet.into())
        } else if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
            Err(CertificateError::Expired.into())
        } else {
            Ok(())
        }
    }

    /// It must be one of the roots, or lead to one through the chain that the server sent.
    pub fn verify_issuer(
        &self,
        chain: &[CertificateDer<'_>],
        roots: &[CertificateDer<'_>],
        now: UnixTime,
        algorithms: Algorithms,
    ) -> Result<(), Error> {
        let parse_all = |all: &[CertificateDer<'_>]| -> Vec<Self> {
            let parsed = all.iter().filter_map(|der| Self::parse(der).ok());
            parsed
                .filter(|certificate| certificate.verify_dates(now).is_ok())
                .collect()
        };
        let roots = parse_all(roots);
        let chain = parse_all(chain);
        self.verify_dates(now)?;
        let mut current = self;
        for below in 0..LONGEST_CHAIN {
            let is_its_root = |root: &Self| {
                let may_issue =
                    root.0.tbs_certificate.version == Version::V1 || root.may_issue(below);
                root == current || (may_issue && root.has_issued(current, algorithms))
            };
            if roots.iter().any(is_its_root) {
                return Ok(());
            }
            let is_its_issuer =
                |other: &&Self| other.may_issue(below) && other.has_issued(current, algorithms);
            current = chain
                .iter()
                .find(is_its_issuer)
                .ok_or(CertificateError::UnknownIssuer)?;
        }
        Err(CertificateError::UnknownIssuer.into())
    }

    /// The common name counts only if there is no other name of the host's kind.
    pub fn is_for(&self, host: &str) -> bool {
        let address = host.parse().ok().map(|address: IpAddr| match address {
            IpAddr::V4(address) => address.octets().to_vec(),
            IpAddr::V6(address) => address.octets().to_vec(),
        });
        let mut has_one_of_its_kind = false;
        for name in self
            .extension::<SubjectAltName>()
            .map_or(Vec::new(), |names| names.0)
        {
            match name {
                GeneralName::DnsName(name) if covers(name.as_str(), host) => return true,
                GeneralName::IpAddress(own) if Some(own.as_bytes()) == address.as_deref() => {
                    return true;
                }
                GeneralName::DnsName(_) => has_one_of_its_kind |= address.is_none(),
                GeneralName::IpAddress(_) => has_one_of_its_kind |= address.is_some(),
                _ => {}
            }
        }
        let mut parts = self
            .0
            .tbs_certificate
            .subject
            .0
            .iter()
            .flat_map(|part| part.0.iter());
        let common_name = parts.find(|part| part.oid == COMMON_NAME);
        !has_one_of_its_kind
            && common_name
                .is_some_and(|name| covers(&String::from_utf8_lossy(name.value.value()), host))
    }
}

/// A `*` stands for the first label alone.
fn covers(name: &str, host: &str) -> bool {
    match (name.strip_prefix("*."), host.split_once('.')) {
        (Some(domain), Some((_, hosts_domain))) => domain.eq_ignore_ascii_case(hosts_domain),
        _ => name.eq_ignore_ascii_case(host),
    }
}
