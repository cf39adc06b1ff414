//! A connection as hyper uses it, and what is known of it for deciding whether to reuse it or send again.

use std::io::{self, ErrorKind, IoSlice};
use std::pin::Pin;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use futures_util::task::AtomicWaker;
use hyper_util::client::legacy::connect::{self, CaptureConnection, Connected};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use crate::batched_writes::BatchedWrites;
use crate::lock::locked;
use crate::route::Stream;
use crate::tls::ServerCertificate;

pub struct ConnectionState {
    pub is_http2: bool,
    pub certificate: Option<ServerCertificate>,
    opened: Instant,
    usage: Mutex<Usage>,
    has_read: AtomicBool,
    has_read_since_writing: AtomicBool,
    is_closed: AtomicBool,
    /// jaunt closed it before any request had used it.
    is_discarded: AtomicBool,
    reader: AtomicWaker,
}

#[derive(Default)]
struct Usage {
    /// The only way to tell hyper-util's pool to give it out no more. The first request to use it brings one.
    handle: Option<CaptureConnection>,
    last_answer: Option<Instant>,
}

impl ConnectionState {
    /// Notes that a request has been given this connection.
    pub fn note_request(&self, handle: &CaptureConnection) {
        let mut usage = locked(&self.usage);
        // The handle refers to this state, and only a closing connection ends that cycle.
        if usage.handle.is_none() && !self.is_closed() {
            usage.handle = Some(handle.clone());
        }
    }

    pub fn note_answer(&self) {
        locked(&self.usage).last_answer = Some(Instant::now());
    }

    /// Whether a request that began at `started` found it in the pool.
    pub fn is_reused(&self, started: Instant) -> bool {
        self.opened < started || locked(&self.usage).last_answer.is_some()
    }

    /// In HTTP/1.1, whether any byte of an answer has come. In HTTP/2 the bytes may be for another request.
    pub fn has_begun_to_answer(&self) -> bool {
        !self.is_http2 && self.has_read_since_writing.load(SeqCst)
    }

    /// An HTTP/2 server sends its settings at once, so one that has sent nothing is no such server, or is stuck.
    pub fn awaits_http2_settings(&self) -> bool {
        self.is_http2 && !self.has_read.load(SeqCst)
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.load(SeqCst)
    }

    pub fn is_discarded(&self) -> bool {
        self.is_discarded.load(SeqCst)
    }

    /// Keeps later requests off it, if it has given no answer for that long. Those that are on it may finish.
    pub fn retire_if_quiet_for(&self, longest: Duration) -> bool {
        let usage = locked(&self.usage);
        if usage.last_answer.unwrap_or(self.opened).elapsed() <= longest {
            return false;
        }
        match &usage.handle {
            Some(handle) => handle.connection_metadata().iter().for_each(Connected::poison),
            None => {
                self.is_discarded.store(true, SeqCst);
                self.reader.wake();
            }
        }
        true
    }
}

pub struct Connection {
    stream: Box<dyn Stream>,
    state: Arc<ConnectionState>,
    /// A proxy reads its requests, and so needs whole URLs.
    is_relayed: bool,
    is_write_broken: bool,
}

impl Connection {
    pub fn new(
        stream: Box<dyn Stream>,
        is_http2: bool,
        certificate: Option<ServerCertificate>,
        is_relayed: bool,
    ) -> Self {
        let state = ConnectionState {
            is_http2,
            certificate,
            opened: Instant::now(),
            usage: Mutex::default(),
            has_read: AtomicBool::new(false),
            has_read_since_writing: AtomicBool::new(false),
            is_closed: AtomicBool::new(false),
            is_discarded: AtomicBool::new(false),
            reader: AtomicWaker::new(),
        };
        let stream = if is_http2 { Box::new(BatchedWrites::new(stream)) } else { stream };
        Self { stream, state: Arc::new(state), is_relayed, is_write_broken: false }
    }

    pub fn state(&self) -> &Arc<ConnectionState> {
        &self.state
    }

    /// A server may refuse an upload, and close, before it has all of it. hyper would give up at the write that fails,
    /// with the answer unread. So the rest is thrown away as if `written`, and reading finds the answer or the close.
    fn write_with<T>(
        &mut self,
        written: T,
        write: impl FnOnce(Pin<&mut Box<dyn Stream>>) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        if self.is_write_broken || self.state.is_discarded() {
            return Poll::Ready(Ok(written));
        }
        match ready!(write(Pin::new(&mut self.stream))) {
            Err(error) if matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset) => {
                self.is_write_broken = true;
                Poll::Ready(Ok(written))
            }
            result => Poll::Ready(result),
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.state.is_closed.store(true, SeqCst);
        locked(&self.state.usage).handle = None;
    }
}

impl connect::Connection for Connection {
    fn connected(&self) -> Connected {
        let connected = Connected::new().proxy(self.is_relayed).extra(self.state.clone());
        if self.state.is_http2 { connected.negotiated_h2() } else { connected }
    }
}

impl AsyncRead for Connection {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        self.state.reader.register(cx.waker());
        if self.state.is_discarded() {
            return Poll::Ready(Ok(()));
        }
        let filled = buffer.filled().len();
        let result = ready!(Pin::new(&mut self.stream).poll_read(cx, buffer));
        if buffer.filled().len() > filled {
            self.state.has_read.store(true, SeqCst);
            self.state.has_read_since_writing.store(true, SeqCst);
        } else {
            self.state.is_closed.store(true, SeqCst);
        }
        match result {
            // Many servers close without TLS's close_notify. hyper still notices an answer that is shorter than declared.
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Poll::Ready(Ok(())),
            result => Poll::Ready(result),
        }
    }
}

impl AsyncWrite for Connection {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.state.has_read_since_writing.store(false, SeqCst);
        self.get_mut().write_with(bytes.len(), |stream| stream.poll_write(cx, bytes))
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.state.has_read_since_writing.store(false, SeqCst);
        let length = slices.iter().map(|slice| slice.len()).sum();
        self.get_mut().write_with(length, |stream| stream.poll_write_vectored(cx, slices))
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.get_mut().write_with((), |stream| stream.poll_flush(cx))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
