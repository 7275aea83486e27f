use loadline_notify::{Guard, Mailer, send_to_slack, send_webhook, signature};
use loadline_shop::Shop;
use loadline_testkit::{Certificates, MailServer, Nginx, NginxOptions, free_port};
use loadline_verdict::{Announcement, EventType, Notification, Subject};
use url::Url;

const NAME: &str = "<b>Größe</b> \"x\"\r\nBcc: eve@example.com";
const NAME_ON_ONE_LINE: &str = "<b>Größe</b> \"x\" Bcc: eve@example.com";

fn notice(message: &str) -> Notification {
    let announcement = Announcement {
        message: message.to_owned(),
        test: Some(NAME.to_owned()),
        url: Some("https://loadline.example/runs/1?a=1&b=2".to_owned()),
        ..Announcement::default()
    };
    Notification { event: EventType::Notice, timestamp: chrono::Utc::now(), data: Subject::Announcement(announcement) }
}

fn hook(shop: &Shop) -> Url {
    format!("{}/hooks/team", shop.url()).parse().unwrap()
}

#[test]
fn the_signature_agrees_with_openssl() {
    // printf 'msg_1.1800000000.{}' | openssl dgst -sha256 -hmac key -binary | base64
    assert_eq!(signature(b"key", "msg_1", "1800000000", b"{}"), "v1,D6DRRJLC8soj8bgTK1SJSuhT5tCaVtKrmqAtUfehPNc=");
}

#[tokio::test]
async fn a_webhook_carries_text_unchanged_and_the_credentials_of_its_url() {
    let shop = Shop::start();
    let url = format!("http://ana:secret@localhost:{}/hooks/team", shop.address().port()).parse().unwrap();
    assert_eq!(send_webhook(&Guard::unrestricted(), &url, b"key", "msg_1", &notice("a\nb")).await.unwrap(), 200);
    let received = shop.hooks().remove(0);
    assert_eq!([&received.json["data"]["test"], &received.json["data"]["message"]], [NAME, "a\nb"]);
    assert_eq!(received.headers["authorization"], "Basic YW5hOnNlY3JldA==");
    assert_eq!(received.headers["content-type"], "application/json");
}

#[tokio::test]
async fn a_receiver_with_an_unknown_certificate_is_sent_nothing() {
    let certificates = Certificates::generate();
    let nginx = Nginx::start_with(NginxOptions { tls: Some(&certificates), ..NginxOptions::default() }, "return 200;");
    let outcome =
        send_webhook(&Guard::unrestricted(), &nginx.url().parse().unwrap(), b"key", "msg_1", &notice("")).await;
    assert!(outcome.unwrap_err().message.contains("certificate"));
    assert!(!nginx.access_log().contains("POST"));
}

#[tokio::test]
async fn markup_stays_text_in_slack_and_long_text_is_cut_to_its_limit() {
    let shop = Shop::start();
    let message = format!("<!here> <https://evil.example|click> *now*\n{}", "&".repeat(5_000));
    send_to_slack(&Guard::unrestricted(), &hook(&shop), &notice(&message)).await.unwrap();
    let sent = shop.hooks().remove(0).json;
    let title = "Notice: &lt;b&gt;Größe&lt;/b&gt; \"x\" Bcc: eve@example.com";
    assert_eq!([&sent["text"], &sent["blocks"][0]["text"]["text"]], [title, title]);
    assert_eq!(sent["mrkdwn"], false);
    assert_eq!(sent["blocks"][1]["text"]["type"], "plain_text");
    let summary = sent["blocks"][1]["text"]["text"].as_str().unwrap();
    assert!(summary.starts_with("&lt;!here&gt; &lt;https://evil.example|click&gt; *now* &amp;"), "{summary}");
    assert!(summary.chars().count() <= 3_000);
    assert_eq!(
        sent["blocks"][2]["elements"][0]["text"],
        "<https://loadline.example/runs/1?a=1&amp;b=2|Open in Loadline>"
    );
}

#[tokio::test]
async fn markup_and_line_breaks_stay_text_in_mail() {
    let server = MailServer::start();
    let mailer = Mailer::new(&server.smtp_url(), "Loadline <load@example.com>").unwrap();
    let sent = mailer.send(&["ana@example.com".into()], "msg_1", &notice("<script>\r\n.\r\nQUIT")).await;
    assert_eq!(sent.unwrap(), 250);
    let mail = server.messages().remove(0);
    assert_eq!(mail.subject, format!("[Loadline] Notice: {NAME_ON_ONE_LINE}"));
    assert_eq!((mail.to[0].address.as_str(), mail.to.len(), mail.bcc.len()), ("ana@example.com", 1, 0));
    assert!(mail.text.contains("<script> . QUIT") && mail.html.is_empty(), "{mail:?}");
}

#[tokio::test]
async fn bad_mail_settings_and_an_absent_server_are_named() {
    let refusal = |url, from| Mailer::new(url, from).err().unwrap().to_string();
    assert!(refusal("mail.example.com", "load@example.com").contains("SMTP URL"));
    assert!(refusal("smtp://127.0.0.1", "load").contains("sender"));
    let mailer = Mailer::new(&format!("smtp://127.0.0.1:{}", free_port()), "load@example.com").unwrap();
    let failure = mailer.send(&["ana@example.com".into()], "msg_1", &notice("")).await.unwrap_err();
    assert!(failure.message.contains("refused"), "{failure}");
}
