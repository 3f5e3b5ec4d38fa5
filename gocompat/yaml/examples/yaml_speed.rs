//! Times writing and reading 10,000 Applications: `cargo run --release -p go-yaml --example yaml_speed`.

use std::hint::black_box;
use std::time::Instant;

use serde_json::{Value, json};

const APPLICATIONS: usize = 10_000;
const ROUNDS: usize = 10;

fn main() {
    let applications: Vec<_> = (0..APPLICATIONS).map(application).collect();
    let write = || applications.iter().map(go_yaml::to_string).collect::<Vec<_>>().join("---\n");
    let file = write();
    report("write", file.len(), write);
    report("read", file.len(), || go_yaml::documents(file.as_bytes()).flatten().count());
}

fn report<T>(name: &str, bytes: usize, work: impl Fn() -> T) {
    let time = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed()
    };
    let best = (0..ROUNDS).map(time).min().unwrap_or_default();
    let per_kilobyte = best.as_secs_f64() * 1e9 / bytes as f64;
    println!("{name}: {bytes} bytes in {best:.0?}, {per_kilobyte:.1} µs per KB");
}

fn application(n: usize) -> Value {
    json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": {
            "name": format!("shop-cluster-{n}"),
            "namespace": "argocd",
            "labels": {"app.kubernetes.io/name": "shop", "region": "eu-west-1", "wave": "2"},
            "finalizers": ["resources-finalizer.argocd.argoproj.io"],
        },
        "spec": {
            "project": "default",
            "destination": {"namespace": "shop", "server": format!("https://c{n}.example.com:6443")},
            "source": {
                "repoURL": "https://git.example.com/platform/shop.git",
                "path": "charts/shop",
                "targetRevision": "1.24.0",
                "helm": {
                    "values": format!("cluster: c{n}\nreplicas: 3\n"),
                    "parameters": [{"name": "ingress.enabled", "value": "true"}],
                },
            },
            "syncPolicy": {
                "automated": {"prune": true, "selfHeal": true},
                "retry": {"limit": 5},
                "syncOptions": ["CreateNamespace=true"],
            },
        },
    })
}
