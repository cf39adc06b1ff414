//! AWS signature version 4.

use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_sigv4::http_request::{
    PayloadChecksumKind, PercentEncodingMode, SignableBody, SignableRequest, SigningSettings, UriPathNormalizationMode,
};
use aws_sigv4::sign::v4::SigningParams;
use http::HeaderMap;
use http::header::CONTENT_LENGTH;
use jaunt_message::header_value;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use sha2::Sha256;
use url::{Position, Url};

use super::body_hash::body_hash;
use crate::request::Request;
use crate::signer::Aws;

/// AWS leaves only these four unescaped, besides letters and digits.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// These sign a path as the key of an object. The others first tidy its slashes, and escape it a second time.
const OBJECT_STORES: [&str; 4] = ["s3", "s3express", "s3-object-lambda", "s3-outposts"];

/// Like the object stores, these refuse a request that does not state its body's hash.
const SERVICES_WANTING_HASH: [&str; 2] = ["aoss", "glacier"];

/// A proxy or HTTP/2 may change or drop these on the way.
const UNSIGNED_HEADERS: [&str; 12] = [
    "accept",
    "accept-encoding",
    "connection",
    "cookie",
    "expect",
    "keep-alive",
    "proxy-authorization",
    "te",
    "transfer-encoding",
    "upgrade",
    "user-agent",
    "x-amzn-trace-id",
];

/// Adds the headers of a signed request, and gives the signature.
pub async fn sign(request: &mut Request, keys: &Aws) -> Result<String, String> {
    check(keys)?;
    let is_object_store = OBJECT_STORES.contains(&keys.service.as_str());
    escape_query(&mut request.url);
    let mut path = request.url.path().to_owned();
    if is_object_store {
        path = path.split('/').map(escaped).collect::<Vec<_>>().join("/");
        request.url.set_path(&path);
        // To the store, an escaped slash is a slash of the key.
        path = path.replace("%2F", "/");
    }
    let url = [&request.url[..Position::BeforePath], &path, &request.url[Position::AfterPath..Position::AfterQuery]];
    let hash = match header_text(&request.headers, "x-amz-content-sha256")? {
        Some(written) => written.to_owned(),
        None => body_hash(request.body.as_ref(), Box::<Sha256>::default()).await?,
    };
    let token = keys.token.clone().filter(|token| !token.is_empty());
    let identity = Credentials::new(&keys.key, &keys.secret, token, None, "jaunt").into();
    let parameters = SigningParams::builder()
        .identity(&identity)
        .region(&keys.region)
        .name(&keys.service)
        .time(signing_time(&request.headers)?)
        .settings(settings(&keys.service))
        .build()
        .map_err(|error| error.to_string())?;
    let headers = signed_headers(&request.headers)?.into_iter();
    let signed = SignableRequest::new(request.method.as_str(), url.concat(), headers, SignableBody::Precomputed(hash))
        .and_then(|signable| aws_sigv4::http_request::sign(signable, &parameters.into()))
        .map_err(|error| format!("the request cannot be signed: {error}"))?;
    let (instructions, signature) = signed.into_parts();
    for header in instructions.into_parts().0 {
        request.headers.insert(header.name(), header_value(header.name(), header.value())?);
    }
    Ok(signature)
}

/// The server could only answer that the signature does not match, which would not say why.
fn check(keys: &Aws) -> Result<(), String> {
    let scope = [("key", &keys.key), ("region", &keys.region), ("service", &keys.service)];
    for (name, value) in scope.into_iter().chain([("secret", &keys.secret)]) {
        if value.is_empty() {
            return Err(format!("`{name}` is empty"));
        }
    }
    for (name, value) in scope {
        if let Some(unfit) = value.chars().find(|c| !c.is_ascii_graphic() || *c == ',') {
            return Err(format!("`{name}` cannot hold {unfit:?}"));
        }
    }
    for (name, value) in [("secret", keys.secret.as_str()), ("token", keys.token.as_deref().unwrap_or_default())] {
        if value.contains(char::is_control) {
            return Err(format!("`{name}` holds a line break or a control character"));
        }
    }
    Ok(())
}

fn settings(service: &str) -> SigningSettings {
    let mut settings = SigningSettings::default();
    if OBJECT_STORES.contains(&service) {
        settings.percent_encoding_mode = PercentEncodingMode::Single;
        settings.uri_path_normalization_mode = UriPathNormalizationMode::Disabled;
    }
    if OBJECT_STORES.contains(&service) || SERVICES_WANTING_HASH.contains(&service) {
        settings.payload_checksum_kind = PayloadChecksumKind::XAmzSha256;
    }
    settings
}

/// The same bytes, escaped exactly as AWS does it.
fn escaped(part: &str) -> String {
    percent_encode(&percent_decode_str(part).collect::<Vec<_>>(), ESCAPED).to_string()
}

/// Servers disagree on a `+` or a `;` in a query, so it is sent in the spelling that is signed.
fn escape_query(url: &mut Url) {
    let Some(query) = url.query() else { return };
    let query = query.replace('+', "%20");
    let pairs = query.split('&').filter(|pair| !pair.is_empty());
    let pairs: Vec<_> = pairs.map(|pair| pair.splitn(2, '=').map(escaped).collect::<Vec<_>>().join("=")).collect();
    url.set_query(Some(&pairs.join("&")));
}

fn signed_headers(headers: &HeaderMap) -> Result<Vec<(&str, &str)>, String> {
    let mut signed = Vec::new();
    for (name, value) in headers {
        // Proxies also add or drop the length of an empty body.
        if !UNSIGNED_HEADERS.contains(&name.as_str()) && (name != CONTENT_LENGTH || value != "0") {
            let text = str::from_utf8(value.as_bytes()).map_err(|_| format!("the header `{name}` is not UTF-8"))?;
            signed.push((name.as_str(), text));
        }
    }
    Ok(signed)
}

fn header_text<'h>(headers: &'h HeaderMap, name: &str) -> Result<Option<&'h str>, String> {
    headers.get(name).map(|value| value.to_str().map_err(|_| format!("the header `{name}` is not ASCII"))).transpose()
}

/// Now, unless the step writes `X-Amz-Date`, as one does that tests how a server treats an old signature.
fn signing_time(headers: &HeaderMap) -> Result<SystemTime, String> {
    let Some(written) = header_text(headers, "x-amz-date")? else { return Ok(SystemTime::now()) };
    let time = DateTime::strptime("%Y%m%dT%H%M%SZ", written).and_then(|time| TimeZone::UTC.to_timestamp(time));
    let seconds = time.ok().and_then(|time| u64::try_from(time.as_second()).ok());
    let seconds =
        seconds.ok_or_else(|| format!("the header `x-amz-date` is `{written}`, not like 20250830T123600Z"))?;
    Ok(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))
}
