//! Reads a pattern from left to right and writes its code on the way.

mod classes;
mod cursor;
mod escape;
mod groups;
mod repeats;

use crate::class::{Class, MAX_RUNE};
use crate::program::{Assertion, Fragment, Instruction, Program};
use crate::{Error, MAX_SIZE, Problem, unicode};
use cursor::Cursor;
use groups::{Flags, Group};

/// Go's limit on the height of a pattern's tree.
const MAX_DEPTH: usize = 1000;

pub fn compile(pattern: &[u8]) -> Result<Program, Error> {
    let mut parser = Parser {
        pattern,
        input: Cursor::new(pattern),
        flags: Flags::default(),
        group: Group::default(),
        enclosing: Vec::new(),
        classes: Vec::new(),
        names: vec![Vec::new()],
        size: 0,
    };
    parser.charge(pattern.len())?;
    while !parser.input.is_empty() {
        parser.item()?;
        parser.repeats()?;
    }
    if !parser.enclosing.is_empty() {
        return Err(Problem::OpenGroup.at(pattern));
    }
    Ok(Program { code: parser.group.finish().code, classes: parser.classes, names: parser.names })
}

struct Parser<'a> {
    pattern: &'a [u8],
    input: Cursor<'a>,
    flags: Flags,
    group: Group,
    /// The groups around `group`, each with the flags to return to.
    enclosing: Vec<(Group, Flags)>,
    classes: Vec<Class>,
    names: Vec<Vec<u8>>,
    size: usize,
}

impl Parser<'_> {
    fn item(&mut self) -> Result<(), Error> {
        if self.input.clone().repeat().is_some() {
            return Ok(());
        }
        if let Some(assertion) = self.assertion() {
            self.group.push(Instruction::Assert(assertion).into());
            return Ok(());
        }
        if let Some(class) = self.escaped_class()? {
            return self.push_class(class);
        }
        let start = self.input;
        if self.input.eat("(") {
            self.open_group(start)
        } else if self.input.eat(")") {
            self.close_group()
        } else if self.input.eat("|") {
            self.group.start_alternative();
            Ok(())
        } else if self.input.eat("[") {
            let class = self.bracketed_class(start)?;
            self.push_class(class)
        } else if self.input.eat(".") {
            let any = Class::new(vec![(0, MAX_RUNE)]);
            self.push_class(if self.flags.dot_all { any } else { Class::ascii(b"\n\n").negated() })
        } else if self.input.eat(r"\Q") {
            let mut quoted = self.input.take_until(r"\E").unwrap_or_else(|| self.input.take_all());
            while !quoted.is_empty() {
                self.push_rune(quoted.rune()?.into())?;
            }
            Ok(())
        } else {
            let rune = escape::literal(&mut self.input)?;
            self.push_rune(rune)
        }
    }

    fn assertion(&mut self) -> Option<Assertion> {
        use Assertion::*;

        let spellings = [
            ("^", if self.flags.multiline { LineStart } else { TextStart }),
            ("$", if self.flags.multiline { LineEnd } else { TextEnd }),
            (r"\A", TextStart),
            (r"\z", TextEnd),
            (r"\b", WordBoundary),
            (r"\B", NoWordBoundary),
        ];
        spellings
            .into_iter()
            .find_map(|(text, assertion)| self.input.eat(text).then_some(assertion))
    }

    fn push_rune(&mut self, rune: u32) -> Result<(), Error> {
        if self.flags.ignore_case {
            return self.push_class(self.cased(Class::new(vec![(rune, rune)])));
        }
        self.group.push(Instruction::Rune(rune).into());
        Ok(())
    }

    fn push_class(&mut self, class: Class) -> Result<(), Error> {
        self.charge(class.ranges().len())?;
        self.group.push(Instruction::Class(self.classes.len() as u32).into());
        self.classes.push(class);
        Ok(())
    }

    fn push_nested(&mut self, fragment: Fragment) -> Result<(), Error> {
        if fragment.depth >= MAX_DEPTH {
            return Err(Problem::TooDeep.at(self.pattern));
        }
        self.group.push(fragment);
        Ok(())
    }

    fn cased(&self, class: Class) -> Class {
        if self.flags.ignore_case { unicode::with_other_cases(&class) } else { class }
    }

    /// Code is charged each time it is copied, so the limit bounds time as well as memory.
    fn charge(&mut self, size: usize) -> Result<(), Error> {
        self.size = self.size.saturating_add(size);
        if self.size > MAX_SIZE { Err(Error::TooLarge) } else { Ok(()) }
    }
}
