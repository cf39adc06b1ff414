//! The certificates and keys that plain openssl commands make, against `openssl s_server`.

use std::process::Command;

use rustix::process::Signal;

use crate::scenario;
use crate::support::{Completed, Daemon, Sandbox};

/// The shell functions with which the tests make their files. Each takes a file's stem and a common name first.
const FUNCTIONS: &str = r#"
set -e
key="-newkey ec -pkeyopt ec_paramgen_curve:P-256"
self_signed() { openssl req -x509 $key -nodes -keyout $1.key -out $1.pem -subj "/CN=$2" "${@:3}"; }
issued() {
  openssl req $key -nodes -keyout $1.key -out $1.csr -subj "/CN=$2"
  openssl x509 -req -in $1.csr -CA $3.pem -CAkey $3.key -CAcreateserial -out $1.pem "${@:4}"
}
extended() { printf "$4" > $1.ext; issued $1 "$2" $3 -extfile $1.ext; }
self_signed ca Authority
"#;

const P521: &str = "key='-newkey ec -pkeyopt ec_paramgen_curve:P-521'";
const PLAIN: &str = "issued server localhost ca";
const WANTS_CLIENT: &str = "-Verify 3 -verify_return_error -CAfile ca.pem";

/// Serves `server.pem` from a folder in which `commands` have run.
struct Site {
    url: String,
    sandbox: Sandbox,
    _server: Daemon,
}

impl Site {
    fn start(commands: &str, options: &str) -> Self {
        let sandbox = Sandbox::new();
        let mut shell = Command::new("bash");
        Completed::of(shell.arg("-c").arg(format!("{FUNCTIONS}{commands}")).current_dir(sandbox.path(""))).exits(0);
        let arguments = format!("s_server -www -accept 127.0.0.1:0 -cert server.pem -key server.key {options}");
        let mut command = Command::new("openssl");
        command.args(arguments.split_whitespace()).current_dir(sandbox.path(""));
        let mut server = Daemon::start(&mut command, Signal::KILL);
        let port = server.wait("it listens", |log| {
            let (port, _) = log.split_once("ACCEPT 127.0.0.1:")?.1.split_once('\n')?;
            Some(port.to_owned())
        });
        Self { url: format!("https://localhost:{port}"), sandbox, _server: server }
    }

    fn command(&self, tls: &str) -> Command {
        let step = format!("- get: {{url: '{}', tls: {{{tls}}}}}", self.url);
        self.sandbox.write("test.yaml", scenario(&step)).command(&["run", "test.yaml", "-v"])
    }

    fn get(&self, tls: &str) -> Completed {
        Completed::of(&mut self.command(tls))
    }

    /// Trusts the file by `tls.ca`, and then by `SSL_CERT_FILE`.
    fn get_trusting(&self, file: &str) -> [Completed; 2] {
        let by_variable = Completed::of(self.command("").env("SSL_CERT_FILE", self.sandbox.path(file)));
        [self.get(&format!("ca: {file}")), by_variable]
    }
}

#[test]
fn a_servers_certificate_may_have_any_of_the_usual_forms() {
    let middle = "extended middle Middle ca basicConstraints=CA:TRUE; issued server localhost middle";
    let forms = [
        (PLAIN, "ca.pem", ""),
        (PLAIN, "server.pem", ""),
        ("self_signed server localhost", "server.pem", ""),
        ("self_signed server other -addext subjectAltName=DNS:localhost", "server.pem", ""),
        ("extended server LocalHost ca basicConstraints=CA:FALSE", "ca.pem", ""),
        ("extended server a ca 'basicConstraints=CA:TRUE\nsubjectAltName=DNS:localhost'", "ca.pem", ""),
        ("issued server localhost ca -sha512", "ca.pem", ""),
        (middle, "ca.pem", "-cert_chain middle.pem"),
        (&format!("{P521}; self_signed ca Authority; {PLAIN}"), "ca.pem", ""),
        (&format!("key='-newkey rsa:2048'; self_signed ca Authority; {PLAIN}"), "ca.pem", ""),
        ("key='-newkey ed25519'; self_signed server localhost", "server.pem", ""),
    ];
    for (commands, trusted, options) in forms {
        for version in ["-tls1_2", "-tls1_3"] {
            let site = Site::start(commands, &format!("{options} {version}"));
            site.get("insecure: true").exits(0);
            for run in site.get_trusting(trusted) {
                run.exits(0);
            }
        }
    }
}

#[test]
fn none_of_those_forms_excuses_a_wrong_name_date_or_signer() {
    let under = |middle: &str| format!("{middle}; issued server localhost middle; cat middle.pem ca.pem > chain.pem");
    let with_extensions = |extensions: &str| under(&format!("extended middle Middle ca '{extensions}'"));
    let constraint = "nameConstraints=permitted;DNS:example.com";
    let too_deep = "extended top Top ca basicConstraints=CA:TRUE,pathlen:0
        extended middle Middle top basicConstraints=CA:TRUE";
    let expired_middle = "echo basicConstraints=CA:TRUE > ext; issued middle Middle ca -extfile ext -days -1";
    let faults = [
        ("issued server other ca", "not valid for name"),
        ("issued server '*' ca", "not valid for name"),
        ("extended server localhost ca subjectAltName=DNS:other", "not valid for name"),
        ("self_signed server other; cp server.pem ca.pem", "not valid for name"),
        ("self_signed server localhost -addext subjectAltName=IP:10.0.0.1; cp server.pem ca.pem", "not valid for name"),
        ("issued server localhost ca -days -1", "expired"),
        ("issued server localhost ca -days -1; cp server.pem ca.pem", "expired"),
        ("extended server localhost ca extendedKeyUsage=clientAuth", "InvalidPurpose"),
        ("extended server localhost ca 1.2.3.4=critical,ASN1:NULL", "CriticalExtension"),
        ("self_signed server localhost", "no trusted authority"),
        ("self_signed server localhost; self_signed ca localhost", "not signed by the trusted authority"),
        ("issued server localhost ca; self_signed ca Authority", "not signed by the trusted authority"),
        (&format!("self_signed ca Authority -addext '{constraint}'; {PLAIN}"), "name constraints"),
        (&under("issued middle Middle ca"), "no trusted authority"),
        (&under("self_signed middle Middle"), "no trusted authority"),
        (&under(expired_middle), "expired"),
        (&format!("{}; cat top.pem >> chain.pem", under(too_deep)), "no trusted authority"),
        (&with_extensions("basicConstraints=CA:FALSE"), "no trusted authority"),
        (&with_extensions("basicConstraints=CA:TRUE\nkeyUsage=digitalSignature"), "no trusted authority"),
        (&with_extensions(&format!("basicConstraints=CA:TRUE\n{constraint}")), "name constraints"),
    ];
    for (commands, message) in faults {
        let site = Site::start(commands, if commands.contains("chain.pem") { "-cert_chain chain.pem" } else { "" });
        for run in site.get_trusting("ca.pem") {
            run.exits(1).says("(tls: ").says(message);
        }
    }
}

#[test]
fn what_is_refused_on_purpose_says_so() {
    let rsa = format!("key='-newkey rsa:2048'; {PLAIN}");
    let short_rsa = format!("key='-newkey rsa:1024'; {PLAIN}");
    let refused = [
        (PLAIN, "-tls1_1 -cipher DEFAULT@SECLEVEL=0"),
        (&rsa, "-tls1_2 -cipher AES128-GCM-SHA256"),
        (&rsa, "-tls1_2 -cipher ECDHE-RSA-AES128-SHA256"),
        (&short_rsa, "-cipher DEFAULT@SECLEVEL=0"),
        ("issued server localhost ca -sha1", "-cipher DEFAULT@SECLEVEL=0"),
    ];
    for (commands, options) in refused {
        Site::start(commands, options).get("ca: ca.pem").exits(1).says("(tls: ").says("refuses on purpose");
    }
}

#[test]
fn a_client_certificate_and_its_key_may_have_any_of_the_usual_forms() {
    let files = format!(
        "{PLAIN}; issued ec client ca; {P521}; issued p521 client ca; key='-newkey rsa:2048'; issued rsa client ca
        out='-passout pass:op3n'
        openssl ec -in p521.key -out sec1.key
        openssl rsa -in rsa.key -traditional -out pkcs1.key
        openssl rsa -in rsa.key -traditional -des3 $out -out pkcs1-des3.key
        openssl ec -in ec.key -aes128 $out -out sec1-aes128.key
        openssl ec -in ec.key -aes256 $out -out sec1-aes256.key
        openssl pkey -in rsa.key -aes256 $out -out pkcs8-aes.key
        openssl pkey -in ec.key -des3 $out -out pkcs8-des3.key
        openssl x509 -in ec.pem -outform DER -out ec.der; openssl pkey -in ec.key -outform DER -out key.der
        cat ca.pem pkcs8-aes.key rsa.pem > all.pem
        p12() {{ openssl pkcs12 -export -in ec.pem -inkey ec.key -certfile ca.pem \"$@\"; }}
        p12 -out open.p12 -passout pass:; p12 -out locked.p12 $out
        p12 -out old.pfx $out -keypbe PBE-SHA1-3DES -certpbe PBE-SHA1-3DES -macalg sha1"
    );
    let site = Site::start(&files, WANTS_CLIENT);
    let get = |identity: &str| site.get(&format!("ca: ca.pem, {identity}"));
    let open = [
        "cert: ec.pem, key: ec.key",
        "cert: p521.pem, key: sec1.key",
        "cert: rsa.pem, key: pkcs1.key",
        "cert: ec.der, key: key.der",
        "cert: open.p12",
    ];
    for identity in open {
        get(identity).exits(0);
    }
    let locked = [
        "cert: rsa.pem, key: pkcs1-des3.key",
        "cert: ec.pem, key: sec1-aes128.key",
        "cert: ec.pem, key: sec1-aes256.key",
        "cert: rsa.pem, key: pkcs8-aes.key",
        "cert: ec.pem, key: pkcs8-des3.key",
        "cert: all.pem",
        "cert: locked.p12",
        "cert: old.pfx",
    ];
    for identity in locked {
        get(&format!("{identity}, password: op3n")).exits(0).never_says("op3n");
        get(&format!("{identity}, password: wr0ng")).exits(1).says("does not open").never_says("wr0ng");
        get(identity).exits(1).says("needs `tls.password`");
    }
    get("cert: rsa.pem, key: ec.key").exits(1).says("belongs to no certificate");
    get("").exits(1).says("(tls: ").says("`tls.cert`");
}
