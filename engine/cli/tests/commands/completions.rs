//! `jaunt completions`.

use std::process::Command;

use crate::support::{Completed, Sandbox};

#[test]
fn bash_completes_commands_and_options() {
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.bash", &sandbox.jaunt(&["completions", "bash"]).exits(0).stdout);
    for (words, offered) in [("jaunt ini", "init\n"), ("jaunt run --wat", "--watch\n")] {
        let script = format!(
            "source ./jaunt.bash; complete -p jaunt >&2; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _jaunt jaunt \"${{COMP_WORDS[COMP_CWORD]}}\" \"${{COMP_WORDS[COMP_CWORD-1]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        let ran =
            Completed::from(Command::new("bash").current_dir(sandbox.path("")).args(["-c", &script]).output().unwrap());
        assert_eq!(ran.exits(0).says("-F _jaunt").stdout, offered);
    }
    sandbox.jaunt(&["completions", "nope"]).exits(2).says("zsh");
}
