//! Runaway templates, each run on the stack that a module has.

use std::thread;

use go_template::{Limit, limits};
use go_testkit::{Answer, json};

use crate::render::answer;

const CYCLE: &str =
    "{{ $a := dict }}{{ $_ := set $a `a` $a }}{{ $b := dict }}{{ $_ := set $b `a` $b }}";

fn render(template: &str) -> Result<Answer, Limit> {
    let request = json!({"template": template});
    let small_stack = thread::Builder::new().stack_size(1 << 20);
    small_stack.spawn(move || answer(&request)).unwrap().join().unwrap()
}

#[track_caller]
fn assert_refused(limit: Limit, prelude: &str, actions: &[&str]) {
    for action in actions {
        assert_eq!(render(&format!("{prelude}{{{{ {action} }}}}")), Err(limit), "{action}");
    }
}

/// Sets `$a` and `$b` to equal values by applying `step` to each, where it is `$v`.
fn built_twice(rounds: usize, step: &str) -> String {
    let build = |name| {
        format!(
            "{{{{ {name} := 1 }}}}{{{{ range {rounds} }}}}{{{{ {name} = {step} }}}}{{{{ end }}}}"
        )
        .replace("$v", name)
    };
    build("$a") + &build("$b")
}

#[test]
fn huge_lists_are_refused() {
    let actions = [
        "until 1000000000",
        "untilStep 0 -9223372036854775807 -1",
        "untilStep 1 9223372036854775807 4",
        "seq 1000000000",
        "concat (until 600000) (until 600000)",
        "splitList `` (repeat 1000002 `a`)",
    ];
    assert_refused(Limit::Items, "", &actions);
}

#[test]
fn huge_strings_are_refused() {
    let actions = [
        "repeat 9223372036854775807 `ab`",
        "indent 1000000000 `a`",
        "nindent 1000000 (repeat 99 \"\\n\")",
        "replace `a` $big $big",
        "replace `` $big $big",
        "wrapWith 1 $big $big",
        "join $big (until 99)",
        "printf (repeat 99 `%[1]s`) $big",
        "print $big (repeat 16777216 `a`)",
        "range 99 }}{{ $big }}{{ end",
        "range 99 }}{{ $big = cat $big $big }}{{ end",
    ];
    assert_refused(Limit::StringBytes, "{{ $big := repeat 1000000 `a` }}", &actions);
}

#[test]
fn cyclic_and_deep_values_are_refused() {
    let walks = [
        "$a",
        "toJson $a",
        "quote $a",
        "deepCopy $a",
        "deepEqual $a $b",
        "merge $a $b",
        "uniq (list $a $b)",
    ];
    assert_refused(Limit::ValueDepth, CYCLE, &walks);
    assert_refused(Limit::ValueDepth, &built_twice(limits::VALUE_DEPTH + 1, "dict `a` $v"), &walks);
    assert_refused(Limit::ValueDepth, "", &["fromJson (repeat 1000000 `[`)"]);
}

#[test]
fn values_that_unfold_exponentially_are_refused() {
    let bomb = built_twice(30, "dict `a` $v `b` $v `c` $v `d` $v");
    assert_refused(Limit::Items, &bomb, &["deepCopy $a", "deepEqual $a $b", "merge $a $b"]);
    let text = "{{ $a := repeat 9999 `a` }}{{ range 99 }}{{ $a = list $a $a }}{{ end }}";
    assert_refused(Limit::StringBytes, text, &["$a", "toJson $a"]);
}

#[test]
fn endless_work_is_refused() {
    let actions =
        ["range 1000000000000 }}{{ end", "range 1000000 }}{{ $_ := repeat 16000000 `a` }}{{ end"];
    assert_refused(Limit::Steps, "", &actions);
}

#[test]
fn recursion_through_many_blocks_is_refused() {
    let body =
        format!("{}{{{{ template `base` }}}}{}", "{{ if 1 }}".repeat(9), "{{ end }}".repeat(9));
    assert_eq!(render(&body), Err(Limit::Stack));
}

#[test]
fn too_many_parentheses_or_variables_do_not_parse() {
    assert_refused(Limit::Parentheses, "", &[&"(".repeat(100_000)]);
    let declarations: String =
        (0..=limits::VARIABLES).map(|n| format!("{{{{$v{n} := 1}}}}")).collect();
    assert_eq!(render(&declarations), Err(Limit::Variables));
}

#[test]
fn the_deepest_value_can_be_used_in_the_deepest_expression() {
    let value = built_twice(limits::VALUE_DEPTH, "dict `a` $v");
    let uses = "deepEqual $b (merge (deepCopy (fromJson (toJson $a))) $b) | print $a | len";
    let (open, close) =
        ("print (".repeat(limits::PARENTHESES - 4), ")".repeat(limits::PARENTHESES - 4));
    let length = "map[a:]".len() * limits::VALUE_DEPTH + "1 false".len();
    assert_eq!(
        render(&format!("{value}{{{{ {open}{uses}{close} }}}}")),
        Ok(Ok(length.to_string().into()))
    );
}

#[test]
fn blocks_and_unprinted_values_nest_without_limit() {
    let blocks = format!("{}x{}", "{{if 1}}".repeat(20_000), "{{end}}".repeat(20_000));
    let chain = format!("{{{{if 0}}}}{}{{{{else}}}}x{{{{end}}}}", "{{else if 0}}".repeat(20_000));
    let value = built_twice(20_000, "list (dict `a` $v)") + "x";
    for template in [blocks, chain, value] {
        assert_eq!(render(&template), Ok(Ok("x".into())));
    }
}
