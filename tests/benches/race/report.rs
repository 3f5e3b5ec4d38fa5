use std::collections::BTreeMap;

use strew_test_support::spread;

use crate::meter::Cost;

/// Each run's cost, by scenario and contender.
#[derive(Default)]
pub struct Report(BTreeMap<(&'static str, String), Vec<Cost>>);

impl Report {
    pub fn add(&mut self, scenario: &'static str, contender: &str, cost: Cost) {
        eprintln!("{scenario}; {contender}: {cost:.2?}");
        self.0.entry((scenario, contender.to_owned())).or_default().push(cost);
    }

    /// As a Markdown table of medians, with the range where runs differ.
    pub fn print(&self) {
        println!("| Scenario | Who | Seconds | CPU seconds | Peak MiB | Requests | Writes |");
        println!("|---|---|---|---|---|---|---|");
        for ((scenario, contender), runs) in &self.0 {
            let cell = |figure: fn(&Cost) -> f64, digits: usize| {
                let [least, median, most] =
                    spread(runs.iter().map(figure)).map(|it| format!("{it:.digits$}"));
                if least == most { median } else { format!("{median} ({least} to {most})") }
            };
            let cells = [
                cell(|it| it.seconds, 2),
                cell(|it| it.cpu, 2),
                cell(|it| it.memory, 0),
                cell(|it| it.requests, 0),
                cell(|it| it.writes, 0),
            ];
            println!("| {scenario} | {contender} | {} |", cells.join(" | "));
        }
    }
}
