use std::time::Duration;

use loadline_queue::{Event, Queue, Subscription};
use loadline_testkit::{Redis, free_port};

const LONG: Duration = Duration::from_secs(30);
const SHORT: Duration = Duration::from_millis(50);

async fn next(subscription: &mut Subscription) -> Event {
    tokio::time::timeout(LONG, subscription.next()).await.expect("an event arrives")
}

async fn carries_wake_ups_and_events(sender: &Queue, receiver: &Queue) {
    assert!(!receiver.wait(SHORT).await);
    sender.wake("run_1").await;
    sender.wake("run_2").await;
    assert!(receiver.wait(LONG).await && receiver.wait(LONG).await);
    assert!(!receiver.wait(SHORT).await);

    let mut subscriptions = [receiver.subscribe(), receiver.subscribe()];
    let events = [Event::Stop { run: "run_1".into() }, Event::Finished { run: "run_1".into() }, Event::Outbox];
    for event in &events {
        sender.publish(event.clone()).await;
    }
    for subscription in &mut subscriptions {
        for event in &events {
            assert_eq!(next(subscription).await, *event);
        }
    }
}

#[tokio::test]
async fn messages_pass_within_a_process() {
    let queue = Queue::in_process();
    carries_wake_ups_and_events(&queue, &queue.clone()).await;
}

#[tokio::test]
async fn messages_pass_through_redis_also_after_it_restarts() {
    let mut redis = Redis::start();
    let sender = Queue::redis(&redis.url()).await.unwrap();
    sender.wake("run_before_the_receiver").await;
    let receiver = Queue::redis(&redis.url()).await.unwrap();
    carries_wake_ups_and_events(&sender, &receiver).await;

    redis.stop();
    assert!(sender.ping().await.is_err());
    redis.restart();
    carries_wake_ups_and_events(&sender, &receiver).await;
    sender.ping().await.unwrap();
}

#[tokio::test]
async fn a_process_still_hears_itself_while_redis_is_down() {
    let mut redis = Redis::start();
    let queue = Queue::redis(&redis.url()).await.unwrap();
    redis.stop();
    carries_wake_ups_and_events(&queue, &queue).await;
}

#[tokio::test]
async fn an_unreachable_redis_is_named_without_its_password() {
    let address = format!("127.0.0.1:{}", free_port());
    let error = Queue::redis(&format!("redis://:hunter2@{address}")).await.unwrap_err().to_string();
    assert!(error.contains(&address) && !error.contains("hunter2"), "{error}");
    assert!(Queue::redis("localhost").await.unwrap_err().to_string().contains("not valid"));
}
