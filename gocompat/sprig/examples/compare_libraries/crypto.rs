//! Random calls of the key, certificate, password and cipher functions.

use go_encoding::{base64, pem};
use go_testkit::{Json, Pick, Rng, json};

use crate::generate::{damage, literal, plain, word, words};
use crate::render::for_verifying;

/// Keys and authorities made for these tests by Sprig and by OpenSSL. They guard nothing.
const SAMPLES: &str = include_str!("samples.json");
const LABELS: [&str; 6] =
    ["PRIVATE KEY", "RSA PRIVATE KEY", "EC PRIVATE KEY", "DSA PRIVATE KEY", "X PRIVATE KEY", "X"];

pub fn request(rng: &mut Rng) -> Json {
    let password = words(rng, "a b 1 : é ␣ 0123456789abcdef", 8);
    let (secret, text) = (literal(&password), literal(&words(rng, "a é ¤ 0123456789", 6)));
    let action = match rng.u8(..100) {
        0 => format!("{} {secret}", rng.pick(&["bcrypt", "htpasswd `me`"])),
        1 => {
            let kind = word(rng, "maximum long long long medium short basic pin other");
            return plain(&format!(
                "derivePassword {} `{kind}` {secret} {text} `a.org`",
                rng.u32(..)
            ));
        }
        2..10 => format!("encryptAES {secret} {text}"),
        10..25 => {
            let len = rng.pick(&[0, 14, 15, 16, 20, 32, 48, 320]);
            let bytes: Vec<u8> = (0..len).map(|_| rng.u8(..)).collect();
            let text = literal(&damage(rng, &base64::encode(&bytes), "= A ⏎ ⏎ !"));
            return plain(&format!("decryptAES {secret} {text}"));
        }
        25..30 => {
            let kind =
                if rng.one_in(20) { word(rng, "rsa dsa") } else { word(rng, "ecdsa ed25519") };
            return verified(rng, plain(&format!("genPrivateKey `{kind}`")));
        }
        _ => return certificate(rng),
    };
    let mut request = plain(&action);
    request["password"] = password.clone().into();
    if password.len() > 72 && !action.starts_with("encrypt") {
        request
    } else {
        verified(rng, request)
    }
}

fn verified(rng: &mut Rng, mut request: Json) -> Json {
    request["seed"] = rng.u32(..).into();
    for_verifying(request)
}

fn certificate(rng: &mut Rng) -> Json {
    let samples: Json = serde_json::from_str(SAMPLES).unwrap();
    let mut sample = |kind: &str| rng.choice(samples[kind].as_object().unwrap().values()).unwrap();
    let (key, authority, stranger) = (sample("keys"), sample("authorities"), sample("keys"));
    let authority_key = if rng.one_in(8) { stranger } else { &authority["key"] };
    let data = json!({
        "key": perhaps_broken(rng, key),
        "ca": perhaps_broken(rng, &authority["certificate"]),
        "caKey": perhaps_broken(rng, authority_key),
    });
    let name = literal(&words(rng, "ca ca ca a.org a.org * & é ␣ _ ' ¤", 2));
    let ips =
        list(rng, "10.0.0.1 10.0.0.1 ::1 ::ffff:1.2.3.4 1:2:3:4:5:6:7:: 01.2.3.4 fe80::1%e x");
    let dns = list(rng, "a.org a.org a.org *.b.org localhost a_b é");
    let days = word(rng, "0 1 365 365 -1 9000 36500 200000");
    let (with_key, key) = if rng.one_in(40) { ("", "") } else { ("WithKey", ".key") };
    let call = match rng.u8(..3) {
        0 => format!("genCA{with_key} {name} {days}"),
        1 => format!("genSelfSignedCert{with_key} {name} {ips} {dns} {days}"),
        _ => format!("genSignedCert{with_key} {name} {ips} {dns} {days} $ca"),
    };
    let issuer = match call.ends_with("$ca") {
        true => "{{ $ca := buildCustomCert (b64enc .ca) (b64enc .caKey) }}{{ .sound }}",
        false => "",
    };
    let template =
        format!("{issuer}{{{{ with {call} {key} }}}}{{{{ .Cert }}}}{{{{ .Key }}}}{{{{ end }}}}");
    let mut request = json!({"op": "template", "template": template, "data": data});
    request["data"]["sound"] = authority["certificate"].clone();
    verified(rng, request)
}

fn list(rng: &mut Rng, choices: &str) -> String {
    let item = |rng: &mut Rng| match rng.one_in(20) {
        true => word(rng, "1 nil list").into(),
        false => literal(word(rng, choices)),
    };
    format!("(list {})", (0..rng.u8(..3)).map(|_| item(rng)).collect::<Vec<_>>().join(" "))
}

/// Relabels the block, cuts or lengthens its content, or damages the text around that.
fn perhaps_broken(rng: &mut Rng, sample: &Json) -> String {
    let text = sample.as_str().unwrap();
    let pem::Block { label, mut bytes } = pem::decode(text.as_bytes()).unwrap();
    match rng.u8(..24) {
        0 | 1 => return pem::encode(rng.pick(&LABELS), &bytes),
        2 => bytes.truncate(rng.usize(..bytes.len()) >> rng.u8(..8)),
        3 => bytes.push(0),
        4 | 5 => {
            let mut lines: Vec<String> = text.lines().map(String::from).collect();
            let at = rng.pick(&[0, 1, lines.len() - 1]);
            let extra = words(rng, "␣ ⏎ A:␣b⏎ ! -----BEGIN␣X-----⏎ -----END␣X-----⏎", 2);
            lines[at] = if rng.bool() { extra + &lines[at] } else { lines[at].clone() + &extra };
            return lines.join(rng.pick(&["\n", "\r\n"]));
        }
        _ => {}
    }
    pem::encode(str::from_utf8(label).unwrap(), &bytes)
}
