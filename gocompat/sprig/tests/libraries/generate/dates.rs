use go_testkit::{Pick, Rng};
use go_time::{Location, Time};

use super::{damage, literal, word, words};

const LAYOUT: &str =
    "2006 06 01 1 Jan January 02 2 _2 __2 002 Mon Monday 15 3 03 04 4 05 5 PM pm MST
    Z07:00 Z0700 Z07 Z070000 Z07:00:00 -07:00 -0700 -07 -070000 -07:00:00 .000 .999 ,0 ,999999999
    .0000000000 ␣ ␣ ␣ ␣␣ - - : : / T _ . 0 9 e Z é ¤";
const NOISE: &str = r#"0 1 2 3 6 9 00 13 24 25 31 60 61 366 ␣ - + : . , .5 Z UTC GMT GMT+3 GMT-24 CEST
    WITA ChST ABCDE +03 am PM feb " \ é ¤ ⏎"#;
const TERMS: &str = "1h 90m 1.5h 30s 24h 8760h 720h .5s 1.s 3ms 7us 2µs 9ns 0 1 d . - + 2562047h
    47m16.854775807s 47m16.854775808s 9223372036854775808ns 0.12345678901234567890123h";
/// The rules of these zones are the same in every recent release of the database.
const ZONES: &str = "UTC Local Europe/Paris Europe/London America/New_York Australia/Lord_Howe
    Asia/Kolkata Asia/Kathmandu Pacific/Apia Africa/Monrovia Etc/GMT+5 europe/paris Mars/Base ../x";
const PROPERTIES: &str =
    "Year Month Day Weekday YearDay Hour Minute Second Nanosecond Unix UnixMilli
    UnixMicro UnixNano IsZero IsDST Location UTC Local String GoString MarshalText MarshalJSON
    MarshalBinary GobEncode Month.String Weekday.String Location.String Local.Location Zone wall";
const SPAN_PROPERTIES: &str =
    "Hours Minutes Seconds Milliseconds Microseconds Nanoseconds Abs String";

pub fn call(rng: &mut Rng) -> String {
    let (layout, zone) = (literal(&words(rng, LAYOUT, 8)), literal(word(rng, ZONES)));
    let (a, b, number) = (time(rng), time(rng), number(rng));
    let date = if rng.bool() { &a } else { &number };
    match rng.u8(..20) {
        0 => format!("date {layout} {date}"),
        1 => format!(r#"dateInZone "2006-01-02 15:04:05 -070000 MST" {date} {zone}"#),
        2 => format!("{} {layout} {date} {zone}", word(rng, "dateInZone date_in_zone")),
        3 => format!("list (htmlDate {date}) (htmlDateInZone {date} {zone}) (unixEpoch {a})"),
        4 | 5 => {
            let name = word(rng, "dateModify date_modify mustDateModify must_date_modify");
            format!("{name} {} {a}", duration(rng))
        }
        6 => {
            let values = [duration(rng), format!("(int64 {number})"), literal(&number), number];
            format!("{} {}", word(rng, "duration durationRound"), values[rng.usize(..4)])
        }
        7 | 8 => format!("{a}.{}", word(rng, PROPERTIES)),
        9 => format!("{a}.{} {b}", word(rng, "Sub After Before Equal Compare")),
        10 => format!("{a}.{} {number}", word(rng, "Add Round Truncate")),
        11 => format!("({a}.Sub {b}).{}", word(rng, SPAN_PROPERTIES)),
        12 => format!("({a}.Sub {b}).{} {number}", word(rng, "Round Truncate")),
        13 => format!("({a}.In {b}.Location).Format {layout}"),
        14 => format!("{a} | {}", rng.pick(&["toJson", "mustToJson", "quote", r#"printf "%#v""#])),
        _ => parsed(rng, "mustToDate"),
    }
}

/// Of any size, small ones as often as large ones.
fn number(rng: &mut Rng) -> String {
    (rng.i64(..) >> rng.pick(&[0, 10, 20, 28, 30, 31, 32, 32, 33, 40, 50, 60])).to_string()
}

fn duration(rng: &mut Rng) -> String {
    literal(&(words(rng, "- +", 1) + &words(rng, TERMS, 3)))
}

fn time(rng: &mut Rng) -> String {
    let time = format!("({})", parsed(rng, "toDate"));
    match rng.u8(..8) {
        0 => format!("({time}.AddDate {} {} {})", number(rng), number(rng), number(rng)),
        1 => format!("({time}.AddDate {} {} {})", rng.i8(..), rng.i8(..), rng.i16(..)),
        _ => time,
    }
}

/// Our own formatting supplies texts that nearly fit; Go still says what they mean.
fn parsed(rng: &mut Rng, function: &str) -> String {
    let whole =
        ["2006-01-02T15:04:05Z07:00", "2006-01-02T15:04:05.999999999Z07:00", "2006-002 MST"];
    let layout = if rng.bool() { rng.pick(&whole).into() } else { words(rng, LAYOUT, 8) };
    let offset = rng.pick(&[0, 0, 3600, -18_000, 19_800, -1, -45, -60, 86_400, 3723]);
    let location = Location::Fixed { name: rng.pick(&["", "UTC", "CET", "GMT"]).into(), offset };
    let nanoseconds = rng.pick(&[0, 500_000_000, 123_456_789]);
    let time = Time::from_unix(rng.i64(-1 << 32..1 << 33), nanoseconds).at(location);
    let text = String::from_utf8_lossy(&time.format(layout.as_bytes())).into_owned();
    format!("{function} {} {}", literal(&layout), literal(&damage(rng, &text, NOISE)))
}
