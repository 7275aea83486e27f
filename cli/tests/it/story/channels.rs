use super::scene::{Scene, text};
use crate::service::harness::Process;
use crate::service::{Backend, Service, User, eventually, on_both, samples};
use loadline_shop::{Route, Shop};
use loadline_testkit::{Certificates, MailServer, Nginx, NginxOptions, free_port};
use serde_json::{Value, json};

on_both!(
    channels_get_only_the_events_and_tags_that_they_asked_for,
    markup_in_a_name_stays_text_in_slack_and_mail,
    the_test_button_says_what_went_wrong,
    a_bad_channel_is_refused,
);

fn press_test(user: &User, channel: Value) -> Value {
    let channel = user.post("channels", channel).expect(201);
    user.post(&format!("channels/{}/test", text(&channel["id"])), json!({})).expect(200)
}

fn webhook(url: impl ToString) -> Value {
    json!({"type": "webhook", "url": url.to_string()})
}

fn channels_get_only_the_events_and_tags_that_they_asked_for(backend: Backend) {
    let scene = Scene::new(backend);
    let add = |tags: &[&str], events: &[&str]| {
        scene.add_channel(json!({"type": "webhook", "url": scene.hook_url("team"), "tags": tags, "events": events}))
    };
    let (payments, search) = (add(&["payments", "web"], &[]), add(&["search"], &[]));
    let (good_news, changed) = (add(&[], &["alert.recovered"]), add(&["search"], &["alert.opened"]));
    let change = json!({"tags": ["payments"]}).to_string();
    scene.owner.send("PATCH", &format!("channels/{}", text(&changed["id"])), change).expect(200);

    let mut test = samples::quick(&scene.shop);
    test["tags"] = json!(["payments"]);
    scene.raise_alert("shop", test);
    scene.owner.run("shop", json!({}));
    assert_eq!(scene.events(&payments), ["alert.opened", "alert.recovered"]);
    assert_eq!(scene.events(&search), [""; 0]);
    assert_eq!(scene.events(&good_news), ["alert.recovered"]);
    assert_eq!(scene.events(&changed), ["alert.opened"]);
}

fn markup_in_a_name_stays_text_in_slack_and_mail(backend: Backend) {
    let smtp = MailServer::start();
    let scene = Scene::with_flags(backend, &["--smtp-url", &smtp.smtp_url(), "--mail-from", "load@example.com"]);
    scene.add_channel(json!({"type": "email", "to": ["ana@example.com", "bo@example.com"]}));
    scene.add_channel(json!({"type": "slack", "url": scene.hook_url("slack")}));
    let name = r#"<!channel> *Größe* & "co""#;
    let alert = scene.raise_alert(name, samples::quick(&scene.shop));

    let slack = scene.heard("slack", 1).remove(0);
    let title = &slack.json["blocks"][0]["text"];
    assert!(text(&title["text"]).contains(r#"&lt;!channel&gt; *Größe* &amp; "co""#), "{title}");
    assert!(title["type"] == "plain_text" && !slack.body.contains("<!channel>"));

    let mail = eventually("the mail arrives", || smtp.messages().pop());
    assert_eq!((mail.from.address.as_str(), mail.to.len()), ("load@example.com", 2));
    assert!(mail.subject.contains(name) && mail.html.is_empty(), "{mail:?}");
    assert!(mail.text.contains(name) && mail.text.contains(text(&alert["url"])), "{mail:?}");
}

fn the_test_button_says_what_went_wrong(backend: Backend) {
    let scene = Scene::new(backend);
    let delivered = press_test(&scene.owner, webhook(scene.hook_url("team")));
    assert_eq!([&delivered["state"], &scene.heard("team", 1)[0].json["type"]], ["delivered", "channel.test"]);

    let redirecting = Nginx::start(&format!("return 307 {};", scene.hook_url("team")));
    let unlisted = scene.service.org("acme");
    let by_name = scene.hook_url("team").replace("127.0.0.1", "localhost");
    let mut cases = vec![
        (&scene.owner, webhook(redirecting.url()), "redirects are not followed"),
        (&scene.owner, webhook(format!("http://127.0.0.1:{}/?token=hunter2", free_port())), "refused"),
        (&scene.owner, json!({"type": "email", "to": "ana@example.com"}), "--smtp-url"),
        (&unlisted, webhook(scene.hook_url("team")), "not a public address"),
        (&unlisted, json!({"type": "slack", "url": by_name}), "not a public address"),
    ];
    if let Some(redis) = &scene.service.redis {
        cases.push((&scene.owner, webhook(format!("http://localhost:{}", redis.port())), "own database and Redis"));
    }
    for (user, channel, cause) in cases {
        let delivery = press_test(user, channel);
        let error = text(&delivery["attempts"][0]["error"]);
        assert!(delivery["state"] == "failed" && error.contains(cause) && !error.contains("hunter2"), "{delivery}");
    }
    assert_eq!(scene.shop.requests(Route::Hooks), 1);
}

fn a_bad_channel_is_refused(backend: Backend) {
    let scene = Scene::new(backend);
    for (channel, path) in [
        (json!({"type": "pager"}), "type"),
        (json!({"type": "webhook"}), "url"),
        (webhook("hooks.example.com"), "url"),
        (webhook("ftp://hooks.example.com"), "url"),
        (json!({"type": "slack", "url": scene.hook_url("a"), "to": "ana@example.com"}), "to"),
        (json!({"type": "slack", "url": scene.hook_url("a"), "events": ["alert.closed"]}), "events[0]"),
        (json!({"type": "email", "to": []}), "to"),
        (json!({"type": "email", "to": "ana@example.com\r\nBcc: bo@example.com"}), "to"),
    ] {
        scene.owner.post("channels", channel).expect_invalid(path);
    }
    assert_eq!(scene.owner.list("channels").len(), 0);
}

#[test]
fn secrets_are_neither_shown_again_nor_stored_in_the_clear() {
    let scene = Scene::new(Backend::Sqlite);
    let signed = scene.add_channel(webhook(format!("{}?token=query-secret", scene.hook_url("team"))));
    scene.add_channel(json!({"type": "slack", "url": scene.hook_url("path-secret")}));
    let files = std::fs::read_dir(scene.service.data_dir()).unwrap().map(|file| std::fs::read(file.unwrap().path()));
    let stored: String = files.map(|bytes| String::from_utf8_lossy(&bytes.unwrap()).into_owned()).collect();
    for seen in [scene.owner.get("channels").text, stored] {
        assert!(seen.contains("/hooks/team"), "this is where the channels are");
        for secret in ["query-secret", "path-secret", "\"secret\"", &text(&signed["secret"])["whsec_".len()..]] {
            assert!(!seen.contains(secret), "{secret}");
        }
    }
}

#[test]
fn webhooks_ignore_the_proxy_variables() {
    let (service, receiver, proxy) = (Service::prepare(Backend::Sqlite), Shop::start(), Shop::start());
    let variables = ["http_proxy", "HTTP_PROXY", "ALL_PROXY"].map(|name| (name, proxy.url()));
    let _process = Process::spawn(service.command().envs(variables)).ready();
    press_test(&service.operator(), webhook(format!("{}/hooks/team", receiver.url())));
    assert_eq!((receiver.requests(Route::Hooks), proxy.requests(Route::Hooks)), (1, 0));
}

#[test]
fn a_webhook_goes_over_tls_to_a_receiver_with_a_private_ca() {
    let (service, certificates) = (Service::prepare(Backend::Sqlite), Certificates::generate());
    let options = NginxOptions { tls: Some(&certificates), http2: true, ..NginxOptions::default() };
    let receiver = Nginx::start_with(options, "return 204;");
    let ca = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&ca, &certificates.ca).unwrap();
    let _process = Process::spawn(service.command().env("SSL_CERT_FILE", ca.path())).ready();
    let delivery = press_test(&service.operator(), webhook(format!("https://localhost:{}", receiver.port())));
    assert_eq!(delivery["attempts"][0]["status"], 204, "{delivery}");
}
