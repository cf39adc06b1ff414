//! A real kube-apiserver on a real etcd. No controller and no kubelet runs, so a test writes each status itself.

use std::process::Command;

use rcgen::KeyPair;
use rustix::process::Signal;

use crate::support::{Daemon, Port, Sandbox, tool};

pub struct Kubernetes {
    pub url: String,
    /// The server's own certificate, in PEM.
    pub certificate: String,
    _programs: [Daemon; 2],
    _folder: Sandbox,
}

impl Kubernetes {
    pub const ADMIN_TOKEN: &str = "admin-w4k8n2d6";
    /// For the user `reader`, who may do only what a test grants.
    pub const READER_TOKEN: &str = "reader-q7c3v9h5";

    pub fn start() -> Self {
        let folder = Sandbox::new();
        let store = Port::reserve();
        let peer = Port::reserve();
        let api = Port::reserve();
        let command = |program| {
            let mut command = Command::new(tool(program));
            command.env_clear().current_dir(folder.path(""));
            command
        };
        let mut etcd = command("etcd/bin/etcd");
        etcd.args(["--listen-client-urls", &store.url(), "--advertise-client-urls", &store.url()]);
        etcd.args(["--listen-peer-urls", &peer.url(), "--initial-advertise-peer-urls", &peer.url()]);
        let mut etcd = Daemon::start(etcd.arg(format!("--initial-cluster=default={}", peer.url())), Signal::KILL);
        etcd.wait_for_log("ready to serve client requests");

        let serving = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        folder.write("tls.crt", serving.cert.pem()).write("tls.key", serving.signing_key.serialize_pem());
        let accounts = KeyPair::generate().unwrap();
        folder.write("accounts.key", accounts.serialize_pem()).write("accounts.pub", accounts.public_key_pem());
        folder.write(
            "tokens",
            format!("{},admin,1,system:masters\n{},reader,2\n", Self::ADMIN_TOKEN, Self::READER_TOKEN),
        );
        let url = format!("https://{}", api.address);
        let mut server = command("kubernetes-server/bin/kube-apiserver");
        server.args(["--etcd-servers", &store.url(), "--secure-port", &api.address.port().to_string()]);
        server.args(["--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"]);
        server.args(["--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key", "--permit-address-sharing"]);
        server.args([
            "--token-auth-file=tokens",
            "--authorization-mode=RBAC",
            "--service-cluster-ip-range=10.0.0.0/24",
        ]);
        server.args(["--service-account-key-file=accounts.pub", "--service-account-signing-key-file=accounts.key"]);
        let mut server = Daemon::start(server.args(["--service-account-issuer", &url]), Signal::KILL);
        server.wait_for_log("Serving securely");
        Self { url, certificate: serving.cert.pem(), _programs: [server, etcd], _folder: folder }
    }
}
