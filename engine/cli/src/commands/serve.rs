//! `jaunt serve`.

use std::sync::Arc;

use jaunt_action::Resources;
use jaunt_mock::{Listening, Observer, Preset};
use jaunt_report::terminal::{RequestLog, print};
use jaunt_spec::{Diagnostic, Problems};
use jaunt_suite::CheckedEnvironments;

use crate::app::App;
use crate::arguments::{EnvironmentOptions, Serve};
use crate::exit::Exit;

pub fn run(arguments: &Serve, app: &App) -> Result<(), Exit> {
    let EnvironmentOptions { env, variables, .. } = &arguments.environment;
    let mut problems = Problems::default();
    app.notice_secrets(variables);
    let checked_env = app.engine.load(&arguments.paths).serving(
        env.as_deref(),
        &mut CheckedEnvironments::new(&app.engine, variables),
        &mut problems,
    );
    app.report(problems)?;
    let checked_env = checked_env.ok_or(Exit::Invalid)?;
    let log = RequestLog::start();
    let run = app.new_run(log.clone());
    let resolved_env = checked_env.resolved_env(&run);
    let mocks =
        checked_env.stand_ins(&resolved_env, Preset::default()).map_err(|problem| app.fail(Exit::Invalid, problem))?;
    let secrets = app.secrets.clone();
    let lines = log.clone();
    let is_quiet = arguments.quiet;
    let observer: Observer = Arc::new(move |served| {
        let request = || format!("{} {} {}", served.mock, served.method, served.path);
        for error in served.errors {
            let problem = Diagnostic {
                place: error.place.clone(),
                hint: error.hint.clone(),
                ..Diagnostic::new(format!("{}: {}", request(), error.message))
            };
            lines.failure(jaunt_runner::finding(&problem, &secrets));
        }
        if !is_quiet {
            lines.request(secrets.redact(&request()), served.status);
        }
    });
    let served = app.drive(&run, usize::MAX, async {
        let host = arguments.host.trim_matches(['[', ']']);
        let resources = Resources::default();
        let cannot = |error| format!("cannot listen on {host}, port {}: {error}", arguments.port);
        let listener = tokio::net::TcpListener::bind((host, arguments.port)).await.map_err(cannot)?;
        let address = listener.local_addr().map_err(cannot)?;
        let listening =
            Listening { listener, host: arguments.host.clone(), base_url: arguments.base_url.clone(), observer };
        mocks.start(&resolved_env, &resources, Some(listening)).await?;
        let names: Vec<_> = checked_env.mocks.iter().map(|mock| mock.name.as_str()).collect();
        let known_as = arguments
            .base_url
            .as_ref()
            .map(|base| format!(" as {}", base.origin().ascii_serialization()))
            .unwrap_or_default();
        print(&format!("serving {} on http://{address}{known_as}\n", names.join(", ")));
        run.stopped().await;
        resources.close().await;
        Ok(())
    });
    log.finish();
    served?.map_err(|why: String| app.fail(Exit::Broke, Diagnostic::new(why)))
}
