//! Swagger UI over httpbin: an application that nobody here wrote.

use crate::site::html;
use crate::support::{Httpbin, Sandbox, Server, repository_text};

/// httpbin's own index page also loads fonts from the internet, so its copy of Swagger UI is mounted here instead.
const INDEX: &str = "<link rel=stylesheet href=API/flasgger_static/swagger-ui.css><div id=app></div>
<script src=API/flasgger_static/swagger-ui-bundle.js></script>
<script>
fetch('API/spec.json').then((answer) => answer.json()).then((spec) => SwaggerUIBundle({
  spec: {...spec, host: new URL('API').host, schemes: ['http']}, dom_id: '#app', docExpansion: 'none', validatorUrl: null,
}))
</script>";

#[test]
fn a_request_is_tried_out_in_swagger_ui() {
    let httpbin = Httpbin::start();
    let sandbox = Sandbox::new();
    let index = INDEX.replace("API", &httpbin.url);
    let site = Server::start(move |_| html(200, &index));
    let scenario = repository_text("engine/cli/tests/scenarios/swagger-ui.yaml");
    sandbox.write("jaunt.toml", format!("[env.local]\nallow = ['{}', '{}']", site.url, httpbin.url));
    sandbox.run(&scenario, &["--var", &httpbin.var(), "--var", &format!("site={}", site.url)]).exits(0);
}
