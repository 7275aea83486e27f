use std::fs;
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use tempfile::TempDir;

use crate::server::{self, Server};
use crate::{Certificates, Program, free_port};

#[derive(Clone, Copy, Default)]
pub struct NginxOptions<'a> {
    pub tls: Option<&'a Certificates>,
    /// With TLS it is offered beside HTTP/1.1. Without, the port speaks nothing else.
    pub http2: bool,
    pub require_client_certificate: bool,
}

/// One nginx process with one `server` block.
pub struct Nginx {
    server: Server,
    scheme: &'static str,
    port: u16,
    status_port: u16,
    status_requests: AtomicU64,
    folder: TempDir,
}

impl Nginx {
    /// `directives` are the inside of the `server` block, such as `location / { return 200 "ok"; }`.
    pub fn start(directives: &str) -> Self {
        Self::start_with(NginxOptions::default(), directives)
    }

    pub fn start_with(options: NginxOptions<'_>, directives: &str) -> Self {
        let folder = server::folder("nginx");
        let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).expect("a file is written");
        let (port, status_port) = (free_port(), free_port());
        let mut listen = format!("listen 127.0.0.1:{port} backlog=4096{}", if options.http2 { " http2" } else { "" });
        if let Some(certificates) = options.tls {
            write("ca.pem", &certificates.ca);
            write("server.pem", &certificates.server.certificate);
            write("server.key", &certificates.server.key);
            listen += " ssl; ssl_protocols TLSv1.2 TLSv1.3; ssl_certificate server.pem; ssl_certificate_key server.key";
        }
        if options.require_client_certificate {
            listen += "; ssl_client_certificate ca.pem; ssl_verify_client on";
        }
        write(
            "nginx.conf",
            &format!(
                "daemon off; master_process off; pid nginx.pid; error_log stderr;
                events {{ worker_connections 16384; }}
                http {{
                    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
                    uwsgi_temp_path temp; scgi_temp_path temp;
                    access_log access.log; root html;
                    server {{ {listen}; {directives} }}
                    server {{ listen 127.0.0.1:{status_port}; access_log off; location / {{ stub_status; }} }}
                }}"
            ),
        );
        fs::create_dir(folder.path().join("html")).expect("a folder for files");
        let mut command = Program::NGINX.command();
        command.args(["-c", "nginx.conf", "-p"]).arg(folder.path());
        let server = Server::start(&command, folder.path(), None, || server::listens(status_port));
        let scheme = if options.tls.is_some() { "https" } else { "http" };
        Self { server, scheme, port, status_port, status_requests: AtomicU64::new(0), folder }
    }

    /// Without a trailing slash.
    pub fn url(&self) -> String {
        format!("{}://127.0.0.1:{}", self.scheme, self.port)
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn pid(&self) -> u32 {
        self.server.pid()
    }

    /// The folder that files are served from.
    pub fn root(&self) -> PathBuf {
        self.folder.path().join("html")
    }

    pub fn access_log(&self) -> String {
        fs::read_to_string(self.folder.path().join("access.log")).unwrap_or_default()
    }

    /// How many requests nginx has received, by its own count.
    pub fn requests(&self) -> u64 {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.status_port)).expect("nginx listens");
        let mut answer = String::new();
        stream.write_all(b"GET / HTTP/1.0\r\n\r\n").and_then(|()| stream.read_to_string(&mut answer)).expect("status");
        let total = answer.split("handled requests").nth(1).and_then(|rest| rest.split_whitespace().nth(2));
        let total: u64 = total.and_then(|total| total.parse().ok()).expect("a request count");
        total - (self.status_requests.fetch_add(1, Ordering::Relaxed) + 1)
    }
}
