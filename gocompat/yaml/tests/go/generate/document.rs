//! Documents in every style, most of them sound.

use go_testkit::{Pick, Rng};

use super::value::{string, typed};
use super::{several, word};

const TAGS: &str = "!!str !!str !!int !!float !!bool !!null !!binary !!timestamp !!map !!seq !!merge ! \
    !local !e!int !<tag:yaml.org,2002:int> !<!!int> !%C3%A9 !!%73tr";

const ESCAPES: &str =
    r#"\n \t \\ \" \' \0 \a \b \e \f \v \r \N \_ \L \P \x41 \xe9 \u263A \U0001F600 \u0085"#;

pub fn document(rng: &mut Rng) -> String {
    let prologue = match rng.u8(..20) {
        0 => "%YAML 1.1\n%TAG !e! tag:yaml.org,2002:\n---\n",
        1 => rng.pick(&[
            "%TAG ! tag:yaml.org,2002:\n--- ",
            "%TAG !! x # c\n---\n",
            "%YAML 1.2\n---\n",
        ]),
        2 | 3 => rng.pick(&["---\n", "# head\n", "\n\n", "--- # c\n"]),
        _ => "",
    };
    let mut writer = Writer { rng, anchors: Vec::new() };
    let body = match writer.rng.u8(..8) {
        0 => writer.flow(2, 0),
        1 => writer.block(0, 0),
        _ => writer.collection(3, 0),
    };
    [prologue, &body, rng.pick(&["\n", "\n", "\n", "", "\n...\n", "\n---\nb: [", "\n# foot\n"])]
        .concat()
}

struct Writer<'r> {
    rng: &'r mut Rng,
    anchors: Vec<&'static str>,
}

impl Writer<'_> {
    fn collection(&mut self, depth: u8, indent: usize) -> String {
        let is_list = self.rng.one_in(3);
        let entries = (0..self.rng.u8(1..4)).map(|_| {
            let entry = if is_list { self.item(depth, indent) } else { self.entry(depth, indent) };
            let after = self.rng.pick(&[" # c", "\n", "\n# c", "\n  # c\n\t# d", " ", "\t# c"]);
            entry + if self.rng.one_in(8) { after } else { "" }
        });
        entries.collect::<Vec<_>>().join(&line(indent))
    }

    fn item(&mut self, depth: u8, indent: usize) -> String {
        match self.rng.u8(..3) {
            0 if depth > 0 => format!("- {}", self.collection(depth - 1, indent + 2)),
            _ => format!("- {}", self.block(depth, indent)),
        }
    }

    fn entry(&mut self, depth: u8, indent: usize) -> String {
        match self.rng.u8(..16) {
            0 => format!(
                "? {}{}: {}",
                self.block(depth / 3, indent),
                line(indent),
                self.block(depth, indent)
            ),
            1 => format!("<<: {}", self.merge(indent)),
            2 => format!("{}:{}{}", self.key(), line(indent), self.item(depth, indent)),
            _ => format!("{}: {}", self.key(), self.block(depth, indent)),
        }
    }

    fn merge(&mut self, indent: usize) -> String {
        let is_list = self.rng.bool();
        let mut source = || match self.rng.u8(..3) {
            0 if !self.anchors.is_empty() => self.alias(),
            _ => self.properties() + &self.flow_collection("{}", 1, indent),
        };
        if is_list { format!("[{}, {}]", source(), source()) } else { source() }
    }

    fn key(&mut self) -> String {
        match self.rng.u8(..40) {
            0 | 1 => self.flow(1, 0),
            2..6 => typed(self.rng),
            6 if self.rng.one_in(8) => "é".repeat(self.rng.usize(1022..1028)),
            _ => word(self.rng, "a b c d e f g h name kind a1 a10 a2 'q' \"r\" x.y/z").into(),
        }
    }

    fn block(&mut self, depth: u8, indent: usize) -> String {
        let inner = indent + self.rng.usize(1..4);
        match self.rng.u8(..10) {
            0..3 if depth > 0 => {
                self.properties() + &line(inner) + &self.collection(depth - 1, inner)
            }
            3 => self.properties() + &self.block_scalar(inner),
            _ => self.flow(depth.min(2), inner),
        }
    }

    fn block_scalar(&mut self, indent: usize) -> String {
        let header = word(self.rng, "| | > > |- |+ >- >+ |1 >1- |+1");
        let texts = ["", "", "text", "two words", " deeper", "\ttab", "# c", "a: b ", "x\u{2028}"];
        header.to_owned() + &several(self.rng, 5, |rng| line(indent) + rng.pick(&texts))
    }

    fn flow(&mut self, depth: u8, indent: usize) -> String {
        if self.rng.one_in(8) && !self.anchors.is_empty() {
            return self.alias();
        }
        let properties = self.properties();
        let gap = |rng: &mut Rng| match rng.u8(..8) {
            0 => line(indent),
            1 => rng.pick(&[" \n", "\n\n", "\u{85}", "\u{2029}", "\\"]).to_owned() + &line(indent),
            _ => rng.pick(&["", " ", " ", "  ", "\t"]).into(),
        };
        let mut words = |words| several(self.rng, 4, |rng| word(rng, words).to_owned() + &gap(rng));
        let (plain, single, double) =
            (words("a b é a:b a#b -x 1 'q' * %"), words("a '' \" # :"), words(ESCAPES));
        let content = match self.rng.u8(..12) {
            0 | 1 if depth > 0 => self.flow_collection("[]", depth, indent),
            2 if depth > 0 => self.flow_collection("{}", depth, indent),
            3 => format!("'{single}'"),
            4 => format!("\"{double}\""),
            5 => serde_json::to_string(&string(self.rng)).unwrap(),
            6 => word(self.rng, "aGk= /w== aGk aGl= a=== /////////////////////////////////////////////////////////////////////w==").into(),
            7..9 => format!("w{plain}"),
            _ => typed(self.rng),
        };
        properties + &content
    }

    fn flow_collection(&mut self, brackets: &str, depth: u8, indent: usize) -> String {
        let pairs = if brackets == "{}" { 9 } else { 1 };
        let entries: Vec<_> = (0..self.rng.u8(..4))
            .map(|_| match self.rng.u8(..10) < pairs {
                true => {
                    let mark = self.rng.pick(&["", "", "", "", "", "", "? "]);
                    format!("{mark}{}: {}", self.key(), self.flow(depth - 1, indent))
                }
                false => self.flow(depth - 1, indent),
            })
            .collect();
        let comma = self.rng.pick(&[", ", ", ", ",", ",\n", " # c\n  , "]);
        [&brackets[..1], &entries.join(comma), self.rng.pick(&["", "", " ", ","]), &brackets[1..]]
            .concat()
    }

    fn properties(&mut self) -> String {
        let mut properties = Vec::new();
        if self.rng.one_in(6) {
            let name = word(self.rng, "p q r s-1");
            self.anchors.push(name);
            properties.push(format!("&{name} "));
        }
        if self.rng.one_in(20) {
            properties.push(format!("{} ", word(self.rng, TAGS)));
        }
        self.rng.shuffle(&mut properties);
        properties.concat()
    }

    fn alias(&mut self) -> String {
        format!("*{}", self.rng.pick(&self.anchors))
    }
}

fn line(indent: usize) -> String {
    format!("\n{:indent$}", "")
}
