//! The body of a request or an answer, as it streams.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::{Bytes, BytesMut};
use http::HeaderMap;
use http_body_util::BodyExt;
use http_body_util::combinators::UnsyncBoxBody;
use hyper::body::{Body as HttpBody, Frame, Incoming, SizeHint};

use crate::failure::NoAnswer;

/// Frames of data, and perhaps trailers after them. It is read once.
pub struct Body(Kind);

enum Kind {
    /// Empty once it has been read.
    Whole(Bytes),
    Incoming(Incoming),
    Stream(UnsyncBoxBody<Bytes, NoAnswer>),
}

/// What a watcher of a body is told. A body that is dropped half-read tells neither `End` nor `Cut`.
#[derive(Debug, Clone, Copy)]
pub enum BodyEvent<'a> {
    Data(&'a Bytes),
    Trailers(&'a HeaderMap),
    End,
    Cut(&'a NoAnswer),
}

/// Why a body could not be read whole.
#[derive(Debug)]
pub enum ReadError {
    TooLarge,
    Cut(NoAnswer),
}

impl std::fmt::Display for ReadError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TooLarge => f.write_str("the body is too large"),
            Self::Cut(failure) => f.write_str(&failure.cause),
        }
    }
}

impl Body {
    pub fn empty() -> Self {
        Self::whole(Bytes::new())
    }

    pub fn whole(bytes: impl Into<Bytes>) -> Self {
        Self(Kind::Whole(bytes.into()))
    }

    /// Takes any library's body, such as tonic's.
    pub fn stream<B>(body: B) -> Self
    where
        B: HttpBody<Data = Bytes> + Send + 'static,
        B::Error: Into<Box<dyn std::error::Error + Send + Sync>>,
    {
        Self(Kind::Stream(body.map_err(|error| NoAnswer::of(&*error.into(), false)).boxed_unsync()))
    }

    /// The same body, which tells `watcher` of each frame as it is read.
    pub fn watched(self, mut watcher: impl FnMut(BodyEvent) + Send + Unpin + 'static) -> Self {
        if self.is_end_stream() {
            watcher(BodyEvent::End);
            return self;
        }
        Self::stream(Watched { body: self, watcher: Some(watcher) })
    }

    /// Adds the data to `buffer`, up to `limit` bytes in all. After a failure or a timeout, it holds what had come.
    pub async fn read_into(&mut self, buffer: &mut BytesMut, limit: usize) -> Result<(), ReadError> {
        let announced = usize::try_from(self.size_hint().lower()).unwrap_or(usize::MAX);
        if announced > limit {
            return Err(ReadError::TooLarge);
        }
        buffer.reserve(announced);
        while let Some(frame) = self.frame().await {
            let chunk = frame.map_err(ReadError::Cut)?.into_data().unwrap_or_default();
            if buffer.len() + chunk.len() > limit {
                return Err(ReadError::TooLarge);
            }
            buffer.extend_from_slice(&chunk);
        }
        Ok(())
    }

    /// All of the data, without any trailers.
    pub async fn read(mut self, limit: usize) -> Result<Bytes, ReadError> {
        let mut buffer = BytesMut::new();
        self.read_into(&mut buffer, limit).await?;
        Ok(buffer.freeze())
    }
}

impl Default for Body {
    fn default() -> Self {
        Self::empty()
    }
}

impl std::fmt::Debug for Body {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Body").finish_non_exhaustive()
    }
}

impl From<Incoming> for Body {
    fn from(incoming: Incoming) -> Self {
        // An answer to HEAD announces a length though nothing follows.
        if incoming.is_end_stream() { Self::empty() } else { Self(Kind::Incoming(incoming)) }
    }
}

pub(crate) type PolledFrame = Poll<Option<Result<Frame<Bytes>, NoAnswer>>>;

impl HttpBody for Body {
    type Data = Bytes;
    type Error = NoAnswer;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> PolledFrame {
        match &mut self.0 {
            Kind::Whole(bytes) if bytes.is_empty() => Poll::Ready(None),
            Kind::Whole(bytes) => Poll::Ready(Some(Ok(Frame::data(std::mem::take(bytes))))),
            Kind::Incoming(body) => Pin::new(body).poll_frame(cx).map_err(|error| NoAnswer::of(&error, false)),
            Kind::Stream(body) => Pin::new(body).poll_frame(cx),
        }
    }

    fn is_end_stream(&self) -> bool {
        match &self.0 {
            Kind::Whole(bytes) => bytes.is_empty(),
            Kind::Incoming(body) => body.is_end_stream(),
            Kind::Stream(body) => body.is_end_stream(),
        }
    }

    fn size_hint(&self) -> SizeHint {
        match &self.0 {
            Kind::Whole(bytes) => SizeHint::with_exact(bytes.len() as u64),
            Kind::Incoming(body) => body.size_hint(),
            Kind::Stream(body) => body.size_hint(),
        }
    }
}

struct Watched<W> {
    body: Body,
    /// Nothing once it has been told of the end.
    watcher: Option<W>,
}

impl<W: FnMut(BodyEvent) + Unpin> HttpBody for Watched<W> {
    type Data = Bytes;
    type Error = NoAnswer;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> PolledFrame {
        let next = ready!(Pin::new(&mut self.body).poll_frame(cx));
        let Some(mut watcher) = self.watcher.take() else { return Poll::Ready(next) };
        match &next {
            None => watcher(BodyEvent::End),
            Some(Err(failure)) => watcher(BodyEvent::Cut(failure)),
            Some(Ok(frame)) => {
                frame.data_ref().map(BodyEvent::Data).into_iter().for_each(&mut watcher);
                frame.trailers_ref().map(BodyEvent::Trailers).into_iter().for_each(&mut watcher);
                // hyper reads no further once it knows that it has the last frame.
                if frame.is_trailers() || self.body.is_end_stream() {
                    watcher(BodyEvent::End);
                } else {
                    self.watcher = Some(watcher);
                }
            }
        }
        Poll::Ready(next)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
