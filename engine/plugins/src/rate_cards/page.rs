//! What the readers of pages share: texts, prices, and rows with a cell per plan.

use std::sync::LazyLock;

use jaunt_eval::{Error, Result, Value};
use regex::Regex;
use scraper::{ElementRef, Html, Node};

use super::card::{Card, per_100k, tier_name};

pub fn parse(input: &Value, reader: &str) -> Result<Html> {
    Ok(Html::parse_document(&crate::readers::text(input, reader)?.replace('\0', "")))
}

/// The texts inside an element, in order. A comment does not divide a text: React writes `$<!-- -->50`.
pub fn texts(element: ElementRef) -> Vec<String> {
    let mut texts = Vec::<String>::new();
    let mut last_parent = None;
    for node in element.descendants() {
        let parent = node.parent().and_then(ElementRef::wrap);
        match node.value() {
            Node::Text(_) if parent.is_some_and(|parent| matches!(parent.value().name(), "script" | "style")) => {}
            Node::Text(part) => {
                match texts.last_mut().filter(|_| last_parent == parent) {
                    Some(text) => text.push_str(part),
                    None => texts.push(part.to_string()),
                }
                last_parent = parent;
            }
            Node::Comment(_) => {}
            _ => last_parent = None,
        }
    }
    let collapse = |text: &String| text.split_whitespace().collect::<Vec<_>>().join(" ");
    texts.iter().map(collapse).filter(|text| !text.is_empty()).collect()
}

pub fn is_dash(text: &str) -> bool {
    matches!(text, "—" | "–" | "-")
}

/// Dollars, or nothing for a dash or an empty text.
pub fn price(text: &str) -> Result<Option<f64>> {
    static PRICE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\$ ?([0-9]{1,3}(,[0-9]{3})+|[0-9]+)(\.[0-9]+)?$").expect("a valid regex"));
    if text.is_empty() || is_dash(text) {
        return Ok(None);
    }
    let amount = text.replace(['$', ' ', ','], "").parse().ok();
    let amount = amount.filter(|amount: &f64| amount.is_finite() && PRICE.is_match(text));
    amount.map(Some).ok_or_else(|| Error::wrong(format!("`{text}` is not a price such as $0.30")))
}

pub struct Row<'a> {
    pub label: &'a str,
    pub cells: &'a [String],
}

impl Row<'_> {
    pub fn place(&self, tier: &str) -> String {
        format!("row `{}`, column {}", self.label, tier_name(tier))
    }
}

/// How one surface words its rows.
pub struct Labels {
    pub minimum: &'static str,
    /// How the label of a rate starts.
    pub rate_start: &'static str,
    /// Each label of a rate, and the number of units that it prices.
    pub rates: &'static [(&'static str, f64)],
    /// The rows that state no price.
    pub limits: &'static [&'static str],
}

impl Labels {
    pub fn knows(&self, label: &str) -> bool {
        label == self.minimum || self.units(label).is_some() || self.limits.contains(&label)
    }

    fn units(&self, label: &str) -> Option<f64> {
        self.rates.iter().find(|rate| rate.0 == label).map(|rate| rate.1)
    }

    /// One port's cards, from rows that have a cell for each of `tiers`.
    pub fn cards(&self, port: &str, tiers: &[&str], rows: &[Row]) -> Result<Vec<Card>> {
        let minimum = only(rows, self.minimum, |label| label.to_lowercase().contains("minimum"))?;
        let rate = only(rows, &format!("{}…", self.rate_start), |label| label.starts_with(self.rate_start))?;
        let units =
            self.units(rate.label).ok_or_else(|| Error::wrong(format!("unknown unit in row `{}`", rate.label)))?;
        if let Some(row) = rows.iter().find(|row| !self.knows(row.label)) {
            return Err(Error::wrong(format!("unknown row `{}`", row.label)));
        }
        let card = |(column, tier): (usize, &&str)| {
            let cell = |row: &Row| price(&row.cells[column]).map_err(|error| error.about(&row.place(tier)));
            Ok(Card {
                port: port.into(),
                tier: (*tier).into(),
                minimum_usd: cell(minimum)?,
                per_100k_usd: cell(rate)?.map(|price| per_100k(price, units)),
            })
        };
        tiers.iter().enumerate().map(card).collect()
    }
}

fn only<'r>(rows: &'r [Row], wanted: &str, is_it: impl Fn(&str) -> bool) -> Result<&'r Row<'r>> {
    let found: Vec<_> = rows.iter().filter(|row| is_it(row.label)).collect();
    if let [row] = found[..] {
        return Ok(row);
    }
    let labels: Vec<_> = rows.iter().map(|row| format!("`{}`", row.label)).collect();
    let among = if labels.is_empty() { String::new() } else { format!(" among {}", labels.join(", ")) };
    Err(Error::wrong(format!("needs exactly one `{wanted}` row, and has {}{among}", found.len())))
}
