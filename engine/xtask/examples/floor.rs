//! The benchmark's floor: fetch and parse on one thread, and assert nothing.
//!
//! Its argument is a file that holds a URL and a number of requests. Each answer's `next` is the
//! address of the following request, relative to its own.

use std::{env, fs};

use anyhow::{Context, Result};
use http_body_util::BodyExt;
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use serde_json::Value;
use url::Url;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let orders = fs::read_to_string(env::args_os().nth(1).context("usage: floor FILE")?)?;
    let (url, requests) = orders.trim().split_once(' ').context("expected a URL and a number of requests")?;
    let mut url = Url::parse(url)?;
    let client = Client::builder(TokioExecutor::new()).build_http::<String>();
    for _ in 0..requests.parse::<usize>()? {
        let response = client.get(url.as_str().parse()?).await?;
        let body = response.into_body().collect().await?.to_bytes();
        let answer: Value = serde_json::from_slice(&body)?;
        if let Some(next) = answer["next"].as_str() {
            url = url.join(next)?;
        }
    }
    Ok(())
}
