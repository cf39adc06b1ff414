//! An HTTP/2 connection. It is on h2 itself, so that a request's head and body leave in one write.

use std::task::{Context, Poll, Waker, ready};

use bytes::Bytes;
use h2::RecvStream;
use h2::client::{Builder, SendRequest};
use http::{Request, Response, header};
use hyper::body::{Frame, SizeHint};

use crate::{NoAnswer, Stream};

/// These speak of an HTTP/1.1 connection, and RFC 9113 forbids them.
const OF_THE_CONNECTION: [&str; 5] = ["connection", "keep-alive", "proxy-connection", "transfer-encoding", "upgrade"];

pub struct Connection(SendRequest<Bytes>);

/// h2 does not give an I/O error as its source.
fn failure(error: &h2::Error, connecting: bool) -> NoAnswer {
    error.get_io().map_or_else(|| NoAnswer::of(error, connecting), |io| NoAnswer::of(io, connecting))
}

impl Connection {
    pub async fn over(stream: Box<dyn Stream>) -> Result<Self, NoAnswer> {
        let mut builder = Builder::new();
        builder.enable_push(false).max_header_list_size(256 << 10);
        builder.initial_window_size(4 << 20).initial_connection_window_size(4 << 20);
        let (sender, driver) = builder.handshake(stream).await.map_err(|error| failure(&error, true))?;
        tokio::spawn(driver);
        Ok(Self(sender))
    }

    /// False once it has closed, or the server has said that it is going away.
    pub fn is_ready(&mut self) -> bool {
        matches!(self.0.poll_ready(&mut Context::from_waker(Waker::noop())), Poll::Ready(Ok(())))
    }

    pub async fn send(&mut self, request: Request<Bytes>) -> Result<Response<Body>, NoAnswer> {
        let (mut head, body) = request.into_parts();
        OF_THE_CONNECTION.into_iter().for_each(|name| _ = head.headers.remove(name));
        if head.headers.get(header::TE).is_some_and(|codings| codings != "trailers") {
            head.headers.remove(header::TE);
        }
        if !body.is_empty() {
            head.headers.entry(header::CONTENT_LENGTH).or_insert_with(|| body.len().into());
        }
        let started = self.0.send_request(Request::from_parts(head, ()), body.is_empty());
        let (answer, mut stream) = started.map_err(|error| NoAnswer { maybe_sent: false, ..failure(&error, false) })?;
        if !body.is_empty() {
            // It fails only on a stream that has ended, and then the answer says why.
            stream.send_data(body, true).ok();
        }
        let answer = answer.await.map_err(|error| failure(&error, false))?;
        let announced =
            answer.headers().get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
        Ok(answer.map(|stream| Body { left: announced.filter(|_| !stream.is_end_stream()).unwrap_or(0), stream }))
    }
}

pub struct Body {
    stream: RecvStream,
    /// Of the bytes that were announced.
    left: u64,
}

impl Body {
    pub fn poll_frame(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, NoAnswer>>> {
        let frame = match ready!(self.stream.poll_data(cx)) {
            Some(data) => Some(data.map(|data| {
                self.stream.flow_control().release_capacity(data.len()).ok();
                self.left = self.left.saturating_sub(data.len() as u64);
                Frame::data(data)
            })),
            None => ready!(self.stream.poll_trailers(cx)).map(|trailers| trailers.map(Frame::trailers)).transpose(),
        };
        Poll::Ready(frame).map_err(|error| failure(&error, false))
    }

    pub fn is_end_stream(&self) -> bool {
        self.stream.is_end_stream()
    }

    pub fn size_hint(&self) -> SizeHint {
        let mut hint = SizeHint::new();
        hint.set_lower(self.left);
        hint
    }
}
