//! Compares random calls of the functions that rest on other libraries with Go:
//! `compare_libraries [COUNT [FIRST_SEED]]`.

mod crypto;
#[path = "../../tests/libraries/generate/mod.rs"]
mod generate;
#[path = "../../tests/libraries/render.rs"]
mod render;

use go_testkit::{Pick, Rng};

fn main() -> std::process::ExitCode {
    let request =
        |rng: &mut Rng| if rng.one_in(25) { crypto::request(rng) } else { generate::request(rng) };
    go_testkit::compare_with_go(request, |request| Some(render::answer(request)))
}
