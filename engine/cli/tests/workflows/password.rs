//! Only jobs of Demeter's concurrency group can read the test user's password, and each keeps the group's queue.
//! A shape that could hide either is refused rather than understood.

use granit_parser::{Event, Parser, ScalarStyle};
use regex::Regex;
use serde_json::Value;

use crate::{entries, workflows, yaml};

const GROUP: &str = "production-test-user";
const PASSWORD: &str = "E2E_USER_PASSWORD";

fn pattern(text: &str) -> Regex {
    Regex::new(text).unwrap()
}

/// An expression ends at the first `}}` outside its strings.
fn expression() -> Regex {
    pattern(r"\$\{\{((?:'[^'\n]*'|[^'\n])*?)\}\}")
}

/// The jobs of the group, or what breaks the rule.
fn audit(text: &str) -> Result<Vec<String>, String> {
    refuse_disguises(text)?;
    let mut workflow = yaml(text)?;
    let jobs = workflow["jobs"].take();
    if group(&workflow).is_some_and(may_be_the_group) {
        return Err("the group is set for a whole workflow".into());
    }
    let all_read_it = reads_password(&workflow)?;

    let mut members = Vec::new();
    for (name, job) in entries(&jobs) {
        if job["secrets"].is_string() {
            return Err(format!("{name}: secrets: inherit"));
        }
        let reads_it = reads_password(job)? || all_read_it;
        let cancels = &job["concurrency"]["cancel-in-progress"];
        let queue = &job["concurrency"]["queue"];
        let fault = match group(job).filter(|group| may_be_the_group(group)) {
            None if reads_it => "it is outside the group and can read the password",
            None => continue,
            Some(group) if group.contains("${{") => "the group may be set by an expression",
            Some(_) if job.get("uses").is_some() => "the group is set on a call of a reusable workflow",
            Some(_) if cancels != false => "it lacks cancel-in-progress: false",
            Some(_) if queue != "max" => "it lacks queue: max",
            Some(_) => {
                members.push(name.clone());
                continue;
            }
        };
        return Err(format!("{name}: {fault}"));
    }
    Ok(members)
}

fn refuse_disguises(text: &str) -> Result<(), String> {
    let mut in_scalars = 0;
    let mut backslashes_in_blocks = 0;
    for event in Parser::new_from_str(text) {
        let (anchor, has_tag) = match event.map_err(|error| error.to_string())?.0 {
            Event::Alias { .. } => return Err("a YAML alias".into()),
            Event::Scalar { value, style, anchor_id: anchor, tag, .. } => {
                in_scalars += value.matches("${{").count();
                if matches!(style, ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. }) {
                    backslashes_in_blocks += value.matches('\\').count();
                }
                (anchor, tag.is_some())
            }
            Event::SequenceStart { anchor_id: anchor, tag, .. }
            | Event::MappingStart { anchor_id: anchor, tag, .. } => (anchor, tag.is_some()),
            _ => continue,
        };
        if anchor != 0 || has_tag {
            return Err("a YAML anchor or tag".into());
        }
    }
    let opened = text.matches("${{").count();
    if text.matches('\\').count() != backslashes_in_blocks {
        Err("a backslash outside a block scalar".into())
    } else if opened != in_scalars {
        Err("an expression in a comment".into())
    } else if opened != expression().find_iter(text).count() {
        Err("an expression split over lines".into())
    } else {
        Ok(())
    }
}

fn group(owner: &Value) -> Option<&str> {
    owner["concurrency"].as_str().or(owner["concurrency"]["group"].as_str())
}

fn may_be_the_group(group: &str) -> bool {
    let literals: Vec<_> = expression().split(group.trim()).map(regex::escape).collect();
    pattern(&format!("(?i)^{}$", literals.join(".*"))).is_match(GROUP)
}

fn reads_password(part: &Value) -> Result<bool, String> {
    let text = part.to_string();
    let mut reads_it = false;
    let secrets = pattern(r"(?i)\bsecrets\b(?:\.(\w+)|\['(\w+)'\])?");
    for expression in expression().find_iter(&text) {
        for used in secrets.captures_iter(expression.as_str()) {
            let name = used.get(1).or(used.get(2)).ok_or("secrets are used other than by name")?;
            reads_it |= name.as_str().eq_ignore_ascii_case(PASSWORD);
        }
    }
    Ok(reads_it)
}

#[test]
fn only_the_groups_jobs_can_read_the_password() {
    let mut members = Vec::new();
    for (name, text) in workflows() {
        let jobs = audit(&text).unwrap_or_else(|fault| panic!("{name}.yml: {fault}"));
        members.extend(jobs.iter().map(|job| format!("{name}/{job}")));
    }
    assert_eq!(members, ["agent-j0-probe/probe", "j2/sign-in", "j2/j2", "ports/ports"]);
}

const MEMBER: &str = "concurrency: {group: production-test-user, cancel-in-progress: false, queue: max}";

fn with(top: &str, job: &str) -> String {
    format!("{top}\njobs:\n  a:\n    {}\n", job.replace('\n', "\n    "))
}

#[test]
fn each_way_around_the_rule_is_refused_by_name() {
    let outside = "outside the group";
    for (top, job, fault) in [
        ("", "name: ${{ secrets.E2E_USER_PASSWORD }}", outside),
        ("", "name: ${{ Secrets['e2e_user_password'] }}", outside),
        ("", "name: ${{ format('}}{0}', secrets.E2E_USER_PASSWORD) }}", outside),
        ("", "concurrency: other\nname: ${{ secrets.E2E_USER_PASSWORD }}", outside),
        ("", "steps:\n- run: |\n    # ${{ secrets.E2E_USER_PASSWORD }}", outside),
        ("env:\n  P: ${{ secrets.E2E_USER_PASSWORD }}", "name: a", outside),
        ("", "concurrency: {group: production-test-user, queue: max}", "lacks cancel-in-progress"),
        ("", &MEMBER.replace("false", "true"), "lacks cancel-in-progress"),
        ("", "concurrency: Production-Test-User", "lacks cancel-in-progress"),
        ("", &MEMBER.replace(", queue: max", ""), "lacks queue"),
        ("", "name: ${{ join(secrets.*) }}", "other than by name"),
        ("", "name: ${{ secrets[vars.NAME] }}", "other than by name"),
        ("", "name: ${{ toJSON(secrets) }}", "other than by name"),
        ("", "uses: ./b.yml\nsecrets: inherit", "secrets: inherit"),
        ("env: &shared {A: b}", "env: *shared", "anchor"),
        ("", "name: !!str a", "tag"),
        ("", r#"name: "${{ \x73ecrets.E2E_USER_PASSWORD }}""#, "backslash"),
        ("", "name: ${{ secrets\n  .E2E_USER_PASSWORD }}", "split over lines"),
        ("", "name: a # ${{ secrets.E2E_USER_PASSWORD }}", "in a comment"),
        ("concurrency: PRODUCTION-test-user", "name: a", "whole workflow"),
        ("concurrency:\n  group: ${{ github.ref }}", "name: a", "whole workflow"),
        ("", &format!("uses: ./b.yml\n{MEMBER}"), "reusable workflow"),
        ("", "concurrency: production-${{ vars.WHO }}", "by an expression"),
    ] {
        let verdict = audit(&with(top, job));
        assert!(verdict.as_ref().is_err_and(|said| said.contains(fault)), "{top}\n{job}\n{verdict:?}");
    }
}

#[test]
fn what_keeps_the_rule_is_accepted() {
    let member = format!("{MEMBER}\nname: ${{{{ secrets.{PASSWORD} }}}}\nsteps:\n- run: |\n    printf 'a\\n'");
    assert_eq!(audit(&with("concurrency: j2-${{ github.run_id }}", &member)), Ok(vec!["a".into()]));
    assert_eq!(audit(&with("", "name: ${{ secrets.ANOTHER }}")), Ok(vec![]));
}
