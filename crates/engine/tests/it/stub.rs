//! A server on loopback that answers with whatever bytes a test tells it to, and remembers what it was sent.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

#[derive(Debug, Clone)]
pub struct Seen {
    pub method: String,
    pub target: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// Counted from 0: its connection, and its place among all requests.
    pub connection: usize,
    pub number: usize,
    pub at: Instant,
}

impl Seen {
    /// Repeats are joined by a bar.
    pub fn header(&self, name: &str) -> String {
        let values = self.headers.iter().filter(|(known, _)| known.eq_ignore_ascii_case(name));
        values.map(|(_, value)| value.as_str()).collect::<Vec<_>>().join("|")
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

#[derive(Clone)]
pub enum Act {
    Send(Vec<u8>),
    Wait(u64),
    Close,
    /// Passes bytes to and from another loopback port.
    Tunnel(u16),
}

pub fn answer(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Act {
    let head = format!("HTTP/1.1 {status} X\r\n{headers}Content-Length: {}\r\n\r\n", body.as_ref().len());
    Act::Send([head.as_bytes(), body.as_ref()].concat())
}

pub fn ok(body: impl AsRef<[u8]>) -> Vec<Act> {
    vec![answer(200, "", body)]
}

pub fn ok_after(millis: u64) -> Vec<Act> {
    vec![Act::Wait(millis), answer(200, "", "")]
}

pub struct Stub {
    pub url: String,
    pub port: u16,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Stub {
    pub fn start(script: impl Fn(&Seen) -> Vec<Act> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let (script, seen) = (Arc::new(script), Arc::<Mutex<Vec<Seen>>>::default());
        let log = seen.clone();
        thread::spawn(move || {
            for (connection, stream) in listener.incoming().flatten().enumerate() {
                let (script, log) = (script.clone(), log.clone());
                thread::spawn(move || converse(stream, connection, &*script, &log));
            }
        });
        Self { url: format!("http://127.0.0.1:{port}"), port, seen }
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub fn targets(&self) -> Vec<String> {
        self.seen().into_iter().map(|seen| seen.target).collect()
    }

    pub fn connections(&self) -> usize {
        self.seen().iter().map(|seen| seen.connection).collect::<std::collections::HashSet<_>>().len()
    }
}

fn converse(
    mut stream: TcpStream,
    connection: usize,
    script: &dyn Fn(&Seen) -> Vec<Act>,
    log: &Mutex<Vec<Seen>>,
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut reader = BufReader::new(stream.try_clone()?);
    loop {
        let head: Vec<String> =
            (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let Some((first, rest)) = head.split_first() else { return Ok(()) };
        let mut words = first.split(' ').map(str::to_owned);
        let headers =
            rest.iter().filter_map(|line| line.split_once(": ")).map(|(name, value)| (name.into(), value.into()));
        let (method, target) = (words.next().unwrap(), words.next().unwrap_or_default());
        let mut seen = Seen {
            method,
            target,
            headers: headers.collect(),
            body: Vec::new(),
            connection,
            number: 0,
            at: Instant::now(),
        };
        seen.body.resize(seen.header("content-length").parse().unwrap_or(0), 0);
        reader.read_exact(&mut seen.body)?;
        let mut log = log.lock().unwrap();
        seen.number = log.len();
        log.push(seen.clone());
        drop(log);
        for act in script(&seen) {
            match act {
                Act::Send(bytes) => stream.write_all(&bytes)?,
                Act::Wait(millis) => thread::sleep(Duration::from_millis(millis)),
                Act::Close => return stream.shutdown(Shutdown::Both),
                Act::Tunnel(port) => {
                    let mut far = TcpStream::connect(("127.0.0.1", port))?;
                    let mut back = far.try_clone()?;
                    thread::spawn(move || io::copy(&mut back, &mut stream));
                    return io::copy(&mut reader, &mut far).map(drop);
                }
            }
        }
    }
}
