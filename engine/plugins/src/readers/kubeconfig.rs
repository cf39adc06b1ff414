//! `kubeconfig`: how to reach a Kubernetes API, in the terms of an HTTP step.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jaunt_eval::{About, Call, Error, Filter, Map, Reader, Result, Value, map};

use super::documents::YAML;

pub const KUBECONFIG: Filter = Filter(
    About::new(
        "kubeconfig",
        &["context?"],
        "A kubeconfig's current context, or the one named, as `context`, `namespace`, and the `url`, `token` and `tls` \
         of an HTTP step. The credentials of all its users become secrets.",
    ),
    read,
);

const CREDENTIALS: [&str; 5] = ["token", "password", "client-key-data", "id-token", "refresh-token"];

/// A kubeconfig is data, so it may neither run a program nor have a local file sent.
const UNSUPPORTED: [(&[&str], &str); 3] = [
    (
        &["certificate-authority", "client-certificate", "client-key", "tokenFile"],
        "put the file's content in the kubeconfig, as `kubectl config view --flatten` does",
    ),
    (&["exec", "auth-provider", "username", "as"], "use a token or a client certificate"),
    (&["proxy-url", "tls-server-name"], "name the server by an address that its certificate covers"),
];

fn read(input: &Value, call: &Call) -> Result<Value> {
    let config = YAML.read(&super::text(input, "kubeconfig")?.into(), call)?;
    let declare = |key: &str, text: &str| call.secrets.declare(&format!("a kubeconfig's {key}"), text);
    config.each_text("", &mut |key, text| {
        if CREDENTIALS.contains(&key) {
            declare(key, text);
        }
        if let Some(pem) = decode(text).filter(|_| key == "client-key-data") {
            declare(key, &pem);
        }
    });

    let asked = call.read::<Option<String>>("context")?;
    let name = asked.as_deref().or_else(|| text(&config, "current-context"));
    let name = name.ok_or_else(|| Error::wrong("the kubeconfig has no `current-context`, and no context was named"))?;
    let context = entry(&config, "context", name)?;
    let cluster = entry(&config, "cluster", text(context, "cluster").unwrap_or_default())?;
    let user = text(context, "user").map(|user| entry(&config, "user", user)).transpose()?.unwrap_or(&Value::Null);
    for (keys, fix) in UNSUPPORTED {
        let is_used = |key: &&&str| [cluster, user].iter().any(|part| part.get(key).is_some_and(Value::is_truthy));
        if let Some(key) = keys.iter().find(is_used) {
            return Err(Error::wrong(format!("the kubeconfig's `{key}` is not supported: {fix}")));
        }
    }

    let mut tls = Map::default();
    for (option, part, key) in [
        ("ca_pem", cluster, "certificate-authority-data"),
        ("cert_pem", user, "client-certificate-data"),
        ("key_pem", user, "client-key-data"),
    ] {
        if let Some(encoded) = text(part, key) {
            let wrong = || Error::wrong(format!("the kubeconfig's `{key}` is not PEM in base64"));
            tls.set(option, decode(encoded).ok_or_else(wrong)?);
        }
    }
    if cluster.get("insecure-skip-tls-verify").and_then(Value::as_bool) == Some(true) {
        tls.set("insecure", true);
    }
    let server = text(cluster, "server").ok_or_else(|| Error::wrong("the kubeconfig's cluster has no `server`"))?;
    Ok(map! {
        "context" => name,
        "namespace" => text(context, "namespace").unwrap_or("default"),
        "url" => server.trim_end_matches('/'),
        "token" => text(user, "token"),
        "tls" => tls,
    })
}

/// kubectl writes an unset field as empty text.
fn text<'v>(part: &'v Value, key: &str) -> Option<&'v str> {
    part.get(key).and_then(Value::as_str).filter(|text| !text.is_empty())
}

fn decode(encoded: &str) -> Option<String> {
    String::from_utf8(STANDARD.decode(encoded.split_whitespace().collect::<String>()).ok()?).ok()
}

fn entry<'v>(config: &'v Value, kind: &str, name: &str) -> Result<&'v Value> {
    let all = config.get(&format!("{kind}s")).and_then(Value::as_list).unwrap_or_default();
    match all.iter().filter(|entry| text(entry, "name") == Some(name)).collect::<Vec<_>>()[..] {
        [only] => Ok(only.get(kind).unwrap_or(&Value::Null)),
        [] => Err(Error::wrong(format!("the kubeconfig has no {kind} called `{name}`"))),
        _ => Err(Error::wrong(format!("the kubeconfig has more than one {kind} called `{name}`"))),
    }
}
