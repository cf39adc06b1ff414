//! One page that holds everything. The results go in as JSON, which the page's script shows as text.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use jaunt_events::RunResult;
use sha2::{Digest, Sha256};

use crate::finished_run::FinishedRun;

const STYLE: &str = include_str!("../page/report.css");
const SCRIPT: &str = include_str!("../page/report.js");
const BODY: &str = include_str!("../page/report.html");

/// Pictures past this many bytes are named and not shown, so that the page still opens quickly.
const PICTURES_SIZE: usize = 32 << 20;

#[derive(serde::Serialize)]
struct Data<'a> {
    results: &'a [RunResult],
    not_started: usize,
    /// In base64, by file name.
    pictures: BTreeMap<&'a str, String>,
}

pub fn report(run: FinishedRun, dir: &Path) -> io::Result<Vec<u8>> {
    let data = Data { results: run.results, not_started: run.not_started, pictures: pictures(run.results, dir) };
    let data = serde_json::to_string(&data)?.replace('<', "\\u003c");
    let [style, script] = [STYLE, SCRIPT].map(|own| BASE64_STANDARD.encode(Sha256::digest(own)));
    let policy = format!("default-src 'none'; img-src data:; style-src 'sha256-{style}'; script-src 'sha256-{script}'");
    let page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\">\n<style>{STYLE}</style>\n{BODY}\
         <script id=\"data\" type=\"application/json\">{data}</script>\n<script type=\"module\">{SCRIPT}</script>\n"
    );
    Ok(page.into_bytes())
}

/// Those of failures come first.
fn pictures<'r>(results: &'r [RunResult], dir: &Path) -> BTreeMap<&'r str, String> {
    let in_order = results.iter().filter(|result| !result.ok).chain(results.iter().filter(|result| result.ok));
    let mut room = PICTURES_SIZE;
    let fitting = |name: &'r str| {
        let bytes = std::fs::read(dir.join(name)).ok()?;
        room = room.checked_sub(bytes.len())?;
        Some((name, BASE64_STANDARD.encode(bytes)))
    };
    in_order.flat_map(RunResult::pictures).filter_map(fitting).collect()
}
