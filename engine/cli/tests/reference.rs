//! Inputs from outside the project, in the folder that `JAUNT_REFERENCE` names.

#[path = "support/scope.rs"]
mod scope;
mod support;

use jaunt_eval::{JsonPath, Scope, Value};
use serde_json::Value as Json;

use scope::OneValue;
use support::Sandbox;

fn reference(path: &str) -> String {
    let folder = std::env::var("JAUNT_REFERENCE").expect("JAUNT_REFERENCE names the folder of reference inputs");
    std::fs::read_to_string(format!("{folder}/{path}")).unwrap()
}

/// The nodes that a query selects, or why it was refused.
fn select(case: &Json) -> Result<Json, String> {
    let path = JsonPath::parse(case["selector"].as_str().unwrap()).map_err(|error| error.to_string())?;
    let scope = OneValue::new(Value::from_serialize(&case["document"]));
    match path.select(&scope.value, "`$`", &scope.library().regexes, scope.limits()) {
        Ok(Some(node)) if path.is_singular() => Ok(vec![node.to_serde_json()].into()),
        Ok(Some(nodes)) => Ok(nodes.to_serde_json()),
        Ok(None) => Ok(Json::Array(Vec::new())),
        Err(error) if error.is_absence() => Ok(Json::Array(Vec::new())),
        Err(error) => Err(error.to_string()),
    }
}

#[test]
#[ignore = "needs JAUNT_REFERENCE"]
fn the_jsonpath_compliance_suite_gets_no_wrong_answer() {
    let suite: Json = serde_json::from_str(&reference("jsonpath/cts.json")).unwrap();
    let cases = suite["tests"].as_array().unwrap();
    assert_eq!(cases.len(), 703);
    let mut faults = Vec::new();
    for case in cases {
        let is_right = |nodes: &Json| {
            case["result"] == *nodes || case["results"].as_array().is_some_and(|all| all.contains(nodes))
        };
        match (select(case), case["invalid_selector"] == true) {
            (Err(_), true) => {}
            (Ok(nodes), false) if is_right(&nodes) => {}
            (Ok(_), true) => faults.push(format!("accepted {}", case["selector"])),
            (Ok(nodes), false) => faults.push(format!("wrong    {} gave {nodes}", case["selector"])),
            (Err(_), false) => faults.push(format!("refused  {}", case["selector"])),
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

#[test]
#[ignore = "needs JAUNT_REFERENCE"]
fn the_prices_before_the_rate_card_diverge_in_22_lines() {
    let scenario = r#"
name: s
vars:
  cards: ${{ load('cards.json') }}
steps:
  - set:
      quotes: {website2: "${{ cards.website2 }}", website2 landing: "${{ cards['website2 landing'] }}"}
  - expect: {quotes: {agrees_with: {fabric: "${{ cards.fabric }}"}}}
"#;
    let sandbox = Sandbox::new();
    sandbox.write("cards.json", reference("suites/data/demeter/pre-rate-card.json")).run(scenario, &[]).exits(1);
    let expected = reference("suites/data/demeter/pre-rate-card.expected.txt");
    let result = sandbox.result("s");
    let detail = result["steps"].as_array().unwrap().last().unwrap()["detail"].as_str().unwrap();
    assert_eq!(detail, format!("quotes: 22 divergences:\n{}", expected.trim_end()));
}

#[test]
#[ignore = "needs JAUNT_REFERENCE"]
fn the_captured_pages_are_read_with_nul_bytes_in_them() {
    let page = |name| {
        let page = reference(&format!("suites/data/demeter/{name}.html"));
        page.replace("</script>", "\0\0</script>").replace('$', "$\0").replace("<div", "\0<div")
    };
    let card = |port, (tier, minimum, rate)| serde_json::json!({"port": port, "tier": tier, "minimum_usd": minimum, "per_100k_usd": rate});
    let tiers = [("1", 0, 0.3), ("2", 50, 0.26), ("3", 150, 0.23)];
    let cards = ["ogmios", "kupo", "blockfrost", "utxorpc"].map(|port| tiers.map(|tier| card(port, tier))).concat();
    let data = serde_json::json!({"pricing": page("pricing"), "home": page("home"), "cards": cards});
    let scenario = r#"
name: s
vars:
  data: ${{ load('data.json') }}
steps:
  - expect:
      data.pricing | pricing_table_cards: {equals: "${{ data.cards }}"}
      data.home | landing_cards(data.pricing | pricing_table_cards): {equals: "${{ data.cards }}"}
"#;
    Sandbox::new().write("data.json", data.to_string()).run(scenario, &[]).exits(0);
}
