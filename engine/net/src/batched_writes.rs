//! Sends the frames that HTTP/2 makes in quick succession as one write.
//!
//! hyper hands over a request's headers and its body from two tasks, and h2 flushes after each. That would be two
//! packets and two system calls for every small request. So a flush first lets the other tasks have one turn.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, BufWriter, ReadBuf};

use crate::route::Stream;

pub struct BatchedWrites {
    stream: BufWriter<Box<dyn Stream>>,
    has_yielded: bool,
}

impl BatchedWrites {
    pub fn new(stream: Box<dyn Stream>) -> Self {
        Self { stream: BufWriter::new(stream), has_yielded: false }
    }
}

impl AsyncRead for BatchedWrites {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, buffer)
    }
}

impl AsyncWrite for BatchedWrites {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if !self.has_yielded && !self.stream.buffer().is_empty() {
            self.has_yielded = true;
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        let flushed = ready!(Pin::new(&mut self.stream).poll_flush(cx));
        self.has_yielded = false;
        Poll::Ready(flushed)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::BatchedWrites;

    #[tokio::test]
    async fn what_is_written_during_a_flush_leaves_with_it() {
        let (ours, mut theirs) = tokio::io::duplex(64);
        let mut ours = BatchedWrites::new(Box::new(ours));
        let mut read = [0; 64];
        for _ in 0..2 {
            ours.write_all(b"head ").await.unwrap();
            assert!(ours.flush().now_or_never().is_none());
            assert!(theirs.read(&mut read).now_or_never().is_none());
            ours.write_all(b"body").await.unwrap();
            ours.flush().now_or_never().unwrap().unwrap();
            let length = theirs.read(&mut read).await.unwrap();
            assert_eq!(&read[..length], b"head body");
        }
    }
}
