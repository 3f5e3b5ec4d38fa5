use go_encoding::{base32, base64};
use go_testkit::{Pick, Rng};

use super::{damage, literal, word, words};

const URL_NOISE: &str = r#": / // ? # @ [ ] % %2 %25 %41 %2F %20 %C3%A9 . :: * + ␣ ⏎ é ¤ " < ! 0 1 f g
    256 :80 ; = ^"#;
const HOSTS: &str =
    "example.com a.b:80 h:1,i:2 h: [::1] [::1]:443 [fe80::1%25en0] [1:2:3:4:5:6:7:8]
    [::ffff:1.2.3.4] [1:2:3:4:5:6:1.2.3.4] [1:2:3:4:5:6:7::] [10.0.0.1] 10.0.0.1";
const PARTS: &str = "scheme userinfo host hostname path query opaque fragment";

pub fn url(rng: &mut Rng) -> String {
    let pieces = [
        words(rng, "https:// https:// HTTP:// git+ssh:// // mailto: / file:///", 1),
        words(rng, "me@ me:pw@ a%40b:@ :@", 1),
        word(rng, HOSTS).into(),
        words(rng, "/ /a /a%20b /é /a:b ?x=1 ? #top #%41", 3),
    ];
    let text = literal(&damage(rng, &pieces.concat(), URL_NOISE));
    match rng.u8(..4) {
        0 => format!("urlParse {text} | urlJoin"),
        1 => {
            let entries: Vec<_> = (0..rng.u8(..5)).map(|_| url_entry(rng)).collect();
            format!("urlJoin (dict {})", entries.join(" "))
        }
        _ => format!(r#"urlParse {text} | printf "%q""#),
    }
}

fn url_entry(rng: &mut Rng) -> String {
    let text = literal(&words(rng, URL_NOISE, 3));
    let value = if rng.one_in(20) { word(rng, "1 nil true list dict") } else { &text };
    format!("{} {value}", literal(word(rng, PARTS)))
}

pub fn encoding(rng: &mut Rng) -> String {
    let most = rng.pick(&[8, 8, 150]);
    let plain = words(rng, "a b Z 0 ~ ? é ¤ ⏎", most);
    let (function, text) = match rng.u8(..5) {
        0 => (word(rng, "b64enc b32enc sha1sum sha256sum sha512sum adler32sum"), plain),
        1 | 2 => ("b64dec", base64::encode(plain.as_bytes())),
        _ => ("b32dec", base32::encode(plain.as_bytes())),
    };
    format!("{function} {}", literal(&damage(rng, &text, "= = == A B a 7 / - _ ␣ ⏎ ⏎ ¤")))
}

pub fn decimal(rng: &mut Rng) -> String {
    let function = word(rng, "addf subf mulf divf divf add1f");
    let count = if function == "add1f" { 1 } else { rng.u8(..5) };
    let operands: Vec<_> = (0..count).map(|_| operand(rng)).collect();
    format!("{function} {}", operands.join(" "))
}

fn operand(rng: &mut Rng) -> String {
    match rng.u8(..8) {
        0 => {
            word(rng, r#"0 -0.0 1 3 nil true "x" "2.5" "NaN" "-Inf" 5e-324 1e308 2e16 1e23"#).into()
        }
        1 => literal(&format!("{:e}", f64::from_bits(rng.u64(..)))),
        2 => format!("{:?}", f64::from(rng.i32(..)) * 2f64.powi(rng.i32(-40..60))),
        3 => (rng.i64(..) >> rng.u8(..64)).to_string(),
        4 => format!("{:?}", rng.f64()),
        _ => format!("{}e{}", rng.i16(-999..1000), rng.i8(-18..6)),
    }
}
