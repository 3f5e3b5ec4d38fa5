//! Random operands and pipelines, by the type letters of `signatures`.

use go_testkit::Pick;

use super::signatures::{BUILT_IN, SPRIG, Signature};
use super::{Generator, data, text};

const TYPES: [char; 11] = ['s', 's', 'k', 'i', 'f', 'n', 'b', 'l', 'l', 'm', 'm'];

const ODD_NUMBERS: &str = r"0x1F -0x1e 0o17 017 0b11 1_000 'a' '\n' '世' 1e2 1.0 -0 +3 2i 1+2i 3+0i
    0x1p-2 1e21 1e-7 5e-324 1.7976931348623157e308 9223372036854775807 -9223372036854775808
    9223372036854775808 1000000 123456789.0";

const ODD_OPERANDS: &str = "nil . $ .any .null .missing .missing.a .null.a .text.a .map.a .map.b.c
    $.labels.a .labels.z .nested.a.b (.map).a (.null).a";

/// A pointer, two structs, two named integers and a `[]byte`.
pub const OBJECTS: [&str; 6] = [
    r#"(semver "v1.2.3-rc.1")"#,
    r#"(toDate "2006-01-02" "2024-03-05").UTC"#,
    r#"(semver "1.2").IncMinor"#,
    r#"(toDate "2006-01-02" "2024-03-05").Month"#,
    r#"((toDate "05" "00").Sub (toDate "05.000000000" "00.000000002")).Abs"#,
    r#"(semver "1.2").MarshalText"#,
];

impl Generator<'_> {
    /// A pipeline that should give `wanted`.
    pub fn pipeline(&mut self, wanted: char, depth: u8) -> String {
        let wanted = self.narrow(wanted);
        let fitting: Vec<_> = self.signatures().filter(|(result, ..)| *result == wanted).collect();
        if depth == 0 || fitting.is_empty() || self.rng.one_in(4) {
            return self.operand(wanted, depth);
        }
        let signature = self.rng.pick(&fitting);
        self.call(signature, depth - 1)
    }

    /// A call of any function, and of `printf` to show the type of its result.
    pub fn any_call(&mut self) -> String {
        let (format, objects) =
            self.rng.pick(&[("%T %[1]v", &OBJECTS[..]), ("%#v", &OBJECTS[1..])]);
        self.objects = objects;
        let signature = self.rng.pick(&self.signatures().collect::<Vec<_>>());
        format!("{} | printf {format:?}", self.call(signature, 1))
    }

    pub fn printf(&mut self) -> String {
        self.objects = &OBJECTS[2..];
        let format = go_strconv::quote(text::format(self.rng));
        let count = self.rng.pick(&[0, 1, 1, 1, 1, 2, 2, 3]);
        (0..count).fold(format!("printf {format}"), |call, _| {
            let wanted = self.rng.pick(&['a', 'a', 'i', 'f', 's']);
            call + " " + &self.operand(wanted, 1)
        })
    }

    fn signatures(&self) -> impl Iterator<Item = Signature> + use<> {
        BUILT_IN.iter().chain(if self.plain { &[] } else { SPRIG }).copied()
    }

    fn narrow(&mut self, wanted: char) -> char {
        match wanted {
            'a' if !self.rng.one_in(4) => self.rng.pick(&TYPES),
            'n' if !self.rng.one_in(2) => self.rng.pick(&['i', 'f']),
            _ => wanted,
        }
    }

    fn call(&mut self, (_, parameters, names): Signature, depth: u8) -> String {
        let mut types = Vec::new();
        for letter in parameters.chars() {
            let repeated = if letter == '*' { types.pop() } else { None };
            types.extend(repeated.map_or(vec![letter], |t| vec![t; self.rng.usize(..4)]));
        }
        if self.rng.one_in(60) {
            types.resize(self.rng.usize(..4), 'a');
        }
        let piped = if self.rng.one_in(3) { types.pop() } else { None };
        let name = text::one_of(self.rng, names);
        let call =
            types.iter().fold(name.to_owned(), |call, &t| call + " " + &self.operand(t, depth));
        let call = piped.map_or(call.clone(), |t| format!("{} | {call}", self.pipeline(t, depth)));
        // Go gives these in random order.
        if matches!(name, "keys" | "values") { call + " | sortAlpha" } else { call }
    }

    fn operand(&mut self, wanted: char, depth: u8) -> String {
        let wanted = if self.rng.one_in(40) { 'a' } else { wanted };
        if depth > 0 && self.rng.one_in(3) {
            return format!("({})", self.pipeline(wanted, depth));
        }
        if self.variables.len() > 1 && self.rng.one_in(if wanted == 'a' { 2 } else { 12 }) {
            return self.rng.pick(&self.variables).to_owned() + self.rng.pick(&["", "", "", ".a"]);
        }
        if matches!(wanted, 'a' | 'n') && !self.plain && self.rng.one_in(10) {
            let member = self.rng.pick(&["", "", "", "", "", "", ".String", ".major", ".Missing"]);
            return self.rng.pick(self.objects).to_owned() + member;
        }
        let wanted = self.narrow(wanted);
        self.constant(wanted).unwrap_or_else(|| {
            let fields = match wanted {
                's' => "$.text",
                'f' | 'n' => "$.number",
                'b' => "true false $.flag",
                'l' => "$.list $.list $.segments $.rows",
                'm' => "$.map $.map $.map $.other $.other $.nested $.nested $.labels $.missing",
                _ => ODD_OPERANDS,
            };
            text::one_of(self.rng, fields).into()
        })
    }

    fn constant(&mut self, wanted: char) -> Option<String> {
        let rng = &mut *self.rng;
        let text = match wanted {
            'i' | 'f' | 'n' if rng.one_in(8) => return Some(text::one_of(rng, ODD_NUMBERS).into()),
            'i' if rng.bool() => return Some(rng.i8(0..4).to_string()),
            'i' => return Some(rng.i8(-3..16).to_string()),
            'f' if !rng.one_in(3) => return Some(format!("{:?}", f64::from(rng.i16(..)) / 200.0)),
            'n' if rng.one_in(20) => return Some(text::numeric(rng) + "1"),
            'n' if !rng.one_in(4) => text::numeric(rng),
            's' if !rng.one_in(5) => text::words(rng),
            'k' if rng.one_in(8) => text::one_of(rng, "string int map slice _0 []string").into(),
            'k' => rng.pick(&data::KEYS).into(),
            'j' => text::json(rng),
            _ => return None,
        };
        Some(text::literal(rng, &text))
    }
}
