//! git's wildcards, which match bytes, not characters.

use crate::pathspec::Magic;

#[derive(Clone, Debug)]
pub struct Wildmatch(Vec<Step>);

#[derive(Clone, Debug)]
enum Step {
    One(ByteSet),
    Many(ByteSet),
    /// `**/`: nothing, or anything that ends in a slash.
    Directories,
}

#[derive(Clone, Copy, Debug, Default)]
struct ByteSet([u128; 2]);

impl ByteSet {
    fn of(holds: impl Fn(u8) -> bool) -> Self {
        let mut set = Self::default();
        for byte in (0..=u8::MAX).filter(|&byte| holds(byte)) {
            set.0[usize::from(byte >> 7)] |= 1 << (byte & 127);
        }
        set
    }

    fn contains(self, byte: u8) -> bool {
        self.0[usize::from(byte >> 7)] >> (byte & 127) & 1 == 1
    }
}

impl Wildmatch {
    /// `None` for a malformed pattern, which to git is one that matches nothing.
    pub fn parse(pattern: &str, magic: Magic) -> Option<Self> {
        // git lowers the path and the pattern's plain letters, but not escaped ones or a class's.
        let fold = |byte: u8| if magic.icase { byte.to_ascii_lowercase() } else { byte };
        let just = |wanted| Step::One(ByteSet::of(|byte| fold(byte) == wanted));
        let wild = ByteSet::of(|byte| byte != b'/' || !magic.glob);
        let mut steps = Vec::new();
        let mut rest = pattern.as_bytes();
        loop {
            let before = &pattern.as_bytes()[..pattern.len() - rest.len()];
            let Some(&first) = rest.split_off_first() else { return Some(Self(steps)) };
            steps.push(match first {
                b'*' => {
                    let more = rest.iter().take_while(|&&byte| byte == b'*').count();
                    let is_deep = magic.glob && more > 0 && matches!(before, [] | [.., b'/']);
                    rest = &rest[more..];
                    match rest {
                        [b'/', after @ ..] if is_deep => {
                            rest = after;
                            Step::Directories
                        }
                        [] | [b'\\', b'/', ..] if is_deep => Step::Many(ByteSet::of(|_| true)),
                        _ => Step::Many(wild),
                    }
                }
                b'?' => Step::One(wild),
                b'[' => {
                    let class = class(&mut rest, magic.icase)?;
                    Step::One(ByteSet::of(|byte| wild.contains(byte) && class.contains(fold(byte))))
                }
                b'\\' => just(*rest.split_off_first()?),
                _ => just(fold(first)),
            });
        }
    }

    pub fn matches(&self, path: &[u8]) -> bool {
        // For each length, whether the steps so far can match that much of the path.
        let mut reached = vec![false; path.len() + 1];
        reached[0] = true;
        for step in &self.0 {
            match step {
                Step::One(set) => {
                    for (at, &byte) in path.iter().enumerate().rev() {
                        reached[at + 1] = reached[at] && set.contains(byte);
                    }
                    reached[0] = false;
                }
                Step::Many(set) => {
                    for (at, &byte) in path.iter().enumerate() {
                        reached[at + 1] |= reached[at] && set.contains(byte);
                    }
                }
                Step::Directories => {
                    let mut started = false;
                    for (at, &byte) in path.iter().enumerate() {
                        started |= reached[at];
                        reached[at + 1] |= started && byte == b'/';
                    }
                }
            }
            if !reached.contains(&true) {
                return false;
            }
        }
        reached[path.len()]
    }
}

/// Reads a class after its `[`. Its first member may be `]`.
fn class(rest: &mut &[u8], icase: bool) -> Option<ByteSet> {
    let member = |rest: &mut &[u8]| match *rest.split_off_first()? {
        b'\\' => rest.split_off_first().copied(),
        byte => Some(byte),
    };
    let upper = |byte: u8| if icase { byte.to_ascii_uppercase() } else { byte };
    let negated = matches!(rest, [b'!' | b'^', ..]) && rest.split_off_first().is_some();
    let mut set = ByteSet::default();
    loop {
        if let Some(name) = posix_name(rest) {
            let holds = posix_class(name)?;
            set = ByteSet::of(|byte| set.contains(byte) || holds(&byte) || holds(&upper(byte)));
            *rest = &rest[name.len() + "[::]".len()..];
        } else {
            let low = member(rest)?;
            set = ByteSet::of(|byte| set.contains(byte) || byte == low);
            if matches!(rest, [b'-', high, ..] if *high != b']') {
                *rest = &rest[1..];
                let range = low..=member(rest)?;
                let in_range = |byte| range.contains(&byte) || range.contains(&upper(byte));
                set = ByteSet::of(|byte| set.contains(byte) || in_range(byte));
            }
        }
        if let Some(after) = rest.strip_prefix(b"]") {
            *rest = after;
            return Some(ByteSet::of(|byte| set.contains(byte) != negated));
        }
    }
}

/// The name in a leading `[:name:]`.
fn posix_name(text: &[u8]) -> Option<&[u8]> {
    text.strip_prefix(b"[:")?.split(|&byte| byte == b']').next()?.strip_suffix(b":")
}

fn posix_class(name: &[u8]) -> Option<fn(&u8) -> bool> {
    Some(match name {
        b"alnum" => u8::is_ascii_alphanumeric,
        b"alpha" => u8::is_ascii_alphabetic,
        b"blank" => |byte| b" \t".contains(byte),
        b"cntrl" => u8::is_ascii_control,
        b"digit" => u8::is_ascii_digit,
        b"graph" => u8::is_ascii_graphic,
        b"lower" => u8::is_ascii_lowercase,
        b"print" => |byte| matches!(byte, b' '..=b'~'),
        b"punct" => u8::is_ascii_punctuation,
        b"space" => |byte| b" \t\n\r".contains(byte),
        b"upper" => u8::is_ascii_uppercase,
        b"xdigit" => u8::is_ascii_hexdigit,
        _ => return None,
    })
}
