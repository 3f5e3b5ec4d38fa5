//! Compares random cases with Go and git, 25 patterns each:
//! `cargo run -p go-glob --example compare_globs [COUNT [FIRST_SEED]]`.

#[path = "../tests/go/answer.rs"]
mod answer;
#[path = "../tests/go/generate.rs"]
mod generate;

fn main() -> std::process::ExitCode {
    go_testkit::compare_with_go(generate::case, |request| Some(answer::answer(request)))
}
