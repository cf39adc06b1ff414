//! What a row of the table says.

/// Each file's name, and the parts of its [template](super::template).
pub type Files = &'static [(&'static str, &'static [&'static str])];

/// How large a case is at its largest, and in what.
pub type Size = (usize, &'static str);

pub struct Case {
    pub name: &'static str,
    pub size: Size,
    pub files: Files,
    pub project: Files,
    /// jaunt's arguments.
    pub command: &'static str,
    pub driver: Driver,
    pub code: i32,
    pub proof: Proof,
}

/// What happens around the command.
pub enum Driver {
    Alone,
    /// This command runs first, untimed, and exits with this code.
    After(&'static str, i32),
    /// nginx serves the folder as `api`, and must get one request.
    Nginx,
    /// The command is a server, which this one uses as `api` and must pass against.
    Client(&'static str),
    /// The command is a language server, to which an editor opens this file.
    Editor(&'static str),
}

/// What the output, without its commas, holds if the work was done.
pub enum Proof {
    Once(&'static str),
    /// As many times as the size.
    Each(&'static str),
}

/// By default a run of `s.yaml` that passes, as that scenario counts what it did.
pub const fn case(name: &'static str, size: Size, files: Files) -> Case {
    let proof = Proof::Once("1 passed 0 failed");
    Case { name, size, files, project: &[], command: "run s.yaml", driver: Driver::Alone, code: 0, proof }
}

impl Case {
    pub const fn by(self, command: &'static str, proof: Proof) -> Self {
        Self { command, proof, ..self }
    }

    pub const fn says(self, text: &'static str) -> Self {
        Self { proof: Proof::Once(text), ..self }
    }

    pub const fn exits(self, code: i32) -> Self {
        Self { code, ..self }
    }

    pub const fn within(self, project: Files) -> Self {
        Self { project, ..self }
    }

    pub const fn driven(self, driver: Driver) -> Self {
        Self { driver, ..self }
    }
}
