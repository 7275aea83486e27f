//! The TLS client: whom it trusts, and who it says it is.

use std::sync::Arc;

use loadline_plan::program::{HttpVersion, TlsOptions};
use rustls::client::Resumption;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, aws_lc_rs, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use super::Counted;
use crate::Error;
use crate::failure::{Cause, Failure};

pub(crate) struct Tls(TlsConnector);

impl Tls {
    pub fn new(options: &TlsOptions, version: HttpVersion) -> Result<Self, Error> {
        let provider = Arc::new(aws_lc_rs::default_provider());
        let algorithms = provider.signature_verification_algorithms;
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let builder = builder.map_err(unusable("TLS provider"))?;
        let builder = if options.insecure {
            builder.dangerous().with_custom_certificate_verifier(Arc::new(AnyCertificate(algorithms)))
        } else {
            builder.with_root_certificates(authorities(options)?)
        };
        let mut config = match &options.identity {
            Some(identity) => {
                let chain = certificates(&identity.certificate, "client certificate")?;
                let key = PrivateKeyDer::from_pem_slice(&identity.key).map_err(unusable("client key"))?;
                builder.with_client_auth_cert(chain, key).map_err(unusable("client certificate"))?
            }
            None => builder.with_no_client_auth(),
        };
        // VUs stand for different people, who could not resume each other's sessions.
        config.resumption = Resumption::disabled();
        config.alpn_protocols = match version {
            HttpVersion::Auto => vec![b"h2".into(), b"http/1.1".into()],
            HttpVersion::Http1 => vec![b"http/1.1".into()],
            HttpVersion::Http2 => vec![b"h2".into()],
        };
        Ok(Self(Arc::new(config).into()))
    }

    pub async fn handshake(&self, host: &str, tcp: Counted) -> Result<Box<TlsStream<Counted>>, Failure> {
        let name = ServerName::try_from(host.to_owned()).map_err(|error| Cause::Invalid.because(error))?;
        let stream = self.0.connect(name, tcp).await;
        stream.map(Box::new).map_err(|error| Cause::Tls.because(format_args!("{host}: {error}")))
    }
}

fn authorities(options: &TlsOptions) -> Result<RootCertStore, Error> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    if let Some(pem) = &options.ca {
        for certificate in certificates(pem, "CA file")? {
            roots.add(certificate).map_err(unusable("CA file"))?;
        }
    }
    Ok(roots)
}

fn certificates(pem: &[u8], what: &'static str) -> Result<Vec<CertificateDer<'static>>, Error> {
    let found: Vec<_> = CertificateDer::pem_slice_iter(pem).collect::<Result<_, _>>().map_err(unusable(what))?;
    if found.is_empty() { Err(unusable(what)("it holds no PEM certificate")) } else { Ok(found) }
}

fn unusable<E: ToString>(what: &'static str) -> impl Fn(E) -> Error {
    move |error| Error::Tls { what, reason: error.to_string() }
}

/// For tests that ask not to verify the server. The handshake's signatures are still checked, at their real cost.
#[derive(Debug)]
struct AnyCertificate(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
