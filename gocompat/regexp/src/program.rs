//! What a pattern compiles to, and how larger pieces are made from smaller ones.

use crate::class::Class;

#[derive(Clone, Debug)]
pub struct Program {
    /// Running off the end is a match.
    pub code: Vec<Instruction>,
    pub classes: Vec<Class>,
    /// The name of each group, or nothing; the first stands for the whole match.
    pub names: Vec<Vec<u8>>,
}

/// Jumps are relative, so code can be moved and copied as it is.
#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Rune(u32),
    Class(u32),
    Assert(Assertion),
    /// Notes the position: a group starts in an even slot and ends in the next.
    Save(u32),
    Jump(i32),
    /// Goes both ways and prefers the first.
    Fork(i32, i32),
}

#[derive(Clone, Copy, Debug)]
pub enum Assertion {
    TextStart,
    TextEnd,
    LineStart,
    LineEnd,
    WordBoundary,
    NoWordBoundary,
}

#[derive(Clone, Copy)]
pub struct Repeat {
    pub min: usize,
    pub max: Option<usize>,
    pub lazy: bool,
}

impl Repeat {
    /// How often the repeated code is written out.
    pub fn copies(self) -> usize {
        self.max.unwrap_or(self.min.max(1))
    }

    /// Chooses between another round and going on.
    fn fork(self, again: i32, onward: i32) -> Instruction {
        if self.lazy { Instruction::Fork(onward, again) } else { Instruction::Fork(again, onward) }
    }
}

/// The code for part of a pattern. The default matches the empty text.
#[derive(Default)]
pub struct Fragment {
    pub code: Vec<Instruction>,
    /// Whether every way through reads a rune.
    consumes: bool,
    /// The largest product of nested repeat counts, or zero without any.
    pub copies: usize,
    /// How deeply groups and repeats nest.
    pub depth: usize,
}

impl From<Instruction> for Fragment {
    fn from(instruction: Instruction) -> Self {
        let consumes = matches!(instruction, Instruction::Rune(_) | Instruction::Class(_));
        Self { code: vec![instruction], consumes, ..Self::default() }
    }
}

impl Fragment {
    pub fn append(&mut self, next: &Self) {
        self.code.extend(&next.code);
        self.consumes |= next.consumes;
        self.copies = self.copies.max(next.copies);
        self.depth = self.depth.max(next.depth);
    }

    /// The first of `earlier` that leads to a match, or else `self`.
    pub fn after_alternatives(self, earlier: &[Self]) -> Self {
        if earlier.is_empty() {
            return self;
        }
        let end = self.len() + earlier.iter().map(|choice| choice.len() + 2).sum::<i32>();
        let mut all = Self::default();
        for choice in earlier {
            all.code.push(Instruction::Fork(1, choice.len() + 2));
            all.append(choice);
            all.code.push(Instruction::Jump(end - all.len()));
        }
        all.append(&self);
        Self { consumes: self.consumes && earlier.iter().all(|choice| choice.consumes), ..all }
    }

    pub fn captured(mut self, group: u32) -> Self {
        self.code.insert(0, Instruction::Save(2 * group));
        self.code.push(Instruction::Save(2 * group + 1));
        Self { depth: self.depth + 1, ..self }
    }

    pub fn repeated(&self, repeat: Repeat) -> Self {
        let len = self.len();
        let mut code = self.code.repeat(repeat.min);
        match repeat.max {
            Some(max) => {
                for remaining in (1..=(max - repeat.min) as i32).rev() {
                    code.push(repeat.fork(1, remaining * (len + 1)));
                    code.extend(&self.code);
                }
            }
            None if repeat.min > 0 => code.push(repeat.fork(-len, 1)),
            None => {
                code.push(repeat.fork(1, len + 2));
                code.extend(&self.code);
                // Back at the first fork, a round that read nothing would be dropped as a repeat.
                let back = Instruction::Jump(-len - 1);
                code.push(if self.consumes { back } else { repeat.fork(-len, 1) });
            }
        }
        Self {
            code,
            consumes: self.consumes && repeat.min > 0,
            copies: self.copies.max(1) * repeat.copies(),
            depth: self.depth + 1,
        }
    }

    /// Fits, because the parser keeps all code below `MAX_SIZE`.
    fn len(&self) -> i32 {
        self.code.len() as i32
    }
}
