//! The `jaunt` command: arguments and wiring.

mod alerts;
mod app;
mod arguments;
mod commands;
mod exit;
mod inputs;
mod last_failed;
mod revision;
mod shell;
mod signals;

use std::io::Write;
use std::panic::AssertUnwindSafe;

use clap::Parser;

use crate::app::App;
use crate::arguments::Arguments;
use crate::exit::Exit;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let arguments = Arguments::parse();
    jaunt_net::open_files::raise_limit();
    let app = App::new();
    let exit = std::panic::catch_unwind(AssertUnwindSafe(|| commands::dispatch(arguments.command, &app)))
        .unwrap_or(Exit::Broke);
    // A build with counters, for a profile or for coverage, writes them in `exit`.
    if std::env::var_os("LLVM_PROFILE_FILE").is_some() {
        std::process::exit(exit.code());
    }
    std::io::stdout().flush().ok();
    // Leaves the freeing of memory to the system, which does it at once. After `exit`, the allocator would do it first.
    signal_hook::low_level::exit(exit.code());
}
