//! What holds for any time. Results are checked against Go through `go-sprig`.

use go_testkit::Rng;
use go_time::{Duration, Location, RFC3339_NANO, Time};

fn numbers() -> impl Iterator<Item = i64> {
    let mut rng = Rng::with_seed(1);
    (0..5000).map(move |_| rng.i64(..) >> rng.u8(..64)).chain([i64::MIN, i64::MAX])
}

#[test]
fn a_printed_duration_reads_back() {
    for duration in numbers().map(Duration) {
        assert_eq!(Duration::parse(duration.to_string().as_bytes()), Ok(duration));
    }
}

#[test]
fn the_calendar_maps_back_to_the_same_instant() {
    for time in numbers().map(|seconds| Time::from_unix(seconds, 0)) {
        assert_eq!(Time::from_civil(time.civil(), 0, Location::Local), time);
        assert!((1..=366).contains(&time.civil().year_day()), "{time}");
    }
}

#[test]
fn a_formatted_time_reads_back() {
    for number in numbers() {
        let zone = Location::Fixed { name: String::new(), offset: (number % 1440 * 60) as i32 };
        let time = Time::from_unix(0, number).at(zone);
        let read = Time::parse(RFC3339_NANO, &time.to_text().unwrap(), &Location::Utc).unwrap();
        assert_eq!((read.civil(), read.since(&time)), (time.civil(), Duration(0)));
    }
}
