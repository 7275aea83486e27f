/// A private certificate authority, and two identities that it signed. All in PEM.
#[derive(Clone, Debug)]
pub struct Certificates {
    pub ca: String,
    /// For `localhost`, `shop.test`, `127.0.0.1` and `::1`.
    pub server: Identity,
    /// With the common name `client`.
    pub client: Identity,
}

#[derive(Clone, Debug)]
pub struct Identity {
    pub certificate: String,
    pub key: String,
}

#[cfg(feature = "certificates")]
impl Certificates {
    pub fn generate() -> Self {
        Self::try_generate().expect("certificates are generated")
    }

    fn try_generate() -> Result<Self, rcgen::Error> {
        use rcgen::{
            BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
            KeyUsagePurpose,
        };

        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "Loadline test CA");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let key = KeyPair::generate()?;
        let ca = params.self_signed(&key)?.pem();
        let issuer = Issuer::new(params, key);
        let sign = |names: &[&str], purpose| {
            let mut params = CertificateParams::new(names.iter().map(|name| name.to_string()).collect::<Vec<_>>())?;
            params.distinguished_name.push(DnType::CommonName, names[0]);
            params.extended_key_usages = vec![purpose];
            let key = KeyPair::generate()?;
            let certificate = params.signed_by(&key, &issuer)?.pem();
            Ok::<_, rcgen::Error>(Identity { certificate, key: key.serialize_pem() })
        };
        let server = sign(&["localhost", "shop.test", "127.0.0.1", "::1"], ExtendedKeyUsagePurpose::ServerAuth)?;
        let client = sign(&["client"], ExtendedKeyUsagePurpose::ClientAuth)?;
        Ok(Self { ca, server, client })
    }
}
