//! Descriptors from the server itself, by reflection v1 or v1alpha.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use jaunt_action::{ActionError, Context, locked};
use jaunt_net::NoAnswer;
use prost::Message;
use prost_reflect::DescriptorPool;
use prost_reflect::prost_types::FileDescriptorProto;
use tonic::{Code, Status};
// The two versions' messages are the same on the wire.
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use tonic_reflection::pb::v1::{ServerReflectionRequest, ServerReflectionResponse};

use crate::call::{Bound, Channel};
use crate::wire::Dialect;
use crate::{descriptors, status};

const METHODS: [&str; 2] = [
    "grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
    "grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
];

/// No real schema has so many files; a server that keeps naming more is not followed further.
const MOST_FILES: usize = 5_000;

/// What a scenario has learnt of each server.
#[derive(Default)]
struct Learnt(Mutex<HashMap<url::Url, Server>>);

#[derive(Clone, Default)]
struct Server {
    pool: DescriptorPool,
    /// The way of asking that it answered.
    way: Option<(Dialect, &'static str)>,
}

pub enum Unreflected {
    Refused(ActionError),
    Lost(NoAnswer),
    /// The server would not say, which may pass.
    Denied(String),
}

/// The server's descriptors so far, with those of `symbols`. One that the server does not know is left out.
pub async fn pool_with(
    symbols: &[&str],
    channel: &Channel,
    context: &Context<'_>,
) -> Result<DescriptorPool, Unreflected> {
    let learnt = context.session.resources.get_or_insert(Arc::<Learnt>::default);
    let mut server = locked(&learnt.0).get(&channel.url).cloned().unwrap_or_default();
    for symbol in symbols {
        if server.pool.get_service_by_name(symbol).is_none() && server.pool.get_message_by_name(symbol).is_none() {
            server.learn(symbol, channel, context).await?;
            locked(&learnt.0).insert(channel.url.clone(), server.clone());
        }
    }
    Ok(server.pool)
}

impl Server {
    async fn learn(&mut self, symbol: &str, channel: &Channel, context: &Context<'_>) -> Result<(), Unreflected> {
        let mut files = self.ask(MessageRequest::FileContainingSymbol(symbol.into()), channel, context).await?;
        let mut asked = Vec::new();
        loop {
            let is_known = |name: &String| {
                files.iter().any(|file| file.name() == name) || self.pool.get_file_by_name(name).is_some()
            };
            let lacking =
                files.iter().flat_map(|file| &file.dependency).find(|name| !is_known(name) && !asked.contains(*name));
            let Some(name) = lacking.cloned().filter(|_| files.len() < MOST_FILES) else { break };
            match DescriptorPool::global().get_file_by_name(&name) {
                Some(well_known) => files.push(well_known.file_descriptor_proto().clone()),
                None => files.extend(self.ask(MessageRequest::FileByFilename(name.clone()), channel, context).await?),
            }
            asked.push(name);
        }
        files.sort_by(|a, b| a.name.cmp(&b.name));
        files.dedup_by(|a, b| a.name == b.name);
        self.pool
            .add_file_descriptor_protos(files)
            .map_err(|error| Unreflected::Denied(format!("its descriptors are not valid: {error}")))?;
        descriptors::add_well_known(&mut self.pool);
        Ok(())
    }

    async fn ask(
        &mut self,
        question: MessageRequest,
        channel: &Channel,
        context: &Context<'_>,
    ) -> Result<Vec<FileDescriptorProto>, Unreflected> {
        let request =
            [ServerReflectionRequest { host: String::new(), message_request: Some(question) }.encode_to_vec()];
        // Many servers that speak gRPC-web reflect over native gRPC only.
        let dialects =
            [channel.dialect].into_iter().chain((channel.dialect == Dialect::Web).then_some(Dialect::Native));
        let ways: Vec<_> = self.way.map_or_else(
            || dialects.flat_map(|dialect| METHODS.map(|method| (dialect, method))).collect(),
            |way| vec![way],
        );
        for (dialect, method) in ways {
            let asking = Channel { dialect, ..channel.clone() };
            let first_only = Bound { messages: Some(1), time: None };
            let answer = asking
                .call(&channel.url_of(method), &request, first_only, context)
                .await
                .map_err(|refused| Unreflected::Refused(ActionError { after_sending: false, ..refused }))?;
            let reply = answer
                .messages
                .first()
                .and_then(|reply| ServerReflectionResponse::decode(&reply[..]).ok()?.message_response);
            let status = match (answer.ending, reply) {
                (Err(_), _) if dialect != channel.dialect => break,
                (Err(failure), _) => return Err(Unreflected::Lost(failure)),
                (_, Some(MessageResponse::FileDescriptorResponse(found))) => {
                    self.way = Some((dialect, method));
                    return Ok(found
                        .file_descriptor_proto
                        .iter()
                        .filter_map(|file| FileDescriptorProto::decode(&file[..]).ok())
                        .collect());
                }
                (_, Some(MessageResponse::ErrorResponse(error))) => {
                    Status::new(Code::from_i32(error.error_code), error.error_message)
                }
                (Ok(status), _) => status,
            };
            match status.code() {
                Code::NotFound => return Ok(Vec::new()),
                Code::Unimplemented => {}
                _ if dialect == Dialect::Web && status.message().contains("not gRPC") => {}
                code => {
                    return Err(Unreflected::Denied(format!(
                        "it answered {}: {}",
                        status::name(code),
                        status.message()
                    )));
                }
            }
        }
        Err(Unreflected::Denied("the server offers neither v1 nor v1alpha; give the step `proto`".into()))
    }
}
