//! `speaks: cardano-node`: a stand-in node, whose answers come from its mock's routes.

use jaunt_eval::{About, Value};
use jaunt_mock::{Protocol, Routes};
use jaunt_net::{BoxFuture, Stream};
use serde::Deserialize;

use super::messages::{self, MAINNET_MAGIC, Tip};
use super::mux::{CHAIN_SYNC, HANDSHAKE, Mux};

pub struct CardanoNode;

impl Protocol for CardanoNode {
    fn about(&self) -> About {
        About::new(
            "cardano-node",
            &[],
            "Cardano's node-to-client protocol. `GET /handshake` accepts with a 2xx, and may give `{network_magic}`. \
             `GET /tip` gives `{slot, block?, hash?}`, where a null slot is genesis.",
        )
    }

    fn serve(&self, stream: Box<dyn Stream>, routes: Routes) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            let mut mux = Mux::responder(stream);
            converse(&mut mux, &routes).await;
            mux.close().await;
        })
    }
}

/// Returns when the connection should close, which is all that a node does about a fault.
async fn converse(mux: &mut Mux, routes: &Routes) -> Option<()> {
    let proposal = messages::read_proposal(&mux.receive(HANDSHAKE).await.ok()?).ok()?;
    let (status, terms) = routes.get("/handshake").await?;
    let ours = terms.get("network_magic").map_or(Ok(MAINNET_MAGIC), Value::read).ok()?;
    let refusal = match proposal {
        None => messages::refuse_versions(),
        Some((version, _)) if !is_success(status) => messages::refuse(version, &format!("status {status}")),
        Some((version, magic)) if magic != ours => {
            messages::refuse(version, &format!("its network magic is {ours}, not {magic}"))
        }
        Some((version, magic)) => {
            mux.send(HANDSHAKE, &messages::accept(version, magic)).await.ok()?;
            return tell_tips(mux, routes).await;
        }
    };
    mux.send(HANDSHAKE, &refusal).await.ok()
}

#[derive(Deserialize)]
struct TipAnswer {
    /// Required, so that an answer without it is not taken for genesis.
    #[serde(deserialize_with = "Option::deserialize")]
    slot: Option<u64>,
    block: Option<u64>,
    hash: Option<String>,
}

async fn tell_tips(mux: &mut Mux, routes: &Routes) -> Option<()> {
    while messages::is_find_intersection(&mux.receive(CHAIN_SYNC).await.ok()?) {
        let stated: TipAnswer = routes.get("/tip").await.filter(|(status, _)| is_success(*status))?.1.read().ok()?;
        let hash = stated.hash.map_or(Ok(vec![0; 32]), hex::decode).ok()?;
        let tip = stated.slot.map(|slot| Tip { slot, hash, block: stated.block.unwrap_or(0) });
        mux.send(CHAIN_SYNC, &messages::no_intersection(tip)).await.ok()?;
    }
    Some(())
}

fn is_success(status: u16) -> bool {
    (200..300).contains(&status)
}
