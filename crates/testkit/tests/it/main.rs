use std::net::TcpStream;

use loadline_testkit::{Certificates, MailServer, Nginx, NginxOptions, Postgres};

fn listens(port: u16) -> bool {
    TcpStream::connect(("127.0.0.1", port)).is_ok()
}

#[test]
fn postgres_restarts_on_its_port_and_stops_when_dropped() {
    let mut postgres = Postgres::start();
    let port = postgres.port();
    postgres.stop();
    assert!(!listens(port));
    postgres.restart();
    assert!(listens(port));
    drop(postgres);
    assert!(!listens(port));
}

#[tokio::test]
async fn nginx_asks_for_a_client_certificate_over_http2_and_counts_requests() {
    let certificates = Certificates::generate();
    let options = NginxOptions { tls: Some(&certificates), http2: true, require_client_certificate: true };
    let nginx = Nginx::start_with(options, r#"location / { return 200 "$server_protocol $ssl_client_s_dn"; }"#);
    let ca = reqwest::Certificate::from_pem(certificates.ca.as_bytes()).unwrap();
    let client = || reqwest::Client::builder().no_proxy().tls_certs_only([ca.clone()]);
    let identity = format!("{}{}", certificates.client.certificate, certificates.client.key);
    let known = client().identity(reqwest::Identity::from_pem(identity.as_bytes()).unwrap()).build().unwrap();

    assert_eq!(nginx.requests(), 0);
    assert_eq!(known.get(nginx.url()).send().await.unwrap().text().await.unwrap(), "HTTP/2.0 CN=client");
    assert_eq!(nginx.requests(), 1);
    assert_eq!(client().build().unwrap().get(nginx.url()).send().await.unwrap().status(), 400);
}

#[test]
#[should_panic(expected = "unknown directive")]
fn a_server_that_cannot_start_shows_its_log() {
    Nginx::start("no_such_directive on;");
}

#[test]
fn the_mail_server_starts_empty() {
    assert_eq!(MailServer::start().messages().len(), 0);
}
