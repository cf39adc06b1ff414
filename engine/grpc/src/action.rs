//! The `grpc` action.

use std::any::Any;
use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use http::HeaderMap;
use jaunt_action::{Action, ActionError, ActionFailure, Context, Description, Effects, Outcome, Target, Writes};
use jaunt_eval::{Compiler, Data, Error, Map, Value};
use jaunt_message::{Pairs, Tls, Version, header_map, header_value, notice_headers, parse_url};
use jaunt_net::{NoAnswer, shown};
use jaunt_spec::model::OneOrMany;
use jaunt_spec::{FilePath, Node, Period};
use prost_reflect::{DescriptorPool, DynamicMessage, MethodDescriptor};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::Instant;

use crate::call::{Bound, Channel};
use crate::descriptors::{self, Protos};
use crate::json;
use crate::reflection::{self, Unreflected};
use crate::seen::{self, Seen};
use crate::wire::Dialect;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    /// The server: `https://` for TLS, `http://` for plain text.
    #[schemars(extend("x-format" = "url"), example = &"https://rpc.example.com")]
    url: String,
    /// The method, with its package and service.
    #[schemars(example = &"shop.v1.Carts/GetCart")]
    method: String,
    /// The request, in protobuf's JSON form. Default empty.
    message: Option<Data>,
    /// The requests of a client or bidirectional stream. All are sent, and then the stream is closed.
    messages: Option<Vec<Data>>,
    /// Metadata. A list repeats a name; the value of a `-bin` name is base64. Reflection sends it too.
    metadata: Option<Pairs>,
    /// A token for `authorization: Bearer`.
    bearer: Option<String>,
    /// .proto files or binary descriptor sets. Without them, the server is asked by reflection.
    proto: Option<OneOrMany<FilePath>>,
    /// Folders that the .proto files import from, when those are not above them.
    imports: Option<OneOrMany<FilePath>>,
    /// Speak gRPC-web. Default false.
    web: Option<bool>,
    /// The HTTP version of gRPC-web. By default HTTP/2 where TLS offers it, else HTTP/1.1.
    version: Option<Version>,
    /// Whom to trust, and a client certificate. Mocks ignore it.
    tls: Option<Tls>,
    /// Ends a stream, as `OK`, once this many messages have come.
    #[schemars(range(min = 1))]
    take: Option<NonZeroUsize>,
    /// Ends a stream, as `OK`, after this long. It must be shorter than the step's `timeout`.
    listen: Option<Period>,
    /// With false, failures and `-v` leave out the messages. Default true.
    show_body: Option<bool>,
}

#[derive(Default)]
pub struct Grpc(Protos);

impl Action for Grpc {
    type Arguments = Arguments;

    fn describe(&self) -> Description {
        Description {
            family: Some("grpc"),
            fields: seen::FIELDS,
            effects: Effects { reaches: &[Target::Url("url")], writes: Writes::Yes },
            exclusive: &[&["message", "messages"]],
            ..Description::new("grpc", "method", "Calls a gRPC method. It needs `OK` unless `expect` names `status`.")
        }
    }

    fn prepare(&self, arguments: &Node, compiler: &mut Compiler) -> Option<Arc<dyn Any + Send + Sync>> {
        let literal = |key| {
            arguments.get(key).filter(|node| !node.is_computed()).and_then(|node| Some((node.span, node.text()?)))
        };
        let source = compiler.source.clone();
        let mut problems = Vec::new();
        problems.extend(
            literal("url").and_then(|(span, url)| Some(Error::wrong(parse_url(url).err()?).at(&source.place(span)))),
        );
        let mut method = || {
            let (span, method) = literal("method")?;
            let mut report = |error: Error, span| problems.push(error.at(&source.place(span)));
            descriptors::split(method).map_err(|error| report(error, span)).ok()?;
            let files = written_paths(arguments.get("proto")?, source.dir())?;
            let imports =
                arguments.get("imports").map_or(Some(Vec::new()), |imports| written_paths(imports, source.dir()))?;
            let pool = self
                .0
                .load(files, imports)
                .map_err(|why| report(why.into(), arguments.get("proto").map_or(span, |proto| proto.span)))
                .ok()?;
            descriptors::find(&pool, method).map_err(|error| report(error, span)).ok()
        };
        if let Some(method) = method() {
            let streamed = arguments.get("messages");
            problems.extend(
                streamed
                    .filter(|_| !method.is_client_streaming())
                    .map(|list| not_a_stream(&method).at(&source.place(list.span))),
            );
            let messages = arguments.get("message").into_iter().chain(streamed.map(Node::items).unwrap_or_default());
            messages.for_each(|message| json::check(&method.input(), message, compiler));
        }
        problems.into_iter().for_each(|problem| _ = compiler.problems.push(problem.into()));
        None
    }

    async fn perform(&self, arguments: Arguments, context: &Context<'_>) -> Result<Outcome, ActionError> {
        let channel = arguments.channel(context)?;
        let started = Instant::now();
        if arguments.listen.is_some_and(|listen| listen.0 >= context.timeout.0) {
            return Err(format!("`listen` must be shorter than the step's `timeout`, {}", context.timeout).into());
        }
        let messages: Vec<Value> = match (&arguments.message, &arguments.messages) {
            (Some(_), Some(_)) => return Err("`grpc` takes only one of `message` and `messages`".into()),
            (_, Some(all)) => all.iter().map(|Data(message)| message.clone()).collect(),
            (one, _) => vec![one.as_ref().map_or_else(|| Map::default().into(), |Data(message)| message.clone())],
        };
        messages.iter().for_each(|message| message.notice_secrets("", context.secrets()));
        let url = channel.url_of(&arguments.method);
        let mut seen = Seen {
            target: shown(&url),
            sent: if arguments.messages.is_some() { messages.clone().into() } else { messages[0].clone() },
            sent_metadata: channel.metadata.clone(),
            ending: Ok(tonic::Status::ok("")),
            json: None,
            details: Vec::new().into(),
            metadata: HeaderMap::new(),
            ms: 0,
            show_body: arguments.show_body != Some(false),
        };
        // The wire holds a `bytes` field decoded and a number packed, where `only_to` would not know a secret.
        let as_text = if channel.net.guard().is_open() { String::new() } else { seen.sent.to_json() };
        channel.net.admit("POST", &url, &channel.metadata, as_text.as_bytes())?;
        let mut method = match self.pool(&arguments, &messages, &channel, context).await {
            Ok(pool) => descriptors::find(&pool, &arguments.method).map_err(with_hint)?,
            Err(Unreflected::Refused(refused)) => return Err(refused),
            Err(Unreflected::Lost(failure)) => {
                return Ok(Seen { ending: Err(NoAnswer { maybe_sent: false, ..failure }), ..seen }.into_outcome());
            }
            Err(Unreflected::Denied(why)) => {
                let failures = vec![ActionFailure {
                    message: format!("reflection on {} failed: {why}", shown(&channel.url)),
                    unless_expected: Vec::new(),
                    may_pass: false,
                }];
                return Ok(Outcome { failures, lost: true, had_no_effect: true, ..Outcome::of(Value::Null) });
            }
        };
        if arguments.messages.is_some() && !method.is_client_streaming() {
            return Err(not_a_stream(&method).into());
        }
        let encoded =
            messages.iter().map(|message| json::encode(&method.input(), message)).collect::<Result<Vec<_>, _>>()?;
        let bound =
            Bound { messages: arguments.take.map(NonZeroUsize::get), time: arguments.listen.map(|listen| listen.0) };
        let answer = channel
            .call(&url, &encoded, if method.is_server_streaming() { bound } else { Bound::default() }, context)
            .await?;
        seen.json = decode(&method, &answer.messages);
        let details = answer.ending.as_ref().map(tonic::Status::details).unwrap_or_default();
        if (matches!(seen.json, Some(Err(_))) || !details.is_empty()) && arguments.proto.is_none() {
            method = with_held_types(method, &answer.messages, details, &channel, context).await;
            seen.json = decode(&method, &answer.messages);
        }
        if !details.is_empty() {
            seen.details = json::details(details, method.parent_pool());
        }
        notice_headers(&answer.metadata, context.secrets());
        seen.json.iter().flatten().chain([&seen.details]).for_each(|value| value.notice_secrets("", context.secrets()));
        Ok(Seen { ending: answer.ending, metadata: answer.metadata, ms: started.elapsed().as_millis() as u64, ..seen }
            .into_outcome())
    }
}

impl Grpc {
    async fn pool(
        &self,
        arguments: &Arguments,
        messages: &[Value],
        channel: &Channel,
        context: &Context<'_>,
    ) -> Result<DescriptorPool, Unreflected> {
        let refused = |why: String| Unreflected::Refused(why.into());
        let paths = |files: &OneOrMany<FilePath>| {
            files.as_slice().iter().map(|file| context.place.source.dir().join(&file.0)).collect()
        };
        if let Some(files) = &arguments.proto {
            return self
                .0
                .load(paths(files), arguments.imports.as_ref().map(paths).unwrap_or_default())
                .map_err(refused);
        }
        let mut symbols = vec![descriptors::split(&arguments.method).map_err(|error| refused(error.to_string()))?.0];
        for message in messages {
            message.each_text("", &mut |key, url| symbols.extend((key == "@type").then(|| json::type_name(url))));
        }
        reflection::pool_with(&symbols, channel, context).await
    }
}

impl Arguments {
    fn channel(&self, context: &Context) -> Result<Channel, ActionError> {
        let mut metadata = header_map(self.metadata.as_ref())?;
        // An `authorization` in the metadata wins, unless it is only a default and the `bearer` is the step's own.
        let has_rival = match context.own("bearer") {
            Some(_) => context.own_mentions("metadata", "authorization"),
            None => self.metadata.as_ref().is_some_and(|given| given.mentions("authorization")),
        };
        if let Some(token) = self.bearer.as_ref().filter(|_| !has_rival) {
            metadata.insert(http::header::AUTHORIZATION, header_value("authorization", &format!("Bearer {token}"))?);
        }
        notice_headers(&metadata, context.secrets());
        Ok(Channel {
            net: jaunt_message::network::of(context)?,
            url: parse_url(&self.url)?,
            dialect: if self.web == Some(true) { Dialect::Web } else { Dialect::Native },
            version: self.version.map(Into::into).unwrap_or_default(),
            tls: self.tls.as_ref().map(|tls| tls.options(context.secrets())).unwrap_or_default(),
            metadata,
        })
    }
}

/// The paths, if all are written out and are there. The checker has reported those that are not there.
fn written_paths(node: &Node, dir: &Path) -> Option<Vec<PathBuf>> {
    node.one_or_many()
        .iter()
        .map(|path| Some(dir.join(path.text().filter(|_| !path.is_computed())?)).filter(|path| path.exists()))
        .collect()
}

fn not_a_stream(method: &MethodDescriptor) -> Error {
    Error::wrong(format!("`{}` takes one `message`, not a stream of `messages`", method.name()))
}

fn with_hint(error: Error) -> String {
    error.hint().map_or_else(|| error.to_string(), |hint| format!("{error}; {hint}"))
}

fn decode(method: &MethodDescriptor, messages: &[Bytes]) -> Option<Result<Value, Error>> {
    let mut decoded = messages.iter().map(|message| json::decode(&method.output(), message));
    match messages.len() {
        _ if method.is_server_streaming() => Some(decoded.collect()),
        0 | 1 => decoded.next(),
        count => Some(Err(Error::wrong(format!("{count} messages, where `{}` gives one", method.name())))),
    }
}

/// The method again, from descriptors that also have the types in the answer's `Any` fields and status details.
async fn with_held_types(
    mut method: MethodDescriptor,
    messages: &[Bytes],
    details: &[u8],
    channel: &Channel,
    context: &Context<'_>,
) -> MethodDescriptor {
    let path = format!("{}/{}", method.parent_service().full_name(), method.name());
    let mut asked = HashSet::new();
    // A type just learnt may hold another.
    loop {
        let mut names = json::own_detail_types(details);
        for message in messages.iter().filter_map(|message| DynamicMessage::decode(method.output(), &message[..]).ok())
        {
            json::unknown_types(&message, 0, &mut names);
        }
        names.retain(|name| asked.insert(name.clone()));
        if names.is_empty() {
            return method;
        }
        let pool = reflection::pool_with(&names.iter().map(String::as_str).collect::<Vec<_>>(), channel, context).await;
        match pool.ok().and_then(|pool| descriptors::find(&pool, &path).ok()) {
            Some(fuller) => method = fuller,
            None => return method,
        }
    }
}
