//! A network path to the API server that can fail without a word, as a lost route does.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use parking_lot::Mutex;

use crate::ControlPlane;

pub struct Link {
    address: SocketAddr,
    /// Whether the connections that are made now have been cut.
    is_cut: Arc<Mutex<Arc<AtomicBool>>>,
}

impl Link {
    pub fn to(plane: &ControlPlane) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let link = Self { address: listener.local_addr().unwrap(), is_cut: Arc::default() };
        let (target, current) = (plane.url.replace("https://", ""), link.is_cut.clone());
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let is_cut = current.lock().clone();
                if !is_cut.load(Ordering::SeqCst) {
                    let server = TcpStream::connect(&target).unwrap();
                    relay(&client, &server, is_cut.clone());
                    relay(&server, &client, is_cut);
                }
            }
        });
        link
    }

    /// A copy of a kubeconfig that leads through here.
    pub fn kubeconfig(&self, plane: &ControlPlane, direct: &Path) -> PathBuf {
        let (config, path) = (std::fs::read_to_string(direct).unwrap(), plane.scratch());
        let url = format!("https://{}", self.address);
        std::fs::write(&path, config.replace(&plane.url, &url)).unwrap();
        path
    }

    /// The connections that there are stay open and carry nothing, for good. New ones are closed.
    pub fn cut(&self) {
        self.is_cut.lock().store(true, Ordering::SeqCst);
    }

    /// New connections work again.
    pub fn mend(&self) {
        *self.is_cut.lock() = Arc::default();
    }
}

fn relay(from: &TcpStream, to: &TcpStream, is_cut: Arc<AtomicBool>) {
    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    thread::spawn(move || {
        let mut buffer = [0; 16 << 10];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            if !is_cut.load(Ordering::SeqCst) && to.write_all(&buffer[..length]).is_err() {
                break;
            }
        }
        if !is_cut.load(Ordering::SeqCst) {
            to.shutdown(Shutdown::Write).ok();
        }
    });
}
