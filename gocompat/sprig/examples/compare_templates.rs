//! Compares random templates and data with Go: `compare_templates [COUNT [FIRST_SEED]]`.

#[path = "../tests/engine/generate/mod.rs"]
mod generate;
#[path = "../tests/engine/render.rs"]
mod render;

fn main() -> std::process::ExitCode {
    go_testkit::compare_with_go(generate::request, |request| render::answer(request).ok())
}
