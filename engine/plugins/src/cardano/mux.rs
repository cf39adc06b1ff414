//! The segments in which mini-protocols share one connection.

use std::collections::HashMap;
use std::io;
use std::time::Instant;

use jaunt_net::Stream;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

pub const HANDSHAKE: u16 = 0;
pub const CHAIN_SYNC: u16 = 5;

/// Set in the mini-protocol's number by the side that answers.
const RESPONDER: u16 = 0x8000;
/// The messages read here are tens of bytes; this bounds what a peer can make us hold.
const MOST_UNREAD: usize = 1 << 16;

pub enum MuxError {
    Connection(io::Error),
    /// The peer sent something that the protocol does not allow.
    Protocol(String),
}

impl From<io::Error> for MuxError {
    fn from(error: io::Error) -> Self {
        Self::Connection(error)
    }
}

impl From<minicbor::decode::Error> for MuxError {
    fn from(error: minicbor::decode::Error) -> Self {
        Self::Protocol(error.to_string())
    }
}

pub struct Mux {
    stream: Box<dyn Stream>,
    side: u16,
    opened: Instant,
    unread: HashMap<u16, Vec<u8>>,
}

impl Mux {
    pub fn initiator(stream: Box<dyn Stream>) -> Self {
        Self { stream, side: 0, opened: Instant::now(), unread: HashMap::new() }
    }

    pub fn responder(stream: Box<dyn Stream>) -> Self {
        Self { side: RESPONDER, ..Self::initiator(stream) }
    }

    pub async fn send(&mut self, protocol: u16, message: &[u8]) -> io::Result<()> {
        for payload in message.chunks(u16::MAX.into()) {
            // The timestamp is the low 32 bits of a clock, so it is meant to wrap.
            let time = (self.opened.elapsed().as_micros() as u32).to_be_bytes();
            let protocol = (protocol | self.side).to_be_bytes();
            let length = (payload.len() as u16).to_be_bytes();
            self.stream.write_all(&[&time[..], &protocol, &length, payload].concat()).await?;
        }
        self.stream.flush().await
    }

    /// The next CBOR item of one mini-protocol, which may span segments or share one.
    pub async fn receive(&mut self, protocol: u16) -> Result<Vec<u8>, MuxError> {
        loop {
            let unread = self.unread.entry(protocol).or_default();
            let mut decoder = minicbor::Decoder::new(unread);
            match decoder.skip().map(|()| decoder.position()) {
                Ok(end) => return Ok(unread.drain(..end).collect()),
                Err(error) if error.is_end_of_input() => self.read_segment().await?,
                Err(error) => return Err(error.into()),
            }
        }
    }

    async fn read_segment(&mut self) -> Result<(), MuxError> {
        let _time = self.stream.read_u32().await?;
        let protocol = self.stream.read_u16().await?;
        let length = usize::from(self.stream.read_u16().await?);
        if protocol & RESPONDER == self.side {
            return Err(MuxError::Protocol("a segment is not marked as the other side's".into()));
        }
        if self.unread.values().map(Vec::len).sum::<usize>() + length > MOST_UNREAD {
            return Err(MuxError::Protocol(format!("no whole message in {MOST_UNREAD} bytes")));
        }
        let mut payload = vec![0; length];
        self.stream.read_exact(&mut payload).await?;
        self.unread.entry(protocol & !RESPONDER).or_default().extend(payload);
        Ok(())
    }

    pub async fn close(mut self) {
        _ = self.stream.shutdown().await;
    }
}
