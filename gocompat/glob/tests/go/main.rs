//! Checks against answers recorded from Go and git, and of what they have no answer for.

mod answer;
mod generate;

use go_glob::{BadPathspec, BadPattern, Pathspec, doublestar_match, path_match};
use go_testkit::{Rng, check_cases};

#[test]
fn path_patterns_match_as_in_go() {
    check_cases("tests/cases/path.jsonl", answer::answer);
}

#[test]
fn doublestar_patterns_select_what_go_finds() {
    check_cases("tests/cases/doublestar.jsonl", answer::answer);
}

#[test]
fn pathspecs_select_what_git_lists() {
    check_cases("tests/cases/pathspec.jsonl", answer::answer);
}

#[test]
fn every_pattern_gets_an_answer() {
    for seed in 0..60 {
        let request = generate::case(&mut Rng::with_seed(seed));
        let answers = answer::answer(&request).unwrap();
        for pattern in request["patterns"].as_array().unwrap() {
            let answer = &answers[pattern.as_str().unwrap()];
            assert!(answer.is_array() || answer.as_str().is_some_and(|error| !error.is_empty()));
        }
    }
}

#[test]
fn an_escaped_path_selects_itself_alone() {
    for seed in 0..50 {
        let files = generate::files(&mut Rng::with_seed(seed));
        for wanted in &files {
            let pattern = wanted.replace('*', "\\*").replace('[', "\\[");
            let pathspec = Pathspec::parse(&pattern).unwrap();
            for file in &files {
                assert_eq!(path_match(&pattern, file), Ok(file == wanted));
                assert_eq!(doublestar_match(&pattern, file), Ok(file == wanted));
                assert_eq!(pathspec.matches(file), file == wanted);
            }
        }
    }
}

#[test]
fn many_stars_do_not_backtrack_without_end() {
    for (piece, path) in [("*a", "a".repeat(300)), ("**/a/", "a/".repeat(300) + "a")] {
        let pattern = piece.repeat(100) + "b";
        assert_eq!(path_match(&pattern, &path), Ok(false));
        assert_eq!(doublestar_match(&pattern, &path), Ok(false));
        for magic in ["", ":(glob)"] {
            assert!(!Pathspec::parse(&format!("{magic}{pattern}")).unwrap().matches(&path));
        }
    }
}

#[test]
fn braces_expand_up_to_a_limit() {
    assert_eq!(doublestar_match(&"{a,b}".repeat(12), &"ab".repeat(6)), Ok(true));
    for pattern in ["{a,b}".repeat(13), "{".repeat(50_000) + "a" + &"}".repeat(50_000)] {
        assert_eq!(doublestar_match(&pattern, "a"), Err(BadPattern::TooManyAlternatives));
    }
}

#[test]
fn pathspecs_that_need_more_than_paths_are_refused() {
    let error = |pathspec| Pathspec::parse(pathspec).unwrap_err();
    assert_eq!(error(":(attr:text)a"), BadPathspec::UnsupportedMagic("attr:text".into()));
    assert_eq!(error("/apps"), BadPathspec::OutsideRepository("/apps".into()));
}

#[test]
fn a_very_long_pathspec_is_refused() {
    assert_eq!(Pathspec::parse(&"[:".repeat(500_000)).err(), Some(BadPathspec::TooLong));
}
