//! Compares random cases with Go: `cargo run -p go-yaml --example compare_yaml [COUNT [FIRST_SEED]]`.

#[path = "../tests/go/answer.rs"]
mod answer;
#[path = "../tests/go/generate/mod.rs"]
mod generate;

fn main() -> std::process::ExitCode {
    go_testkit::compare_with_go(generate::case, |request| Some(answer::answer(request)))
}
