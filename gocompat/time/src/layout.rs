//! Finds the parts of the reference time, `Mon Jan 2 15:04:05 MST 2006`, in a layout.

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Year,
    ShortYear,
    MonthName {
        short: bool,
    },
    WeekdayName {
        short: bool,
    },
    Number(Unit, Padding),
    /// Holds the words for morning and afternoon.
    Meridiem([&'static str; 2]),
    ZoneName,
    Offset(Offset),
    Fraction(Fraction),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Month,
    Day,
    YearDay,
    Hour,
    Hour12,
    Minute,
    Second,
}

impl Unit {
    pub fn width(self) -> usize {
        if self == Self::YearDay { 3 } else { 2 }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Padding {
    None,
    Space,
    Zero,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Offset {
    pub z_for_utc: bool,
    /// How many of hours, minutes and seconds there are.
    pub parts: usize,
    pub separator: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Fraction {
    pub mark: u8,
    pub digits: usize,
    /// Written with nines: trailing zeros are left out.
    pub trimmed: bool,
}

/// Text that stands for itself, and the field after it with its spelling.
pub struct Chunk<'a> {
    pub literal: &'a [u8],
    pub field: Option<(Field, &'a [u8])>,
}

pub fn chunks(mut layout: &[u8]) -> impl Iterator<Item = Chunk<'_>> {
    std::iter::from_fn(move || {
        let found = (0..layout.len()).find_map(|at| Some((at, field(&layout[at..])?)));
        let literal = layout.split_off(..found.map_or(layout.len(), |(at, _)| at))?;
        let field = found.and_then(|(_, (field, len))| Some((field, layout.split_off(..len)?)));
        (field.is_some() || !literal.is_empty()).then_some(Chunk { literal, field })
    })
}

/// Of two spellings that start alike, the one that wins comes first.
const SPELLINGS: [(&str, Field); 23] = [
    ("January", Field::MonthName { short: false }),
    ("Jan", Field::MonthName { short: true }),
    ("Monday", Field::WeekdayName { short: false }),
    ("Mon", Field::WeekdayName { short: true }),
    ("MST", Field::ZoneName),
    ("2006", Field::Year),
    ("06", Field::ShortYear),
    ("15", Field::Number(Unit::Hour, Padding::Zero)),
    ("1", Field::Number(Unit::Month, Padding::None)),
    ("01", Field::Number(Unit::Month, Padding::Zero)),
    ("2", Field::Number(Unit::Day, Padding::None)),
    ("_2", Field::Number(Unit::Day, Padding::Space)),
    ("02", Field::Number(Unit::Day, Padding::Zero)),
    ("__2", Field::Number(Unit::YearDay, Padding::Space)),
    ("002", Field::Number(Unit::YearDay, Padding::Zero)),
    ("3", Field::Number(Unit::Hour12, Padding::None)),
    ("03", Field::Number(Unit::Hour12, Padding::Zero)),
    ("4", Field::Number(Unit::Minute, Padding::None)),
    ("04", Field::Number(Unit::Minute, Padding::Zero)),
    ("5", Field::Number(Unit::Second, Padding::None)),
    ("05", Field::Number(Unit::Second, Padding::Zero)),
    ("PM", Field::Meridiem(["AM", "PM"])),
    ("pm", Field::Meridiem(["am", "pm"])),
];

const OFFSETS: [(&str, usize, &str); 5] =
    [("070000", 3, ""), ("07:00:00", 3, ":"), ("0700", 2, ""), ("07:00", 2, ":"), ("07", 1, "")];

/// The field that `text` starts with, and the length of its spelling.
fn field(text: &[u8]) -> Option<(Field, usize)> {
    match text {
        [sign @ (b'-' | b'Z'), rest @ ..] => {
            let &(spelling, parts, separator) =
                OFFSETS.iter().find(|(spelling, ..)| rest.starts_with(spelling.as_bytes()))?;
            let offset = Offset { z_for_utc: *sign == b'Z', parts, separator };
            Some((Field::Offset(offset), 1 + spelling.len()))
        }
        [mark @ (b'.' | b','), digit @ (b'0' | b'9'), ..] => {
            let digits = text[1..].iter().take_while(|&byte| byte == digit).count();
            // Go keeps the count in twelve bits.
            let fraction = Fraction { mark: *mark, digits: digits % 4096, trimmed: *digit == b'9' };
            let stands_alone = !text.get(1 + digits).is_some_and(u8::is_ascii_digit);
            stands_alone.then_some((Field::Fraction(fraction), 1 + digits))
        }
        _ if text.starts_with(b"_2006") => None,
        _ => {
            let &(spelling, field) =
                SPELLINGS.iter().find(|(spelling, _)| text.starts_with(spelling.as_bytes()))?;
            let starts_a_word = matches!(spelling, "Jan" | "Mon")
                && text.get(spelling.len()).is_some_and(u8::is_ascii_lowercase);
            (!starts_a_word).then_some((field, spelling.len()))
        }
    }
}
