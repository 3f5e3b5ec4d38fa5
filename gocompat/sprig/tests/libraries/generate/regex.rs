use go_testkit::{Pick, Rng};

use super::{damage, literal, word, words};

const ATOMS: &str = r"a a a b b c ab A k s é σ . . ^ $ \b \B \A \z \d \D \w \W \s \S \. \n \x61 \141
    \x{e9} \x{FFFD} \Qa.\E [ab] [^a] [a-c] []a] [\w-.] [^\W] [[:alpha:]] [[:^lower:]\d] [K-S] [^\n]
    \pL \p{Lu} \PL \p{Greek} \p{^Ll} [\p{Nd}x] [^\p{Any}] (?i) (?s) (?m) (?U) (?-i) { a{,2} - ␣";
const REPEATS: &str = "* * + + ? ? *? +? ?? {0} {1} {2} {0,} {2,} {0,2} {1,3} {1,2}? {0,}? {40}";
const OPENINGS: &str = "( ( ( (?: (?: (?i: (?s-i: (?P<n> (?<m> (?P<1>";
const NOISE: &str = r"( ) [ ] { } \ * + ? | - ^ , : < > P p Q E x 0 1 8 C Z (? (?P< [: :] \p{ \x{
    {1001} {01} {2,1} 99999999999 110000 é ¤ ` ⏎ i U _ ␣";
const TEXT: &str = "a a a a b b b c ab A B k K \u{212A} ſ S é É σ ς Σ 1 _ . - ␣ ⏎ ¤ \u{FFFD} 😀";
const TEMPLATE: &str = "$0 $1 $2 $3 ${1} ${2} $n ${m} $$ $ ${ } $01 $1x $é < > | x ¤ $9999999999";

pub fn call(rng: &mut Rng) -> String {
    let mut pattern = pattern(rng, 3);
    if rng.one_in(3) {
        pattern = damage(rng, &pattern, NOISE);
    }
    let arguments = format!("{} {}", literal(&pattern), literal(&words(rng, TEXT, 10)));
    let (prefix, count) = (word(rng, "regex mustRegex"), word(rng, "-1 -1 -1 0 1 2 3"));
    let template = literal(&words(rng, TEMPLATE, 4));
    let shown = word(rng, r#"printf("%#v") printf("%#v") toJson"#).replace(['(', ')'], " ");
    match rng.u8(..12) {
        0 => format!("{prefix}Match {arguments}"),
        1 => format!("{prefix}Find {arguments}"),
        2 => format!("{prefix}FindAll {arguments} {count} | {shown}"),
        3 | 4 => format!("{prefix}Split {arguments} {count} | {shown}"),
        5 => format!("slice ({prefix}{} {arguments} {count}) 0 4", word(rng, "FindAll Split")),
        6 => format!("{prefix}ReplaceAllLiteral {arguments} {template}"),
        7 if rng.one_in(5) => format!("regexQuoteMeta {}", literal(&pattern)),
        7 | 8 => format!("{prefix}ReplaceAll {arguments} {template}"),
        _ => format!(r#"{prefix}ReplaceAll {arguments} "<$0|$1|$2|$3>""#),
    }
}

fn pattern(rng: &mut Rng, depth: u8) -> String {
    let alternatives = if rng.one_in(3) { rng.u8(2..4) } else { 1 };
    let mut sequence = || (0..rng.u8(..4)).map(|_| item(rng, depth)).collect::<String>();
    (0..alternatives).map(|_| sequence()).collect::<Vec<_>>().join("|")
}

fn item(rng: &mut Rng, depth: u8) -> String {
    let atom = match depth > 0 && rng.one_in(3) {
        true => format!("{}{})", word(rng, OPENINGS), pattern(rng, depth - 1)),
        false => word(rng, ATOMS).replace('␣', " "),
    };
    atom + if rng.bool() { word(rng, REPEATS) } else { "" }
}
