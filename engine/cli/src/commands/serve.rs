//! `jaunt serve`.

use std::sync::Arc;

use jaunt_action::Resources;
use jaunt_mock::{Listening, Observer, Preset};
use jaunt_report::terminal::{RequestLog, print};
use jaunt_spec::{Diagnostic, Problems};
use jaunt_suite::Sites;

use crate::app::App;
use crate::arguments::{Serve, Surroundings};
use crate::exit::Exit;

pub fn run(arguments: &Serve, app: &App) -> Result<(), Exit> {
    let (Surroundings { env, variables }, mut problems) = (&arguments.surroundings, Problems::default());
    app.notice_secrets(variables);
    let site = app.engine.load(&arguments.paths).serving(
        env.as_deref(),
        &mut Sites::new(&app.engine, variables),
        &mut problems,
    );
    app.report(problems)?;
    let (site, log) = (site.ok_or(Exit::Invalid)?, RequestLog::start());
    let run = app.new_run(log.clone());
    let setting = site.setting(&run);
    let mocks = site.stand_ins(&setting, Preset::default()).map_err(|problem| app.fail(Exit::Invalid, problem))?;
    let (secrets, lines, is_quiet) = (app.secrets.clone(), log.clone(), arguments.quiet);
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
        let (host, resources) = (arguments.host.trim_matches(['[', ']']), Resources::default());
        let cannot = |error| format!("cannot listen on {host}, port {}: {error}", arguments.port);
        let listener = tokio::net::TcpListener::bind((host, arguments.port)).await.map_err(cannot)?;
        let address = listener.local_addr().map_err(cannot)?;
        let listening =
            Listening { listener, host: arguments.host.clone(), base_url: arguments.base_url.clone(), observer };
        mocks.start(&setting, &resources, Some(listening)).await?;
        let names: Vec<_> = site.mocks.iter().map(|mock| mock.name.as_str()).collect();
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
