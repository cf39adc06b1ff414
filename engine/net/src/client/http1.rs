//! An HTTP/1.1 connection, driven by the task that uses it. On a task of its own, handing each request and
//! answer across would cost more than sending them.

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use bytes::Bytes;
use futures_util::FutureExt;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::body::{Frame, Incoming};
use hyper::client::conn::http1::{SendRequest, handshake};
use hyper_util::rt::TokioIo;
use tokio::task::unconstrained;

use crate::route::unconnected;
use crate::{BoxFuture, NoAnswer, Stream};

pub struct Connection {
    sender: SendRequest<Full<Bytes>>,
    /// Does the reading and writing. Nothing once the connection has closed.
    driver: Option<BoxFuture<'static, hyper::Result<()>>>,
}

/// Only the driver brings an answer or a piece of its body, so a look after it has run needs no waker. The task's
/// budget must not hide what is there, as nothing would wake it for that.
fn look<T>(future: impl Future<Output = T>) -> Poll<T> {
    unconstrained(future).now_or_never().map_or(Poll::Pending, Poll::Ready)
}

impl Connection {
    pub async fn over(stream: Box<dyn Stream>) -> Result<Self, NoAnswer> {
        let (sender, connection) = handshake(TokioIo::new(stream)).await.map_err(unconnected)?;
        Ok(Self { sender, driver: Some(Box::pin(connection.with_upgrades())) })
    }

    /// hyper hands the driver's error to the answer or the body that was waiting.
    fn drive(&mut self, cx: &mut Context<'_>) {
        self.driver.take_if(|driver| driver.as_mut().poll(cx).is_ready());
    }

    /// Whether it can take a request, after noticing a close that has arrived.
    pub fn is_ready(&mut self) -> bool {
        let _ = look(async { self.drive(&mut Context::from_waker(Waker::noop())) });
        self.driver.is_some() && self.sender.is_ready()
    }

    pub async fn send(&mut self, request: Request<Bytes>) -> Result<Response<Incoming>, NoAnswer> {
        let mut answer = pin!(self.sender.try_send_request(request.map(Full::new)));
        let answer = poll_fn(|cx| {
            self.drive(cx);
            look(&mut answer)
        });
        answer.await.map_err(|failure| NoAnswer {
            maybe_sent: failure.message().is_none(),
            ..NoAnswer::of(failure.error(), false)
        })
    }

    pub fn poll_frame(
        &mut self,
        body: &mut Incoming,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, NoAnswer>>> {
        let mut frame = look(body.frame());
        if frame.is_pending() {
            self.drive(cx);
            frame = look(body.frame());
        }
        frame.map_err(|error| NoAnswer::of(&error, false))
    }
}
