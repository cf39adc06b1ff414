//! Random scenarios, and their files.

use serde_json::{Value, json};

use crate::dice::SeededRandom;

/// How long each action and each pause of a poll takes.
pub const TICK_MS: u64 = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    /// Like a 201 with an id.
    Made,
    /// Like a 403.
    Refused,
    /// Like a 500, after which something may exist.
    Broke,
}

#[derive(Clone, Copy, PartialEq)]
pub enum OnFail {
    Stop,
    Continue,
    Ignore,
}

pub enum Body {
    /// Gets these answers in turn, over and over, and captures the id.
    Call(Vec<Answer>),
    Skip,
    Group {
        steps: Vec<Step>,
        finally: Vec<Step>,
    },
    Flow(Vec<Step>),
}

pub struct Step {
    /// Its id, its report and its variable are all named after this.
    pub number: usize,
    pub body: Body,
    pub is_if_false: bool,
    /// The steps of its `else`.
    pub otherwise: Vec<Step>,
    pub needs: Option<usize>,
    pub repeat: Option<usize>,
    pub tries: Option<usize>,
    pub timeout_ms: Option<u64>,
    pub on_fail: Option<OnFail>,
    pub is_report: bool,
    /// The step whose captured id its clean-up deletes: itself, or one inside it.
    pub cleans_up: Option<usize>,
}

pub struct Scenario {
    pub steps: Vec<Step>,
    pub finally: Vec<Step>,
    pub keep_going: bool,
    pub timeout_ms: Option<u64>,
}

struct Generator {
    dice: SeededRandom,
    count: usize,
    /// The earlier steps of the file that is being made.
    earlier: Vec<usize>,
}

impl Generator {
    fn one_in(&mut self, odds: usize) -> bool {
        self.dice.below(odds) == 0
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.dice.below(options.len())]
    }

    fn steps(&mut self, depth: usize) -> Vec<Step> {
        (0..=self.dice.below(3)).map(|_| self.step(depth)).collect()
    }

    fn finally(&mut self) -> Vec<Step> {
        if self.one_in(4) { self.steps(0) } else { Vec::new() }
    }

    fn step(&mut self, depth: usize) -> Step {
        self.count += 1;
        let number = self.count;
        let earlier = self.earlier.clone();
        let needs = (!earlier.is_empty() && self.one_in(5)).then(|| self.pick(&earlier));
        let body = self.body(depth);
        self.earlier.push(number);
        let cleanable = match &body {
            Body::Call(_) => Some(number),
            Body::Group { steps, .. } => steps.iter().rfind(|it| matches!(it.body, Body::Call(_))).map(|it| it.number),
            _ => None,
        };
        let holds_steps = matches!(body, Body::Group { .. } | Body::Flow(_));
        let otherwise = if depth > 0 && self.one_in(5) { self.steps(depth - 1) } else { Vec::new() };
        Step {
            number,
            needs,
            is_if_false: self.one_in(if otherwise.is_empty() { 12 } else { 2 }),
            otherwise,
            repeat: self.one_in(5).then(|| self.pick(&[2, 3])),
            tries: self.one_in(4).then(|| self.pick(&[2, 3])),
            timeout_ms: (holds_steps && self.one_in(3)).then(|| self.pick(&[5, 15, 25, 45])),
            on_fail: self.one_in(3).then(|| self.pick(&[OnFail::Stop, OnFail::Continue, OnFail::Ignore])),
            is_report: self.one_in(6),
            cleans_up: cleanable.filter(|_| self.one_in(3)),
            body,
        }
    }

    fn body(&mut self, depth: usize) -> Body {
        use Answer::{Broke, Made, Refused};
        match self.dice.below(if depth == 0 { 20 } else { 36 }) {
            0 => Body::Skip,
            1..20 => Body::Call((0..3).map(|_| self.pick(&[Made, Made, Made, Made, Made, Refused, Broke])).collect()),
            20..32 => Body::Group { steps: self.steps(depth - 1), finally: self.finally() },
            _ => {
                let callers = std::mem::take(&mut self.earlier);
                let steps = self.steps(depth - 1);
                self.earlier = callers;
                Body::Flow(steps)
            }
        }
    }
}

impl Scenario {
    pub fn generate(seed: u64) -> Self {
        let mut generator = Generator { dice: SeededRandom(seed), count: 0, earlier: Vec::new() };
        Self {
            steps: generator.steps(2),
            finally: generator.finally(),
            keep_going: generator.one_in(5),
            timeout_ms: generator.one_in(6).then(|| generator.pick(&[15, 35, 75])),
        }
    }

    /// The name and text of each file, the scenario's own last.
    pub fn files(&self) -> Vec<(String, String)> {
        let mut files = Vec::new();
        let mut root = json!({"name": "s", "keep_going": self.keep_going, "steps": written(&self.steps, &mut files)});
        if !self.finally.is_empty() {
            root["finally"] = written(&self.finally, &mut files);
        }
        if let Some(ms) = self.timeout_ms {
            root["timeout"] = json!(format!("{ms}ms"));
        }
        files.push(("s.yaml".into(), root.to_string()));
        files
    }

    pub fn listing(&self) -> String {
        self.files().iter().map(|(name, text)| format!("# {name}\n{text}\n")).collect()
    }
}

fn written(steps: &[Step], files: &mut Vec<(String, String)>) -> Value {
    steps.iter().map(|step| step.written(files)).collect()
}

impl Step {
    /// The steps inside it, those of a flow too, but not those of its `else`.
    pub fn children(&self) -> Vec<&Step> {
        match &self.body {
            Body::Group { steps, finally } => steps.iter().chain(finally).collect(),
            Body::Flow(steps) => steps.iter().collect(),
            _ => Vec::new(),
        }
    }

    fn written(&self, files: &mut Vec<(String, String)>) -> Value {
        let number = self.number;
        let mut step = match &self.body {
            Body::Call(answers) => {
                let letter = |answer: &Answer| ['m', 'r', 'b'][*answer as usize];
                let call =
                    json!({"name": format!("s{number}"), "answers": answers.iter().map(letter).collect::<String>()});
                json!({"call": call, "capture": {format!("v{number}"): "made"}})
            }
            Body::Skip => json!({"skip": "as written"}),
            Body::Group { steps, finally } if finally.is_empty() => json!({"steps": written(steps, files)}),
            Body::Group { steps, finally } => {
                json!({"steps": written(steps, files), "finally": written(finally, files)})
            }
            Body::Flow(steps) => {
                let flow = json!({"flow": format!("f{number}"), "steps": written(steps, files)});
                files.push((format!("f{number}.yaml"), flow.to_string()));
                json!({"use": format!("f{number}.yaml")})
            }
        };
        let cleanup = |of: usize| json!([{"call": {"name": format!("delete ${{{{ v{of} }}}}"), "answers": "m"}}]);
        let has_else = !self.otherwise.is_empty();
        let modifiers = [
            ("id", Some(json!(format!("s{number}")))),
            // A name decides how a group is listed, which must not change its verdict.
            ("name", number.is_multiple_of(3).then(|| json!("Named"))),
            ("if", (self.is_if_false || has_else).then(|| json!((!self.is_if_false).to_string()))),
            ("else", has_else.then(|| written(&self.otherwise, files))),
            ("needs", self.needs.map(|other| json!([format!("s{other}")]))),
            ("repeat", self.repeat.map(Value::from)),
            ("poll", self.tries.map(|tries| json!({"every": format!("{TICK_MS}ms"), "tries": tries}))),
            ("timeout", self.timeout_ms.map(|ms| json!(format!("{ms}ms")))),
            ("on_fail", self.on_fail.map(|on_fail| json!(["stop", "continue", "ignore"][on_fail as usize]))),
            ("report", self.is_report.then(|| json!(format!("r{number}")))),
            ("cleanup", self.cleans_up.map(cleanup)),
        ];
        for (key, value) in modifiers.into_iter().filter_map(|(key, value)| Some((key, value?))) {
            step[key] = value;
        }
        step
    }
}
