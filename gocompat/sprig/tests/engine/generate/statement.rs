//! Random templates.

use go_testkit::Pick;

use super::Generator;

const VARIABLES: [&str; 3] = ["$x", "$y", "$é"];

impl Generator<'_> {
    pub fn template(&mut self) -> String {
        let mut template = String::new();
        if self.rng.one_in(3) {
            let name = self.rng.pick(&["t", "t", "t", "t", "base"]);
            template += &(self.action(&format!("define \"{name}\"")) + &self.definition(1));
        }
        template += &self.block(2, false);
        // Shows what the functions changed in place.
        template + self.rng.pick(&["", "{{$.map}}{{$.nested}}{{$.segments}}"])
    }

    fn definition(&mut self, depth: u8) -> String {
        let outer = std::mem::replace(&mut self.variables, vec!["$"]);
        let body = self.block(depth, false);
        self.variables = outer;
        body + "{{end}}"
    }

    fn action(&mut self, inside: &str) -> String {
        let open = self.rng.pick(&["{{", "{{ ", "{{ ", "{{- ", "{{\n"]);
        [open, inside, self.rng.pick(&["}}", " }}", " }}", " -}}", "\n -}}"])].concat()
    }

    fn block(&mut self, depth: u8, in_loop: bool) -> String {
        (0..self.rng.u8(..4)).map(|_| self.statement(depth, in_loop)).collect()
    }

    fn statement(&mut self, depth: u8, in_loop: bool) -> String {
        let inside = match self.rng.u8(..if depth == 0 { 20 } else { 32 }) {
            0..4 => return self.rng.concatenation(&["a", "é", " ", "\n", "}", "-"], 4),
            4 => return self.rng.pick(&["{{/* a\nb */}}", " {{- /**/ -}} "]).into(),
            5..8 => {
                let pipeline = self.pipeline('a', 2);
                self.binding() + &pipeline
            }
            8 if in_loop => self.rng.pick(&["break", "continue"]).into(),
            9 if depth > 1 => format!("template \"t\" {}", self.pipeline('a', 1)),
            10..14 => self.rng.pick(&self.variables).into(),
            14 => self.rng.pick(&[".", ".a", "len .", "upper .", "slice $.list .", "$x.a"]).into(),
            8..20 => self.pipeline('a', 2),
            20 => return self.action("block \"b\" $") + &self.definition(depth - 1),
            _ => return self.control(depth - 1, in_loop),
        };
        self.action(&inside)
    }

    fn binding(&mut self) -> String {
        if self.variables.len() > 1 && self.rng.one_in(3) {
            return format!("{} = ", self.rng.pick(&self.variables));
        }
        format!("{} := ", self.declare())
    }

    fn declare(&mut self) -> &'static str {
        let name = self.rng.pick(&VARIABLES);
        self.variables.push(name);
        name
    }

    fn control(&mut self, depth: u8, in_loop: bool) -> String {
        let outer = self.variables.len();
        let keyword = self.rng.pick(&["if", "with", "range", "range"]);
        let is_range = keyword == "range";
        let wanted = if is_range { self.rng.pick(&['l', 'l', 'm', 'm', 'i', 'a']) } else { 'a' };
        let pipeline = self.pipeline(wanted, 1);
        let bindings = match self.rng.u8(..3) {
            0 if is_range => format!("{}, {}", self.declare(), self.binding()),
            1 => self.binding(),
            _ => String::new(),
        };
        let mut control = self.action(&format!("{keyword} {bindings}{pipeline}"));
        control += &self.block(depth, in_loop || is_range);
        while !is_range && self.rng.one_in(4) {
            let condition = self.pipeline('b', 1);
            control +=
                &(self.action(&format!("else {keyword} {condition}")) + &self.block(0, in_loop));
        }
        if self.rng.one_in(3) {
            control += &(self.action("else") + &self.block(depth, in_loop));
        }
        self.variables.truncate(outer);
        control + &self.action("end")
    }
}
