//! The one way out to the network: the guard, the connector, cookie jars, and the loopback proxy through
//! which production's URLs reach stand-ins.
//!
//! This crate knows nothing of scenarios.

mod authority;
mod client;
mod connector;
pub mod content;
mod cookies;
mod crypto;
mod failure;
mod guard;
mod guard_proxy;
pub mod open_files;
mod operator;
mod pattern;
mod proxy;
mod route;
mod server;
mod tls;
mod verdict;

pub use authority::Authority;
pub use client::{ClientOptions, Outgoing, Received, Version};
pub use connector::Net;
pub use cookies::{Jar, MemoryJar};
pub use failure::{NoAnswer, NoAnswerKind};
pub use guard::{Guard, Refusal, Restriction, shown};
pub use guard_proxy::{GuardProxy, StandIns};
pub use operator::operator_client;
pub use pattern::{HostPattern, UrlPattern};
pub use proxy::is_loopback;
pub use route::Stream;
pub use server::{Body, Dropped, Handler, full, serve};
pub use tls::{Password, Pem, TlsOptions};
pub use verdict::Verdict;

/// A future that a trait object returns.
pub type BoxFuture<'a, T> = std::pin::Pin<Box<dyn Future<Output = T> + Send + 'a>>;
