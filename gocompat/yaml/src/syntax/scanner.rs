//! Cuts text into tokens, making indentation and implicit keys explicit.

use std::collections::{BTreeSet, VecDeque};

use super::cursor::{Cursor, Mark, ends_word, is_blank};
use super::token::{Kind, Token};
use super::{block_scalar, flow_scalar, properties};
use crate::{Dialect, Error};

/// An implicit key stays on one line, within this many characters of its colon.
const MAX_KEY_LENGTH: usize = 1024;

/// How many bytes of white space v3 searches for a comment.
const COMMENT_REACH: usize = 512;

pub struct Scanner<'a> {
    pub cursor: Cursor<'a>,
    queue: VecDeque<Queued<'a>>,
    /// How many tokens have left the queue.
    taken: usize,
    /// Whether the front of the queue is final.
    settled: bool,
    /// The column of each open block collection.
    indents: Vec<usize>,
    /// The block context, then each open flow collection.
    levels: Vec<Level>,
    key_allowed: bool,
    /// The offsets of queued dashes that v3 attaches a comment to.
    commented_dashes: BTreeSet<usize>,
    /// A fault met while attaching that comment. v3 scans on, and reports any second one instead.
    overlooked: Option<Error>,
}

struct Queued<'a> {
    token: Token<'a>,
    /// The level whose candidate this is: a colon may yet put other tokens in front of it.
    awaits: Option<usize>,
}

#[derive(Default)]
struct Level {
    candidate: Option<Candidate>,
    /// The number of the latest candidate's token, or else of the opening bracket.
    token: usize,
}

/// A node that becomes a key if a colon follows.
#[derive(Clone, Copy)]
struct Candidate {
    start: Mark,
    /// It stands at a block collection's own column, where only a key may.
    required: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        let mut cursor = Cursor::new(text, dialect);
        cursor.mark.offset = text.len() - text.trim_start_matches('\u{FEFF}').len();
        Self {
            cursor,
            queue: VecDeque::new(),
            taken: 0,
            settled: false,
            indents: Vec::new(),
            levels: vec![Level::default()],
            key_allowed: true,
            commented_dashes: BTreeSet::new(),
            overlooked: None,
        }
    }

    pub fn peek(&mut self) -> Result<(Kind, Mark), Error> {
        while !self.settled {
            self.settled = self.front_is_final()?;
            if !self.settled {
                self.scan()?;
            }
        }
        let Token { kind, start, .. } = self.queue[0].token;
        Ok((kind, start))
    }

    pub fn take(&mut self) -> Result<Token<'a>, Error> {
        self.peek()?;
        self.overlooked.take().map_or(Ok(()), Err)?;
        self.settled = false;
        self.taken += 1;
        let token = self.queue.pop_front().expect("peeking fills the queue").token;
        if token.kind == Kind::Dash && self.commented_dashes.remove(&token.start.offset) {
            self.overlooked = self.peek().err();
        }
        Ok(token)
    }

    fn front_is_final(&mut self) -> Result<bool, Error> {
        let lookahead = if self.cursor.dialect == Dialect::V3 { 2 } else { 0 };
        if self.queue.len() <= lookahead {
            return Ok(false);
        }
        match self.queue[0].awaits {
            Some(level) if level < self.levels.len() => Ok(self.live_candidate(level)?.is_none()),
            _ => Ok(true),
        }
    }

    fn scan(&mut self) -> Result<(), Error> {
        let previous_end = self.cursor.mark;
        let comment = self.skip_to_token();
        let start = self.cursor.mark;
        // A comment heads a token, unless that ends a block and stands at another column.
        let ends_block = start.column + 1 < self.content_column();
        let follows_comment = comment.is_some_and(|column| column == start.column || !ends_block);
        let block_end = if self.cursor.dialect == Dialect::V3 { previous_end } else { start };
        self.close_blocks(start.column + 1, block_end);

        let at_marker = self.cursor.at_document_marker();
        let mut runes = self.cursor.rest().chars();
        let first = match runes.next() {
            Some(first) if !(at_marker || first == '%' && start.column == 0) => first,
            first => return self.boundary(first),
        };
        let alone = ends_word(runes.as_str());
        match first {
            '-' if alone => return self.dash(follows_comment),
            '|' | '>' if !self.in_flow() => return self.block_scalar(),
            '[' => self.open_flow(Kind::FlowSequenceStart)?,
            '{' => self.open_flow(Kind::FlowMappingStart)?,
            ']' => self.close_flow(Kind::FlowSequenceEnd)?,
            '}' => self.close_flow(Kind::FlowMappingEnd)?,
            ',' => self.indicator(Kind::Comma, true)?,
            '?' if alone || self.in_flow() => self.question_mark()?,
            ':' if alone || self.in_flow() => self.colon()?,
            '*' => self.node(|cursor| properties::anchor(cursor, Kind::Alias))?,
            '&' => self.node(|cursor| properties::anchor(cursor, Kind::Anchor))?,
            '!' => self.node(properties::tag)?,
            '\'' | '"' => self.node(|cursor| flow_scalar::quoted(cursor, first))?,
            '\t' | '|' | '>' | '%' | '@' | '`' => {
                return Err(self
                    .cursor
                    .error(start, "found character that cannot start any token"));
            }
            _ => {
                let (indent, in_flow) = (self.content_column(), self.in_flow());
                self.node(|cursor| flow_scalar::plain(cursor, indent, in_flow))?;
                let scanned = self.cursor.since(start).trim_end_matches(is_blank);
                if scanned.ends_with(super::is_break) {
                    self.key_allowed = true;
                    return Ok(());
                }
            }
        }
        self.skip_comment_past(is_blank);
        Ok(())
    }

    /// Gives the column of the comments that it passed, if any.
    fn skip_to_token(&mut self) -> Option<usize> {
        let mut comment = None;
        loop {
            let tabs_allowed = self.in_flow() || !self.key_allowed;
            self.cursor.take_while(|rune| rune == ' ' || rune == '\t' && tabs_allowed);
            if self.cursor.peek() == Some('#') {
                comment = Some(self.cursor.mark.column);
                self.cursor.take_line();
                while self.skip_comment_past(|rune| matches!(rune, ' ' | '\t' | '\r' | '\n')) {}
            }
            if self.cursor.take_break().is_none() {
                return comment;
            }
            self.key_allowed |= !self.in_flow();
        }
    }

    /// v3 looks ahead for comments, and so accepts tabs before one.
    fn skip_comment_past(&mut self, is_space: fn(char) -> bool) -> bool {
        if self.cursor.dialect == Dialect::V2 {
            return false;
        }
        let mut ahead = self.cursor.rest().chars().take(COMMENT_REACH);
        let found = ahead.find(|&rune| !is_space(rune)) == Some('#');
        if found {
            while !self.cursor.take_blanks().is_empty() || self.cursor.take_break().is_some() {}
            self.cursor.take_line();
        }
        found
    }

    /// A directive, a document marker or the end of the stream.
    fn boundary(&mut self, first: Option<char>) -> Result<(), Error> {
        if first.is_none() && self.cursor.mark.column != 0 {
            self.cursor.mark =
                Mark { line: self.cursor.mark.line + 1, column: 0, ..self.cursor.mark };
        }
        let start = self.cursor.mark;
        self.close_blocks(0, start);
        self.drop_candidate()?;
        self.key_allowed = false;
        let token = match first {
            None => Token::new(Kind::StreamEnd, start),
            Some('%') => properties::directive(&mut self.cursor)?,
            Some(marker) => {
                self.cursor.advance(3);
                Token::new(
                    if marker == '-' { Kind::DocumentStart } else { Kind::DocumentEnd },
                    start,
                )
            }
        };
        self.push(token);
        Ok(())
    }

    fn dash(&mut self, follows_comment: bool) -> Result<(), Error> {
        self.open_block_here(Kind::BlockSequenceStart, "block sequence entries")?;
        if follows_comment && self.cursor.dialect == Dialect::V3 {
            self.commented_dashes.insert(self.cursor.mark.offset);
        }
        self.indicator(Kind::Dash, true)
    }

    fn question_mark(&mut self) -> Result<(), Error> {
        self.open_block_here(Kind::BlockMappingStart, "mapping keys")?;
        self.indicator(Kind::Key, !self.in_flow())
    }

    fn colon(&mut self) -> Result<(), Error> {
        let level = self.levels.len() - 1;
        let Some(key) = self.live_candidate(level)? else {
            self.open_block_here(Kind::BlockMappingStart, "mapping values")?;
            return self.indicator(Kind::Colon, !self.in_flow());
        };
        self.levels[level].candidate = None;
        self.stop_awaiting(self.levels[level].token);
        let place = self.levels[level].token.checked_sub(self.taken);
        self.insert(place, Token::new(Kind::Key, key.start));
        self.open_block(Kind::BlockMappingStart, key.start, place);
        self.indicator(Kind::Colon, false)
    }

    fn open_flow(&mut self, kind: Kind) -> Result<(), Error> {
        let token = self.taken + self.queue.len();
        self.node(|cursor| {
            let start = cursor.mark;
            cursor.advance(1);
            Ok(Token::new(kind, start))
        })?;
        self.levels.push(Level { candidate: None, token });
        self.key_allowed = true;
        Ok(())
    }

    fn close_flow(&mut self, kind: Kind) -> Result<(), Error> {
        self.indicator(kind, false)?;
        if self.in_flow()
            && let Some(level) = self.levels.pop()
        {
            // With no candidate inside, this frees the opening bracket: in Go, `[]: a` has no key.
            self.stop_awaiting(level.token);
        }
        Ok(())
    }

    fn block_scalar(&mut self) -> Result<(), Error> {
        self.drop_candidate()?;
        self.key_allowed = true;
        let token = block_scalar::scan(&mut self.cursor, self.indents.last().copied())?;
        self.push(token);
        Ok(())
    }

    /// Scans a one-character token that no key can span.
    fn indicator(&mut self, kind: Kind, key_may_follow: bool) -> Result<(), Error> {
        self.drop_candidate()?;
        self.key_allowed = key_may_follow;
        self.push(Token::new(kind, self.cursor.mark));
        self.cursor.advance(1);
        Ok(())
    }

    /// Scans a token that can begin a key.
    fn node(
        &mut self,
        scan: impl FnOnce(&mut Cursor<'a>) -> Result<Token<'a>, Error>,
    ) -> Result<(), Error> {
        let awaits = self.key_allowed.then(|| self.levels.len() - 1);
        if let Some(level) = awaits {
            self.drop_candidate()?;
            let start = self.cursor.mark;
            let required = level == 0 && self.indents.last() == Some(&start.column);
            let candidate = Some(Candidate { start, required });
            self.levels[level] = Level { candidate, token: self.taken + self.queue.len() };
        }
        self.key_allowed = false;
        let token = scan(&mut self.cursor)?;
        self.queue.push_back(Queued { token, awaits });
        Ok(())
    }

    /// The level's candidate, unless it now lies too far back.
    fn live_candidate(&mut self, level: usize) -> Result<Option<Candidate>, Error> {
        let Some(candidate) = self.levels[level].candidate else { return Ok(None) };
        let span = self.cursor.mark.column.saturating_sub(candidate.start.column);
        if candidate.start.line == self.cursor.mark.line && span <= MAX_KEY_LENGTH {
            return Ok(Some(candidate));
        }
        self.forgo(level).map(|()| None)
    }

    fn drop_candidate(&mut self) -> Result<(), Error> {
        let level = self.levels.len() - 1;
        if self.levels[level].candidate.is_some() {
            self.forgo(level)?;
            self.stop_awaiting(self.levels[level].token);
        }
        Ok(())
    }

    fn forgo(&mut self, level: usize) -> Result<(), Error> {
        if let Some(Candidate { start, required: true }) = self.levels[level].candidate {
            return Err(self.cursor.error_at(start, start, "could not find expected ':'"));
        }
        self.levels[level].candidate = None;
        Ok(())
    }

    fn stop_awaiting(&mut self, token: usize) {
        if let Some(queued) = token.checked_sub(self.taken).and_then(|at| self.queue.get_mut(at)) {
            queued.awaits = None;
        }
    }

    fn open_block_here(&mut self, kind: Kind, what: &str) -> Result<(), Error> {
        let start = self.cursor.mark;
        if !self.in_flow() && !self.key_allowed {
            return Err(self
                .cursor
                .error(start, &format!("{what} are not allowed in this context")));
        }
        self.open_block(kind, start, None);
        Ok(())
    }

    fn open_block(&mut self, kind: Kind, start: Mark, place: Option<usize>) {
        if !self.in_flow() && start.column >= self.content_column() {
            self.indents.push(start.column);
            self.insert(place, Token::new(kind, start));
        }
    }

    /// Ends every block collection that stands at `column` or further right.
    fn close_blocks(&mut self, column: usize, end: Mark) {
        while !self.in_flow() && self.indents.pop_if(|indent| *indent >= column).is_some() {
            self.push(Token::new(Kind::BlockEnd, end));
        }
    }

    /// The first column that lies inside the innermost block collection.
    fn content_column(&self) -> usize {
        self.indents.last().map_or(0, |indent| indent + 1)
    }

    fn in_flow(&self) -> bool {
        self.levels.len() > 1
    }

    fn push(&mut self, token: Token<'a>) {
        self.queue.push_back(Queued { token, awaits: None });
    }

    fn insert(&mut self, place: Option<usize>, token: Token<'a>) {
        self.queue.insert(place.unwrap_or(self.queue.len()), Queued { token, awaits: None });
    }
}
