//! `cardano_tip`: asks a node where its chain ends.

use std::time::Duration;

use jaunt_action::{Action, ActionError, Context, Description, Effects, Observation, Outcome, Target, Writes};
use jaunt_eval::{Binding, Record, Text, Value, map};
use jaunt_message::{Tls, parse_url};
use jaunt_net::{NoAnswer, NoAnswerKind, Stream, shown};
use schemars::JsonSchema;
use serde::Deserialize;

use super::messages::{self, MAINNET_MAGIC, Tip};
use super::mux::{CHAIN_SYNC, HANDSHAKE, Mux, MuxError};
use super::slot::sync_progress;

pub struct CardanoTip;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    /// The node's host and port: `https://node.example.com:9443` for TLS, `http://…` for none.
    url: String,
    /// Whom to trust, and a client certificate.
    tls: Option<Tls>,
    /// The network's number. Default 764824073, mainnet.
    network_magic: Option<u32>,
}

impl Action for CardanoTip {
    type Arguments = Arguments;

    fn describe(&self) -> Description {
        Description {
            fields: &[
                ("slot", "The tip's slot."),
                ("block", "The tip's block number."),
                ("hash", "The tip's hash, in hex."),
                ("sync_progress", "On mainnet, the percentage that `cardano-cli query tip` prints."),
                (
                    "error.kind",
                    "Why there is no tip: dns, refused, tls, timeout, reset, handshake, protocol or genesis.",
                ),
                ("error.message", "The same, in words."),
            ],
            timeout: Duration::from_secs(15),
            effects: Effects { reaches: &[Target::Url("url")], writes: Writes::No },
            ..Description::new(
                "cardano_tip",
                "url",
                "Reads a Cardano node's tip over node-to-client. It needs one unless `expect` names `error.kind`.",
            )
        }
    }

    async fn perform(&self, arguments: Arguments, context: &Context<'_>) -> Result<Outcome, ActionError> {
        let net = jaunt_message::network::of(context)?;
        let url = parse_url(&arguments.url)?;
        let tls = arguments.tls.as_ref().map(|tls| tls.options(context.secrets())).unwrap_or_default();
        let magic = arguments.network_magic.unwrap_or(MAINNET_MAGIC);
        let asking = async {
            Ok::<_, ActionError>(match net.connect(&url, &tls).await? {
                Ok(stream) => ask(stream, magic).await,
                Err(failure) => Err(TipError::Lost(failure)),
            })
        };
        let answer = tokio::time::timeout_at(context.deadline, asking).await;
        let answer = answer.unwrap_or_else(|_| Ok(Err(TipError::Lost(NoAnswer::timeout(context.timeout)))))?;
        if let Err(TipError::Lost(failure)) = &answer {
            jaunt_message::network::refuse_local(failure, context)?;
        }
        let node = shown(&url).trim_end_matches('/').to_owned();
        let outcome = match answer {
            Ok(tip) => Outcome::of(TipResult::of(node, &tip, magic)),
            Err(why) => why.into_outcome(node),
        };
        Ok(Outcome { had_no_effect: true, ..outcome })
    }
}

async fn ask(stream: Box<dyn Stream>, magic: u32) -> Result<Tip, TipError> {
    let mut mux = Mux::initiator(stream);
    mux.send(HANDSHAKE, &messages::propose(magic)).await?;
    if let Some(why) = messages::read_refusal(&mux.receive(HANDSHAKE).await?)? {
        return Err(TipError::Handshake(why));
    }
    mux.send(CHAIN_SYNC, &messages::find_intersection()).await?;
    messages::read_tip(&mux.receive(CHAIN_SYNC).await?)?.ok_or(TipError::Genesis)
}

enum TipError {
    Lost(NoAnswer),
    Handshake(String),
    Protocol(String),
    Genesis,
}

impl<E: Into<MuxError>> From<E> for TipError {
    fn from(error: E) -> Self {
        match error.into() {
            MuxError::Connection(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => Self::Lost(NoAnswer {
                kind: NoAnswerKind::Reset,
                cause: "the node closed the connection".into(),
                maybe_sent: true,
            }),
            MuxError::Connection(error) => Self::Lost(NoAnswer::of(&error, false)),
            MuxError::Protocol(how) => Self::Protocol(how),
        }
    }
}

impl TipError {
    fn into_outcome(self, node: String) -> Outcome {
        let (kind, message) = match &self {
            Self::Lost(failure) => (failure.kind.name(), format!("no answer from {node} ({failure})")),
            Self::Handshake(why) => ("handshake", format!("{node} refused the handshake: {why}")),
            Self::Protocol(how) => ("protocol", format!("{node} does not speak node-to-client: {how}")),
            Self::Genesis => ("genesis", format!("the tip of {node} is genesis: it has no block yet")),
        };
        let fields = map! {"error" => map! {"kind" => kind, "message" => &message}};
        let outcome = Outcome::of(TipResult { node, summary: format!("no tip ({kind})"), fields });
        Outcome { lost: matches!(self, Self::Lost(_)), ..outcome }.with_failure("error.kind", message)
    }
}

struct TipResult {
    node: String,
    summary: String,
    fields: Value,
}

impl TipResult {
    fn of(node: String, tip: &Tip, magic: u32) -> Self {
        let mut fields = map! {"slot" => tip.slot, "block" => tip.block, "hash" => hex::encode(&tip.hash)};
        let mut summary = format!("slot {}", tip.slot);
        if magic == MAINNET_MAGIC {
            let progress = sync_progress(tip.slot, jiff::Timestamp::now().as_second());
            fields.merge(&map! {"sync_progress" => progress});
            summary += &format!(", {progress:.2}% synced");
        }
        Self { node, summary, fields }
    }
}

impl Record for TipResult {
    fn field(&self, name: &str) -> jaunt_eval::Result<Option<Binding>> {
        self.fields.field(name)
    }

    fn names(&self) -> Vec<Text> {
        self.fields.names()
    }
}

impl Observation for TipResult {
    fn label(&self) -> Option<String> {
        Some(format!("Tip of {}", self.node))
    }

    fn summary(&self) -> String {
        self.summary.clone()
    }
}
