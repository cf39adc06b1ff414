//! `verification_status`: a Blueprint's evidence files, replayed in the order in which their runs started.

use std::collections::HashSet;
use std::num::NonZeroU64;

use jaunt_eval::{About, Call, Error, Filter, Result, Value, map};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

pub const VERIFICATION_STATUS: Filter = Filter(
    About::new(
        "verification_status",
        &["license_class", "pin?", "at?"],
        "The status of an App Works Blueprint, from a list of its evidence. `license_class` and `pin` \
         (`{blueprint, upstream}`, two commits) are the catalog's; `at` is when the badge is judged, by default now.",
    ),
    read,
);

const BADGE_LASTS: SignedDuration = SignedDuration::from_hours(180 * 24);
const CANARY_PASSES_TO_MOVE_THE_PIN: u64 = 3;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Evidence {
    blueprint: Blueprint,
    upstream: Upstream,
    license: License,
    pass_count: NonZeroU64,
    run_id: String,
    started_at: Timestamp,
    steps: Vec<Step>,
}

#[derive(Deserialize)]
struct Blueprint {
    id: String,
    sha: String,
}

#[derive(Deserialize)]
struct Upstream {
    sha: String,
    kind: Kind,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Pin,
    Canary,
}

#[derive(Deserialize)]
struct License {
    class: Class,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Class {
    Green,
    Amber,
    Red,
    Unknown,
}

#[derive(Deserialize)]
struct Step {
    result: Verdict,
}

#[derive(Deserialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
/// A run's verdict is the greatest of its steps'.
enum Verdict {
    Skipped,
    Pass,
    Fail,
}

impl TryFrom<String> for Verdict {
    type Error = String;

    fn try_from(result: String) -> Result<Self, String> {
        match result.as_str() {
            "pass" => Ok(Self::Pass),
            "fail" | "not reached" => Ok(Self::Fail),
            other if other.starts_with("skipped: ") => Ok(Self::Skipped),
            other => Err(format!("`{other}` is not pass, fail, not reached or skipped: <reason>")),
        }
    }
}

#[derive(Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
struct Pin {
    blueprint: String,
    upstream: String,
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Status {
    #[default]
    Candidate,
    Verified,
    AtRisk,
    NotVerified,
}

/// What the runs at one pin have shown.
#[derive(Default)]
struct PinHistory {
    pin: Option<Pin>,
    status: Status,
    passes: u64,
    last_run_failed: bool,
    verified_at: Option<Timestamp>,
    last_passed_at: Option<Timestamp>,
    canary_passes: u64,
}

impl PinHistory {
    fn move_to(&mut self, pin: Pin) {
        if self.pin.as_ref().is_some_and(|held| *held != pin) {
            *self = Self::default();
        }
        self.pin = Some(pin);
    }

    fn pass(&mut self, run: &Evidence) {
        self.passes += 1;
        self.last_run_failed = false;
        self.last_passed_at = Some(run.started_at);
        match self.status {
            Status::Verified | Status::AtRisk => self.status = Status::Verified,
            _ if self.passes >= run.pass_count.get() => {
                self.status = Status::Verified;
                self.verified_at = Some(run.started_at);
            }
            _ => {}
        }
    }

    fn fail(&mut self) {
        self.status = match self.status {
            Status::Candidate if !self.last_run_failed => Status::Candidate,
            Status::Verified => Status::AtRisk,
            _ => Status::NotVerified,
        };
        self.passes = 0;
        self.last_run_failed = true;
    }
}

fn read(input: &Value, call: &Call) -> Result<Value> {
    let class: Class = call.read("license_class")?;
    let mut history = PinHistory::default();
    let mut canary_behind = false;
    for run in runs(input)? {
        let verdict = run.steps.iter().map(|step| step.result).max().unwrap_or(Verdict::Skipped);
        if run.upstream.kind == Kind::Canary {
            if verdict != Verdict::Skipped {
                canary_behind = verdict == Verdict::Fail;
                history.canary_passes = if canary_behind { 0 } else { history.canary_passes + 1 };
            }
            continue;
        }
        history.move_to(Pin { blueprint: run.blueprint.sha.clone(), upstream: run.upstream.sha.clone() });
        match verdict {
            _ if run.license.class != class => (history.status, history.passes) = (Status::NotVerified, 0),
            Verdict::Pass => history.pass(&run),
            Verdict::Fail => history.fail(),
            Verdict::Skipped => {}
        }
    }
    if let Some(pin) = call.read("pin")? {
        history.move_to(pin);
    }

    let at = call.read::<Option<Timestamp>>("at")?.unwrap_or_else(Timestamp::now);
    let expires_at = history.last_passed_at.map(|time| time.checked_add(BADGE_LASTS).unwrap_or(Timestamp::MAX));
    let text = |time: Option<Timestamp>| time.map(|time| time.to_string());
    Ok(map! {
        "status" => match history.status {
            Status::Candidate => "candidate",
            Status::Verified => "verified",
            Status::AtRisk => "at-risk",
            Status::NotVerified => "not-verified",
        },
        "passStreak" => history.passes,
        "badge" => matches!(history.status, Status::Verified | Status::AtRisk) && expires_at > Some(at),
        "verifiedAt" => text(history.verified_at),
        "lastPassedAt" => text(history.last_passed_at),
        "expiresAt" => text(expires_at),
        "blueprintSha" => history.pin.as_ref().map(|pin| pin.blueprint.as_str()),
        "pinnedUpstreamSha" => history.pin.as_ref().map(|pin| pin.upstream.as_str()),
        "canaryBehind" => canary_behind,
        "pinMayMove" => history.canary_passes >= CANARY_PASSES_TO_MOVE_THE_PIN,
    })
}

fn runs(input: &Value) -> Result<Vec<Evidence>> {
    let mut runs: Vec<Evidence> = Vec::new();
    let mut seen = HashSet::new();
    for (file, number) in input.list_for("verification_status")?.iter().zip(1..) {
        let run: Evidence = file.read().map_err(|error| error.about(&format!("evidence {number}")))?;
        if let Some(first) = runs.first().filter(|first| first.blueprint.id != run.blueprint.id) {
            let one = &first.blueprint.id;
            let other = &run.blueprint.id;
            return Err(Error::wrong(format!("the evidence is of two Blueprints, `{one}` and `{other}`")));
        }
        if !seen.insert((run.run_id.clone(), run.upstream.kind == Kind::Canary)) {
            return Err(Error::wrong(format!("the run `{}` is in the evidence twice", run.run_id)));
        }
        runs.push(run);
    }
    runs.sort_by(|a, b| (a.started_at, &a.run_id).cmp(&(b.started_at, &b.run_id)));
    Ok(runs)
}
