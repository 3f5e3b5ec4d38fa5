//! Runs a program over a text, following all its ways at once in order of preference.

use std::ops::Range;

use go_strconv::utf8;

use crate::program::{Assertion, Instruction, Program};

const UNSET: usize = usize::MAX;

/// Where a match and its groups are.
pub struct Match<'a>(&'a [usize]);

impl Match<'_> {
    pub fn group(&self, index: usize) -> Option<Range<usize>> {
        let &[start, end] = self.0.as_chunks().0.get(index)?;
        (start != UNSET).then_some(start..end)
    }
}

enum Task {
    Visit(usize),
    Restore { slot: usize, position: usize },
}

pub struct Search<'a> {
    program: &'a Program,
    text: &'a [u8],
    from: usize,
    previous_end: Option<usize>,
    /// The threads about to read a rune: for each, its instruction and then its slots.
    waiting: Vec<usize>,
    running: Vec<usize>,
    /// The slots of the thread being followed.
    slots: Vec<usize>,
    best: Vec<usize>,
    /// The round in which each instruction was last reached.
    reached: Vec<u64>,
    round: u64,
    tasks: Vec<Task>,
}

impl<'a> Search<'a> {
    /// Only the groups up to `last_group` are tracked.
    pub fn new(program: &'a Program, text: &'a [u8], last_group: usize) -> Self {
        Self {
            program,
            text,
            from: 0,
            previous_end: None,
            waiting: Vec::new(),
            running: Vec::new(),
            slots: vec![UNSET; 2 * (last_group + 1)],
            best: Vec::new(),
            reached: vec![0; program.code.len() + 1],
            round: 0,
            tasks: Vec::new(),
        }
    }

    pub fn next_match(&mut self) -> Option<Match<'_>> {
        while self.from <= self.text.len() {
            let found = self.leftmost()?;
            let touches_previous = self.previous_end.replace(found.end) == Some(found.end);
            self.from = found.end;
            if found.is_empty() {
                self.from += utf8::decode(&self.text[found.end..]).map_or(1, |(_, width)| width);
            }
            if !touches_previous {
                return Some(Match(&self.best));
            }
        }
        None
    }

    fn leftmost(&mut self) -> Option<Range<usize>> {
        let first = self.program.code.first();
        let anchored = matches!(first, Some(Instruction::Assert(Assertion::TextStart)));
        let mut position = self.from;
        self.best.clear();
        self.waiting.clear();
        self.round += 1;
        loop {
            if self.best.is_empty() && (position == 0 || !anchored) {
                self.slots.fill(UNSET);
                self.slots[0] = position;
                self.follow(0, position);
            } else if self.waiting.is_empty() {
                break;
            }
            let next = utf8::decode(&self.text[position..]);
            self.step(position, next);
            let Some((_, width)) = next else { break };
            position += width;
        }
        Match(&self.best).group(0)
    }

    /// Offers the next rune to each thread. One that has matched ends those preferred less.
    fn step(&mut self, position: usize, next: Option<(char, usize)>) {
        let running = std::mem::replace(&mut self.waiting, std::mem::take(&mut self.running));
        self.waiting.clear();
        self.round += 1;
        for thread in running.chunks_exact(1 + self.slots.len()) {
            let (at, slots) = (thread[0], &thread[1..]);
            let Some(&instruction) = self.program.code.get(at) else {
                slots.clone_into(&mut self.best);
                self.best[1] = position;
                break;
            };
            if let Some((_, width)) = next.filter(|&(rune, _)| self.accepts(instruction, rune)) {
                self.slots.copy_from_slice(slots);
                self.follow(at + 1, position + width);
            }
        }
        self.running = running;
    }

    fn accepts(&self, instruction: Instruction, rune: char) -> bool {
        match instruction {
            Instruction::Rune(wanted) => wanted == rune.into(),
            Instruction::Class(index) => self.program.classes[index as usize].contains(rune.into()),
            _ => false,
        }
    }

    /// Adds a thread for everything that `start` leads to without reading.
    fn follow(&mut self, start: usize, position: usize) {
        self.visit(start, position);
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Visit(at) => self.visit(at, position),
                Task::Restore { slot, position } => self.slots[slot] = position,
            }
        }
    }

    /// Takes the preferred way from `at`, and leaves the others as tasks.
    fn visit(&mut self, mut at: usize, position: usize) {
        while std::mem::replace(&mut self.reached[at], self.round) != self.round {
            let distance = match self.program.code.get(at) {
                Some(&Instruction::Jump(distance)) => distance,
                Some(&Instruction::Fork(preferred, other)) => {
                    self.tasks.push(Task::Visit(at.wrapping_add_signed(other as isize)));
                    preferred
                }
                Some(&Instruction::Save(slot)) => {
                    let slot = slot as usize;
                    if let Some(saved) = self.slots.get_mut(slot) {
                        let position = std::mem::replace(saved, position);
                        self.tasks.push(Task::Restore { slot, position });
                    }
                    1
                }
                Some(&Instruction::Assert(assertion)) if self.holds(assertion, position) => 1,
                Some(Instruction::Assert(_)) => return,
                Some(Instruction::Rune(_) | Instruction::Class(_)) | None => {
                    self.waiting.push(at);
                    return self.waiting.extend(&self.slots);
                }
            };
            at = at.wrapping_add_signed(distance as isize);
        }
    }

    fn holds(&self, assertion: Assertion, position: usize) -> bool {
        let (before, after) = (self.text[..position].last(), self.text.get(position));
        let in_word = |byte: Option<&u8>| byte.is_some_and(|&byte| is_word_byte(byte));
        match assertion {
            Assertion::TextStart => before.is_none(),
            Assertion::TextEnd => after.is_none(),
            Assertion::LineStart => matches!(before, None | Some(b'\n')),
            Assertion::LineEnd => matches!(after, None | Some(b'\n')),
            Assertion::WordBoundary => in_word(before) != in_word(after),
            Assertion::NoWordBoundary => in_word(before) == in_word(after),
        }
    }
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
