//! Draws strew's medians beside the Go controllers', each pair to the scale of its larger.

use std::fmt::Write;

use crate::report::{FIGURES, Report};

const LABELS: usize = 230;
const COLUMN: usize = 210;
const LONGEST_BAR: f64 = 150.0;
const ROW: usize = 44;
const TOP: usize = 64;

/// The contenders, and colours that can be told apart without seeing red or green.
const SIDES: [(&str, &str); 2] = [("Go, raised", "#e69f00"), ("strew, raised", "#0072b2")];

pub fn svg(report: &Report) -> Result<String, std::fmt::Error> {
    let (scenarios, figures) = (report.scenarios(), &FIGURES[..3]);
    let (width, height) = (LABELS + COLUMN * figures.len(), TOP + ROW * scenarios.len());
    let mut out = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' \
         font-family='sans-serif' font-size='12'>\n<rect width='100%' height='100%' fill='#fff'/>\n"
    );
    for (side, (name, colour)) in SIDES.iter().enumerate() {
        bar(&mut out, [10 + 100 * side, 10], 14.0, colour, name)?;
    }
    for (column, (heading, ..)) in figures.iter().enumerate() {
        let x = LABELS + COLUMN * column;
        writeln!(out, "<text x='{x}' y='{}' font-weight='bold'>{heading}</text>", TOP - 12)?;
    }
    for (row, scenario) in scenarios.iter().enumerate() {
        let y = TOP + ROW * row;
        writeln!(out, "<text x='10' y='{}'>{scenario}</text>", y + 19)?;
        for (column, &(_, figure, digits)) in figures.iter().enumerate() {
            let medians = SIDES.map(|(name, _)| report.median(scenario, name, figure));
            let largest = medians.into_iter().flatten().fold(f64::MIN_POSITIVE, f64::max);
            for (side, median) in medians.into_iter().enumerate() {
                let Some(median) = median else { continue };
                let corner = [LABELS + COLUMN * column, y + 16 * side];
                let (length, text) = (LONGEST_BAR * median / largest, format!("{median:.digits$}"));
                bar(&mut out, corner, length, SIDES[side].1, &text)?;
            }
        }
    }
    Ok(out + "</svg>\n")
}

fn bar(
    out: &mut String,
    [x, y]: [usize; 2],
    length: f64,
    colour: &str,
    text: &str,
) -> std::fmt::Result {
    writeln!(out, "<rect x='{x}' y='{y}' width='{length:.1}' height='14' fill='{colour}'/>")?;
    writeln!(out, "<text x='{:.1}' y='{}'>{text}</text>", x as f64 + length + 4.0, y + 11)
}
