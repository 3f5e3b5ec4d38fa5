//! Compares random names with Go: `cargo run -p go-names --example compare_names [COUNT [FIRST_SEED]]`.

#[path = "../tests/go/oracle.rs"]
mod oracle;

fn main() -> std::process::ExitCode {
    go_testkit::compare_with_go(oracle::case, |request| Some(oracle::answer(request)))
}
