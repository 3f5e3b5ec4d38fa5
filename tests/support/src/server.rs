use std::net::SocketAddr;
use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::serve::Listener;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;
use tokio_rustls::{TlsAcceptor, server::TlsStream};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// An HTTP or HTTPS server of the test's own.
pub struct Server {
    pub url: String,
    /// Its self-signed certificate in PEM, if it has one.
    pub certificate: String,
    task: JoinHandle<std::io::Result<()>>,
}

impl Server {
    pub fn http(routes: Router) -> Self {
        let (listener, address) = listen();
        let task = RUNTIME.spawn(axum::serve(listener, routes).into_future());
        Self { url: format!("http://{address}"), certificate: String::new(), task }
    }

    pub fn https(routes: Router) -> Self {
        Self::https_as(routes, rcgen::CertificateParams::new(["127.0.0.1".to_owned()]).unwrap())
    }

    /// With a self-signed certificate of this description.
    pub fn https_as(routes: Router, description: rcgen::CertificateParams) -> Self {
        let key = rcgen::KeyPair::generate().unwrap();
        let certificate = description.self_signed(&key).unwrap();
        let key = PrivateKeyDer::try_from(key.serialize_der()).unwrap();
        let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into());
        let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let config = config.with_single_cert(vec![certificate.der().clone()], key).unwrap();
        let (listener, address) = listen();
        let task = RUNTIME
            .spawn(axum::serve(Tls(listener, Arc::new(config).into()), routes).into_future());
        Self { url: format!("https://{address}"), certificate: certificate.pem(), task }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

fn listen() -> (TcpListener, SocketAddr) {
    let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

struct Tls(TcpListener, TlsAcceptor);

impl Listener for Tls {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            let (stream, address) = Listener::accept(&mut self.0).await;
            if let Ok(stream) = self.1.accept(stream).await {
                return (stream, address);
            }
        }
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        self.0.local_addr()
    }
}

/// A new private key, in PEM.
pub fn rsa_key() -> String {
    rcgen::KeyPair::generate_for(&rcgen::PKCS_RSA_SHA256).unwrap().serialize_pem()
}
