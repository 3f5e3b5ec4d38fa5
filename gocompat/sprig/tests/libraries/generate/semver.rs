use go_testkit::{Pick, Rng};

use super::{damage, literal, word, words};

const NUMBERS: &str = "0 0 0 1 1 1 1 2 2 3";
const PRERELEASES: &str = "-0 -1 -a -a.1 -a.b -a.10 -a.2 -rc1 -A -a- -18446744073709551616";
const NOISE: &str = "v V . - + x X * | || , ␣ ␣-␣ 0 01 a = > ~ ^ ! é ¤ ⏎ 18446744073709551615 9";
const PROPERTIES: &str = "Major Minor Patch Prerelease Metadata String Original Value MarshalText
    MarshalJSON IncMajor IncMinor IncPatch IncPatch.IncPatch IncMinor.Original IncMajor.Major major";
const COMPARISONS: &str = "Compare Equal LessThan LessThanEqual GreaterThan GreaterThanEqual";

pub fn call(rng: &mut Rng) -> String {
    let [a, b] = [(); 2].map(|()| literal(&sometimes_damaged(rng, |rng| version(rng, NUMBERS))));
    match rng.u8(..10) {
        0 => format!("(semver {a}).{}", word(rng, PROPERTIES)),
        1 | 2 => format!("(semver {a}).{} (semver {b})", word(rng, COMPARISONS)),
        3 => {
            let part = literal(&words(rng, "a 1 0 . - + é", 4));
            format!("(semver {a}).{} {part} | toJson", word(rng, "SetPrerelease SetMetadata"))
        }
        4 => format!(r#"semver {a} | printf "%{}""#, word(rng, "v s q d +v #v T")),
        _ => format!("semverCompare {} {a}", literal(&sometimes_damaged(rng, constraint))),
    }
}

fn sometimes_damaged(rng: &mut Rng, make: fn(&mut Rng) -> String) -> String {
    let text = make(rng);
    if rng.one_in(3) { damage(rng, &text, NOISE) } else { text }
}

fn version(rng: &mut Rng, numbers: &str) -> String {
    let numbers: Vec<_> = (0..rng.pick(&[1, 2, 3, 3, 3])).map(|_| word(rng, numbers)).collect();
    let mut optional = |choices| if rng.one_in(3) { word(rng, choices) } else { "" };
    [optional("v"), &numbers.join("."), optional(PRERELEASES), optional("+b +0.01")].concat()
}

fn constraint(rng: &mut Rng) -> String {
    let bound = |rng: &mut Rng| version(rng, &format!("{NUMBERS} x X *"));
    let operator = words(rng, "= != != > < >= => <= =< ~ ~ ~> ^ ^ >=␣", 1);
    let first = match rng.one_in(8) {
        true => format!("{} - {}", bound(rng), bound(rng)),
        false => operator + &bound(rng),
    };
    match rng.one_in(3) {
        true => first + rng.pick(&[" ", ",", ", ", " || ", "||"]) + &constraint(rng),
        false => first,
    }
}
