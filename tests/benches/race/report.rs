use std::collections::BTreeMap;

use strew_test_support::spread;

use crate::meter::Cost;

type Figure = fn(&Cost) -> f64;

/// Each with its heading, and the decimals that it is given to.
pub const FIGURES: [(&str, Figure, usize); 6] = [
    ("Seconds", |it| it.seconds, 2),
    ("CPU seconds", |it| it.cpu, 2),
    ("Peak MiB", |it| it.memory, 0),
    ("Mapped MiB", |it| it.mapped, 0),
    ("Requests", |it| it.requests, 0),
    ("Writes", |it| it.writes, 0),
];

#[derive(Default)]
pub struct Report {
    /// In the order in which they first ran.
    scenarios: Vec<&'static str>,
    /// Each run's cost, by scenario and contender.
    runs: BTreeMap<&'static str, BTreeMap<String, Vec<Cost>>>,
}

impl Report {
    pub fn add(&mut self, scenario: &'static str, contender: &str, cost: Cost) {
        eprintln!("{scenario}; {contender}: {cost:.3?}");
        if !self.scenarios.contains(&scenario) {
            self.scenarios.push(scenario);
        }
        self.runs.entry(scenario).or_default().entry(contender.to_owned()).or_default().push(cost);
    }

    pub fn scenarios(&self) -> &[&'static str] {
        &self.scenarios
    }

    pub fn median(&self, scenario: &str, contender: &str, figure: Figure) -> Option<f64> {
        Some(spread(self.runs.get(scenario)?.get(contender)?.iter().map(figure))[1])
    }

    /// As a Markdown table of medians, with the range where runs differ.
    pub fn print(&self) {
        println!("| Scenario | Who | {} |", FIGURES.map(|(heading, ..)| heading).join(" | "));
        println!("|---|---|{}", "---|".repeat(FIGURES.len()));
        for scenario in &self.scenarios {
            for (contender, runs) in &self.runs[scenario] {
                let cells = FIGURES.map(|(_, figure, digits)| {
                    let [least, median, most] =
                        spread(runs.iter().map(figure)).map(|it| format!("{it:.digits$}"));
                    if least == most { median } else { format!("{median} ({least} to {most})") }
                });
                println!("| {scenario} | {contender} | {} |", cells.join(" | "));
            }
        }
    }
}
