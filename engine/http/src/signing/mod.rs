//! Sends a request with the `Authorization` header that its [`Signer`] works out.

mod aws;
mod body_hash;
mod digest;
mod oauth2;
mod token;
mod token_request;

use http::header::AUTHORIZATION;
use jaunt_net::SetCookie;
use url::Url;

use crate::exchange::{Sender, Unsent};
use crate::request::Request;
use crate::result::Hop;
use crate::signer::{Aws, Digest, OAuth2, Signer};

/// A server that calls every nonce stale gets no more tries than this.
const MOST_DIGEST_TRIES: usize = 4;

/// The arguments and the result are those of [`Sender::exchange`].
pub async fn exchange(
    sender: &Sender<'_>,
    signer: &Signer,
    request: Request,
    follows: bool,
    cookies: &mut Vec<SetCookie>,
) -> Result<(Hop, Option<Url>), Unsent> {
    match signer {
        Signer::OAuth2(client) => with_token(sender, client, request, follows, cookies).await,
        Signer::Aws(keys) => with_signature(sender, keys, request, follows, cookies).await,
        Signer::Digest(account) => with_digest(sender, account, request, follows, cookies).await,
    }
}

async fn with_token(
    sender: &Sender<'_>,
    client: &OAuth2,
    mut request: Request,
    follows: bool,
    cookies: &mut Vec<SetCookie>,
) -> Result<(Hop, Option<Url>), Unsent> {
    let mut token_requests = Vec::new();
    let lease = oauth2::lease(sender, client, &request.url, &mut token_requests).await?;
    request.headers.insert(AUTHORIZATION, lease.authorization());
    let (hop, redirect) = sender.exchange(request, follows, cookies).await?;
    if let Ok(answer) = &hop.answer {
        lease.note_answer(answer);
    }
    Ok((Hop { preliminaries: token_requests, ..hop }, redirect))
}

async fn with_signature(
    sender: &Sender<'_>,
    keys: &Aws,
    mut request: Request,
    follows: bool,
    cookies: &mut Vec<SetCookie>,
) -> Result<(Hop, Option<Url>), Unsent> {
    check_only_to(sender, &request, &keys.secret)?;
    let signature = aws::sign(&mut request, keys).await.map_err(|why| Unsent::refused(format!("`aws`: {why}")))?;
    sender.context.secrets().declare("an AWS signature", &signature);
    Ok(sender.exchange(request, follows, cookies).await?)
}

async fn with_digest(
    sender: &Sender<'_>,
    account: &Digest,
    mut request: Request,
    follows: bool,
    cookies: &mut Vec<SetCookie>,
) -> Result<(Hop, Option<Url>), Unsent> {
    let refused = |why: String| Unsent::refused(format!("`digest`: {why}"));
    check_only_to(sender, &request, account.password.as_deref().unwrap_or_default())?;
    let mut challenged = Vec::new();
    loop {
        let (hop, redirect) = sender.exchange(request.clone(), follows, cookies).await?;
        let challenge = match &hop.answer {
            Ok(answer) if challenged.len() + 1 < MOST_DIGEST_TRIES => digest::challenge(answer).map_err(refused)?,
            _ => None,
        };
        // A second challenge means a wrong password, unless it says that only the nonce was too old.
        let Some(challenge) = challenge.filter(|challenge| challenged.is_empty() || challenge.is_stale) else {
            return Ok((Hop { preliminaries: challenged, ..hop }, redirect));
        };
        challenged.push(hop);
        let client_nonce = uuid::Uuid::new_v4().simple().to_string();
        let proof = challenge.answer(&request, account, &client_nonce).await.map_err(refused)?;
        sender.context.secrets().declare("a Digest response", &proof.response);
        request.headers.insert(AUTHORIZATION, proof.header);
    }
}

/// A signature lets its receiver act as the secret's owner, so it may go only where the secret may.
fn check_only_to(sender: &Sender, request: &Request, secret: &str) -> Result<(), Unsent> {
    let parts = [secret.as_bytes()].into_iter();
    sender.net.guard().check_secrets(request.method.as_str(), &request.url, parts).map_err(Unsent::refused)
}
