//! The routes under `/__mock/`.

use serde_json::{Value, json};

use crate::support::Served;
use crate::{COUNTER, project, serve};

const JSON: &str = "content-type: application/json";

fn with_own_route() -> Served {
    serve(&project(&format!("{COUNTER}- {{route: ANY /__mock/state, respond: {{json: '${{{{ state }}}}'}}}}")))
}

#[test]
fn reset_restores_the_state_and_forgets_faults_and_calls() {
    let served = with_own_route();
    served.post_json("/count", "");
    served.post_json("/__mock/fault", json!({"route": "ANY /**", "drop": true}));
    assert_eq!(served.get("/count").0, 0);
    assert_eq!(served.get("/__mock/state").1, r#"{"count":1}"#);
    let rows = served.calls();
    let rows = rows.iter().map(|call| json!([call["method"], call["path"], call["status"], call["faulted"]]));
    assert_eq!(rows.collect::<Value>(), json!([["POST", "/count", 200, false], ["GET", "/count", null, true]]));
    assert_eq!(served.post_json("/__mock/reset", "").0, 200);
    assert!(served.calls().is_empty());
    assert_eq!(served.get("/count").1, r#"{"count":0}"#);
}

#[test]
fn a_post_that_is_not_json_gets_415() {
    let served = with_own_route();
    served.post_json("/count", "");
    for path in ["/__mock/reset", "/__mock/fault", "/__mock/state", "/%5F_mock/state", "/a/../__mock/reset"] {
        for headers in [&[][..], &["content-type: text/plain"], &["content-type: text/plain; application/json"]] {
            assert_eq!(served.send(&format!("POST {path}"), headers, "{}").0, 415, "{path} {headers:?}");
        }
    }
    let answer = served.send("POST /__mock/state", &["content-type: Application/JSON; charset=utf-8"], "{}");
    assert_eq!(answer, (200, r#"{"count":1}"#.into()));
}

#[test]
fn a_foreign_host_gets_403_however_the_path_is_spelt() {
    let served = with_own_route();
    for request in [
        "GET /__mock/calls",
        "POST /__mock/reset",
        "GET /__mock/state",
        "GET /%5F_mock/state",
        "GET /a/../__mock/calls",
    ] {
        for host in ["host: other.invalid", "host: localhost.other.invalid", "host: other.invalid@localhost", "host:"] {
            assert_eq!(served.send(request, &[host, JSON], "").0, 403, "{request} {host}");
        }
        for host in ["host: localhost:1", "host: api.invalid"] {
            assert_eq!(served.send(request, &[host, JSON], "").0, 200, "{request} {host}");
        }
    }
    assert_eq!(served.send("GET /count", &["host: other.invalid"], "").0, 200);
}

#[test]
fn the_call_log_hides_secrets_wherever_they_were_sent() {
    let served = with_own_route();
    let part = |name, value| format!("--b\r\ncontent-disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n");
    served.get("/planted-later");
    served.send(
        "GET /count?api_key=planted-query&page=2",
        &["authorization: Bearer planted-later", "cookie: a=planted"],
        "",
    );
    served.post_json("/count", json!({"user": "ada", "password": "planted", "deep": [{"token": "planted-json"}]}));
    served.send("POST /count", &["content-type: application/x-www-form-urlencoded"], "user=bob&password=planted");
    let form = part("user", "eve") + &part("password", "planted") + "--b--\r\n";
    served.send("POST /count", &["content-type: multipart/form-data; boundary=b"], &form);
    let calls = Value::from(served.calls());
    assert!(!calls.to_string().contains("planted"), "{calls:#}");
    assert_eq!(calls[1]["query"], json!({"api_key": "***", "page": "2"}));
    for (at, user) in [(2, "ada"), (3, "bob"), (4, "eve")] {
        assert!(calls[at]["body"].as_str().unwrap().contains(user), "{calls:#}");
    }
}
