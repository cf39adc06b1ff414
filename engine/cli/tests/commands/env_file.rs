//! `--env-file`.

use crate::support::{Completed, Sandbox};

const SHOW: &str = "name: show\nsteps:\n  - expect: {env.A: \"${{ wanted }}\"}\n";

#[test]
fn a_file_is_read_as_people_write_it() {
    for (written, wanted) in [
        ("A=one", "one"),
        ("\u{feff}A=one\r\nB=two\r\n", "one"),
        ("# A comment\n\n  export A = one two  # and another\n", "one two"),
        ("A='o#ne $HOME \"x\"'", "o#ne $HOME \"x\""),
        ("A=\"one\\ntwo\"", "one\ntwo"),
        ("A=\"one\r\ntwo\"\r\n", "one\ntwo"),
        ("A=pa$word==", "pa$word=="),
        ("A= # nothing", ""),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .write(".env", written)
            .run(SHOW, &["--env-file", ".env", "--var", &format!("wanted={wanted}")])
            .exits(0);
    }
}

#[test]
fn a_later_file_wins_and_the_real_environment_wins_over_both() {
    let sandbox = Sandbox::new();
    sandbox.write("a.env", "A=first").write("b.env", "A=second").write("show.yaml", SHOW);
    let run = |wanted| sandbox.command(&["run", "show.yaml", "--env-file=a.env", "--env-file=b.env", "--var", wanted]);
    Completed::of(&mut run("wanted=second")).exits(0);
    Completed::of(run("wanted=real").env("A", "real")).exits(0);
    Completed::of(&mut run("wanted=first")).exits(1).says("--env-file a.env --env-file b.env");
}

#[test]
fn a_secret_from_a_file_is_a_secret() {
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.toml", "secrets.word.env = 'WORD'").write(".env", "WORD=q7Vw-zebra-Kx91");
    let steps = "name: s\nsteps:\n  - exec: [sh, -c, 'test -z \"$WORD\"']\n  - fail: it is ${{ secrets.word }}";
    sandbox.run(steps, &["--env-file", ".env"]).exits(1).says("it is ").says("step 2").never_says("zebra");
}

#[test]
fn every_command_names_a_bad_line_and_never_its_value() {
    let sandbox = Sandbox::new();
    sandbox.write("show.yaml", SHOW);
    for line in ["zebra", "A=\"zebra", "=zebra", "A B=zebra", "A='a'zebra", "A=a#zebra", "A=zebra\0"] {
        sandbox.write(".env", format!("# One\r\nB='two\nthree'\n{line}\n"));
        sandbox.jaunt(&["run", ".", "--env-file", ".env"]).exits(2).says(".env:4: ").never_says("zebra");
    }
    for command in ["run", "check", "list", "explain", "drill", "sweep", "serve --port 0"] {
        let words: Vec<_> = command.split(' ').chain([".", "--env-file", "absent.env"]).collect();
        sandbox.jaunt(&words).exits(2).says("cannot read absent.env");
    }
}
