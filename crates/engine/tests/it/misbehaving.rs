//! Against servers that are slow, odd or broken.

use std::io::Write;

use loadline_metrics::names;
use loadline_testkit::free_port;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::harness::{Test, block_on, get};
use crate::stub::{Act, Stub, answer, ok};

fn sending(bytes: &[u8]) -> Stub {
    let bytes = bytes.to_vec();
    Stub::start(move |_| vec![Act::Send(bytes.clone()), Act::Close])
}

#[test]
fn odd_and_broken_answers_are_read_as_reqwest_reads_them() {
    let answers = [
        "HTTP/1.1 200 OK\r\n\r\nuntil the close",
        "HTTP/1.0 200 OK\r\nContent-Length: 3\r\n\r\nold",
        "HTTP/1.1 200\r\nContent-Length: 9\r\n\r\nno reason",
        "HTTP/1.1 200 OK\nContent-Length: 4\n\nbare",
        "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early\r\nLink: x\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nlate",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\nab\r\nA\r\n0123456789\r\n0\r\nTrailer: z\r\n\r\n",
        "HTTP/1.1 200 OK\r\nContent-Length: 99\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n",
        "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 2\r\n\r\nab and more",
        "HTTP/1.1 304 Not Modified\r\nContent-Length: 50\r\n\r\n",
        "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 3\r\n\r\nabc",
        "HTTP/1.1 200 OK\r\nContent-Length: many\r\n\r\nabc",
        "HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nshort",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nab",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\ntoo long\r\n0\r\n\r\n",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
        "HTTP/1.1 200 OK\r\nContent-Le",
        "SSH-2.0-OpenSSH\r\n",
        "",
    ];
    let stub = Stub::start(move |seen| {
        vec![Act::Send(answers[seen.target[1..].parse::<usize>().unwrap()].into()), Act::Close]
    });
    let steps: Vec<_> = (0..answers.len()).map(|index| get(&format!("/{index}"))).collect();
    let ran = Test::once(&stub.url, &steps.join(",")).run();
    let oracle = reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0).build().unwrap();
    for (index, answer) in answers.iter().enumerate() {
        let expected =
            block_on(async { oracle.get(format!("{}/{index}", stub.url)).send().await.ok()?.text().await.ok() });
        assert_eq!(ran.steps()[index].response.as_ref().map(|response| response.body.clone()), expected, "{answer:?}");
    }
}

#[test]
fn a_refused_connection_fails_and_adds_no_duration() {
    let ran = Test::new(&format!("http://127.0.0.1:{}", free_port()), "iterations: 3", &get("/")).run();
    assert_eq!((ran.rate(names::REQ_FAILED), ran.timing(names::REQ_DURATION).count()), ((3, 3), 0));
    assert_eq!(ran.causes(), ["connection refused"]);
}

#[test]
fn a_timeout_counts_at_the_time_it_took_even_if_bytes_trickle_in() {
    let trickle = [Act::Send(b"a".into()), Act::Wait(50)];
    let stub = Stub::start(move |_| {
        let head = Act::Send(b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n".into());
        [head].into_iter().chain(trickle.iter().cloned().cycle().take(400)).collect()
    });
    let ran = Test::new(&stub.url, "iterations: 2", "{request: {url: /, timeout: 300ms}}").run();
    let duration = ran.timing(names::REQ_DURATION);
    assert_eq!((ran.causes(), duration.count(), ran.rate(names::REQ_FAILED)), (vec!["timeout".into()], 2, (2, 2)));
    assert!(duration.min() >= Some(300.0) && duration.max() < Some(5000.0));
}

#[test]
fn requests_to_a_server_that_never_answers_are_interrupted_and_their_vus_hung() {
    let stub = Stub::start(|_| Vec::new());
    let ran = Test::new(&stub.url, "vus: 3, duration: 1500ms, gracefulStop: 500ms", &get("/")).run().clean();
    let counts =
        [names::REQS, names::INTERRUPTED_REQS, names::INTERRUPTED_ITERATIONS, names::HUNG_VUS, names::STARTED_VUS];
    assert_eq!(counts.map(|metric| ran.count(metric)), [0, 3, 3, 3, 3]);
}

#[test]
fn a_connection_closed_while_idle_is_no_error() {
    let stub = Stub::start(|_| vec![answer(200, "", "ok"), Act::Close]);
    let step = "{request: {url: /, method: POST}, thinkTime: 300ms}";
    assert_eq!(Test::new(&stub.url, "iterations: 3", step).run().clean().count(names::REQS), 3);
    assert_eq!(stub.seen().len(), 3);
}

#[test]
fn on_a_connection_that_dies_under_it_a_get_goes_again_and_a_post_does_not() {
    for (method, sent, failed) in [("GET", 3, 0), ("POST", 2, 1)] {
        let stub = Stub::start(|seen| if seen.number == 1 { vec![Act::Close] } else { ok("") });
        let ran = Test::new(&stub.url, "iterations: 2", &format!("{{request: {{url: /, method: {method}}}}}")).run();
        assert_eq!((stub.seen().len(), ran.rate(names::REQ_FAILED)), (sent, (failed, 2)), "{method}");
    }
}

#[test]
fn endless_headers_are_refused() {
    let stub = sending(&[&b"HTTP/1.1 200 OK\r\nX: "[..], &vec![b'a'; 1 << 20]].concat());
    assert_eq!(Test::once(&stub.url, &get("/")).run().causes(), ["malformed answer"]);
}

fn compress(encoding: &str, plain: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    let level = flate2::Compression::fast();
    let mut encoder: Box<dyn Write> = match encoding {
        "gzip" => Box::new(flate2::write::GzEncoder::new(&mut packed, level)),
        "deflate" => Box::new(flate2::write::ZlibEncoder::new(&mut packed, level)),
        "br" => Box::new(brotli::CompressorWriter::new(&mut packed, 4096, 1, 20)),
        _ => Box::new(zstd::Encoder::new(&mut packed, 1).unwrap().auto_finish()),
    };
    encoder.write_all(plain).unwrap();
    drop(encoder);
    packed
}

#[test]
fn every_encoding_is_decoded_and_a_corrupt_one_fails() {
    for encoding in ["gzip", "deflate", "br", "zstd"] {
        let stub = Stub::start(move |seen| {
            let packed = compress(encoding, b"{\"word\": \"plain\"}");
            let length = if seen.target == "/cut" { packed.len() / 2 } else { packed.len() };
            vec![answer(200, &format!("Content-Encoding: {encoding}\r\n"), &packed[..length])]
        });
        let ran = Test::once(&stub.url, &[get("/"), get("/cut")].join(",")).run();
        assert_eq!(
            (ran.body(0), ran.causes()),
            ("{\"word\": \"plain\"}", vec!["malformed answer".into()]),
            "{encoding}"
        );
    }
}

#[test]
fn a_body_that_inflates_without_end_is_kept_to_the_limit() {
    let packed = compress("zstd", &vec![b'0'; 64 << 20]);
    let stub = Stub::start(move |_| vec![answer(200, "Content-Encoding: zstd\r\n", &packed)]);
    let step = "{request: {url: /}, checks: [{type: bodySize, op: eq, value: 16777216}]}";
    assert_eq!(Test::new(&stub.url, "iterations: 1", step).run().clean().rate(names::CHECKS), (1, 1));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_chunked_answer_reads_the_same_however_it_is_split(chunks in vec("[a-z0-9\r\n]{1,20}", 0..5), piece in 1..12usize) {
        let framed: String = chunks.iter().map(|chunk| format!("{:x}\r\n{chunk}\r\n", chunk.len())).collect();
        let wire = format!("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n{framed}0\r\n\r\n");
        let stub = Stub::start(move |_| wire.as_bytes().chunks(piece).flat_map(|bytes| [Act::Send(bytes.into()), Act::Wait(1)]).collect());
        let ran = Test::once(&stub.url, &[get("/a"), get("/b")].join(",")).run();
        prop_assert_eq!([ran.body(0), ran.body(1)], [chunks.concat(), chunks.concat()]);
        prop_assert_eq!(stub.connections(), 1);
    }
}
