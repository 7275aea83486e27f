//! From a schedule to an alert in a channel, over REST and on both back ends.

mod channels;
mod demo;
mod nights;
mod outbox;
mod scene;
mod schedules;
