//! A conversation that stays open while other steps run: messages are collected as they come, and taken later.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use jaunt_eval::{Text, Value};
use jaunt_spec::Size;
use tokio::sync::watch;

use crate::outcome::Observation;
use crate::resources::{Closed, Resource, Resources, locked};

/// A message's fields, such as `text` and `json`.
pub type Message = Arc<dyn Observation>;

/// What a step sends.
#[derive(Debug, Clone)]
pub enum OutgoingMessage {
    Json(Value),
    Text(Text),
    Bytes(Value),
}

/// A protocol's own side of a channel.
pub trait Sender: Send + Sync {
    fn send(&self, message: OutgoingMessage) -> BoxFuture<'_, Result<(), ChannelError>>;

    /// Ends our side. It may be called more than once.
    fn close(&self) -> BoxFuture<'_, ()>;
}

#[derive(Clone)]
pub enum ChannelError {
    /// The other side ended it. The fields say how, such as with which code.
    Ended(Message),
    /// More came than may wait to be taken.
    Overflowed(Size),
    /// The connection broke, or the protocol cannot do what was asked.
    Failed(String),
}

impl fmt::Display for ChannelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ended(how) if how.summary().is_empty() => f.write_str("the channel has ended"),
            Self::Ended(how) => write!(f, "the channel has ended ({})", how.summary()),
            Self::Overflowed(limit) => write!(f, "more than {limit} of messages came and were not taken"),
            Self::Failed(why) => f.write_str(why),
        }
    }
}

#[derive(Default)]
struct Queue {
    /// The messages that have not been taken, with their sizes, by the order in which they came.
    waiting: BTreeMap<u64, (Message, usize)>,
    waiting_bytes: usize,
    count: u64,
    ending: Option<ChannelError>,
}

/// Where a protocol puts what it receives.
#[derive(Clone)]
pub struct Inbox {
    queue: watch::Sender<Queue>,
    limit: Size,
}

impl Inbox {
    /// `limit` bounds the messages that wait to be taken.
    pub fn new(limit: Size) -> Self {
        Self { queue: watch::Sender::default(), limit }
    }

    /// Tells whether the inbox is still open. Past its limit it ends, so that no message is dropped silently.
    pub fn push(&self, message: Message, bytes: usize) -> bool {
        self.queue.send_if_modified(|queue| {
            if queue.ending.is_some() {
                return false;
            }
            if queue.waiting_bytes + bytes > self.limit.bytes() {
                queue.ending = Some(ChannelError::Overflowed(self.limit));
                return true;
            }
            queue.waiting.insert(queue.count, (message, bytes));
            queue.waiting_bytes += bytes;
            queue.count += 1;
            true
        });
        self.queue.borrow().ending.is_none()
    }

    /// Says that nothing more will come. The first reason stands.
    pub fn end(&self, why: ChannelError) {
        self.queue.send_modify(|queue| _ = queue.ending.get_or_insert(why));
    }
}

pub struct Channel {
    inbox: Inbox,
    sender: Box<dyn Sender>,
}

impl Channel {
    pub fn new(inbox: Inbox, sender: impl Sender + 'static) -> Self {
        Self { inbox, sender: Box::new(sender) }
    }

    pub async fn send(&self, message: OutgoingMessage) -> Result<(), ChannelError> {
        self.refuse_overflow()?;
        self.sender.send(message).await
    }

    /// Takes the oldest message that `is_wanted` accepts, waiting for one if need be. Each is judged once, and those
    /// passed over stay. What came before the channel ended can still be taken. Dropping the future takes nothing.
    pub async fn receive(&self, mut is_wanted: impl FnMut(&Message) -> bool) -> Result<Message, ChannelError> {
        let mut changes = self.inbox.queue.subscribe();
        let mut unjudged = 0;
        loop {
            self.refuse_overflow()?;
            let next = {
                let queue = changes.borrow_and_update();
                let next = queue.waiting.range(unjudged..).next();
                next.map(|(number, (message, _))| (*number, message.clone())).ok_or_else(|| queue.ending.clone())
            };
            match next {
                // Another receiver may have taken it while it was being judged.
                Ok((number, message)) if is_wanted(&message) && self.take(number) => return Ok(message),
                Ok((number, _)) => unjudged = number + 1,
                Err(Some(ending)) => return Err(ending),
                // The channel holds the sender, so this cannot fail.
                Err(None) => _ = changes.changed().await,
            }
        }
    }

    /// The messages that have come and have not been taken, oldest first.
    pub fn waiting(&self) -> Vec<Message> {
        self.inbox.queue.borrow().waiting.values().map(|(message, _)| message.clone()).collect()
    }

    pub async fn close(&self) {
        self.sender.close().await;
    }

    fn take(&self, number: u64) -> bool {
        self.inbox.queue.send_if_modified(|queue| {
            let taken = queue.waiting.remove(&number);
            taken.inspect(|(_, bytes)| queue.waiting_bytes -= bytes).is_some()
        })
    }

    fn refuse_overflow(&self) -> Result<(), ChannelError> {
        match &self.inbox.queue.borrow().ending {
            Some(overflow @ ChannelError::Overflowed(_)) => Err(overflow.clone()),
            _ => Ok(()),
        }
    }
}

impl Resource for Channel {
    fn close(&self) -> BoxFuture<'_, Closed> {
        Box::pin(async {
            Channel::close(self).await;
            Closed::default()
        })
    }
}

/// A scenario's channels, by name.
#[derive(Default)]
pub struct Channels(Mutex<HashMap<Text, Arc<Channel>>>);

impl Channels {
    /// Gives the channel this name. It is closed with `resources`, also if another takes the name before then.
    pub fn open(resources: &Resources, name: &str, channel: Channel) -> Arc<Channel> {
        let channel = Arc::new(channel);
        resources.close_at_end(channel.clone());
        locked(&resources.get_or_insert(Arc::<Self>::default).0).insert(name.into(), channel.clone());
        channel
    }

    pub fn named(resources: &Resources, name: &str) -> Option<Arc<Channel>> {
        locked(&resources.get::<Self>()?.0).get(name).cloned()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::time::Duration;

    use jaunt_eval::map;
    use tokio::time::{Instant, sleep, timeout};

    use super::*;

    /// Sends each message back to its own inbox.
    struct Echo(Inbox, Arc<AtomicBool>);

    impl Sender for Echo {
        fn send(&self, message: OutgoingMessage) -> BoxFuture<'_, Result<(), ChannelError>> {
            if let OutgoingMessage::Text(sent) = message {
                self.0.push(text_message(&sent), sent.len());
            }
            Box::pin(async { Ok(()) })
        }

        fn close(&self) -> BoxFuture<'_, ()> {
            Box::pin(async { self.1.store(true, Ordering::Relaxed) })
        }
    }

    fn text_message(text: &str) -> Message {
        Arc::new(map! {"text" => text})
    }

    fn text_of(message: &Message) -> String {
        message.field("text").unwrap().unwrap().into_value().as_str().unwrap().to_owned()
    }

    fn echo(limit: u64) -> (Channel, Inbox, Arc<AtomicBool>) {
        let inbox = Inbox::new(Size(limit));
        let is_closed = Arc::<AtomicBool>::default();
        (Channel::new(inbox.clone(), Echo(inbox.clone(), is_closed.clone())), inbox, is_closed)
    }

    async fn receive(channel: &Channel, start: &str) -> String {
        let received = channel.receive(|message| text_of(message).starts_with(start)).await;
        received.map_or_else(|error| error.to_string(), |message| text_of(&message))
    }

    #[tokio::test(start_paused = true)]
    async fn the_oldest_match_is_taken_and_the_others_stay() {
        let (channel, inbox, _) = echo(100);
        for text in ["a1", "b1", "b2"] {
            assert!(channel.send(OutgoingMessage::Text(text.into())).await.is_ok());
        }
        inbox.end(ChannelError::Ended(text_message("bye")));
        assert_eq!(receive(&channel, "b").await, "b1");
        assert_eq!(receive(&channel, "c").await, "the channel has ended");
        assert_eq!(channel.waiting().iter().map(text_of).collect::<Vec<_>>(), ["a1", "b2"]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_receiver_wakes_when_its_message_comes_and_one_that_gave_up_takes_nothing() {
        let (channel, inbox, _) = echo(100);
        let started = Instant::now();
        tokio::spawn(async move {
            sleep(Duration::from_secs(5)).await;
            inbox.push(text_message("late"), 4);
        });
        assert!(timeout(Duration::from_secs(2), receive(&channel, "")).await.is_err());
        assert_eq!(receive(&channel, "").await, "late");
        assert_eq!(started.elapsed(), Duration::from_secs(5));
    }

    #[tokio::test(start_paused = true)]
    async fn only_what_is_not_taken_counts_against_the_limit() {
        let (channel, inbox, _) = echo(5);
        assert!(inbox.push(text_message("four"), 4));
        assert_eq!(receive(&channel, "").await, "four");
        assert!(inbox.push(text_message("four"), 4));
        assert!(!inbox.push(text_message("more"), 4));
        assert!(receive(&channel, "").await.contains("were not taken"));
    }

    #[tokio::test(start_paused = true)]
    async fn the_scenarios_end_closes_its_channels() {
        let resources = Resources::default();
        let (channel, _, is_closed) = echo(5);
        Channels::open(&resources, "feed", channel);
        assert!(Channels::named(&resources, "feed").is_some() && !is_closed.load(Ordering::Relaxed));
        resources.close().await;
        assert!(is_closed.load(Ordering::Relaxed));
    }
}
