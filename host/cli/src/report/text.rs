use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};

use super::{Told, names, summary, tell, verb};
use crate::compare::{Action, Comparison, Group};
use crate::escape;

const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub fn write(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    for group in comparison.groups() {
        write_group(&group, out)?;
        writeln!(out, "    {DIM}{}{DIM:#}", names(&group, escape::line))?;
    }
    for note in &comparison.notes {
        writeln!(out, "{YELLOW}note:{YELLOW:#} {}", escape::line(note))?;
    }
    for parent in &comparison.failed {
        writeln!(out, "{RED}failed:{RED:#} {}", escape::line(parent))?;
    }
    writeln!(out, "{BOLD}{}{BOLD:#}", summary(comparison))
}

fn write_group(group: &Group, out: &mut dyn Write) -> io::Result<()> {
    let colour = match group.first().action {
        Action::Delete => RED,
        Action::Change => YELLOW,
        Action::Create => GREEN,
    };
    write!(out, "{colour}{} {}{colour:#}", verb(group), group.subject())?;
    if group.fields.is_empty() {
        return writeln!(out, " of {}{}", escape::line(&group.first().parent), group.consequence());
    }
    write!(out, "{}:", if group.is_example { ", each in its own way, such as" } else { "" })?;
    for field in &group.fields {
        write!(
            out,
            "{}{}",
            if group.fields.len() == 1 { " " } else { "\n  " },
            escape::line(&field.path)
        )?;
        match tell(field) {
            Told::Inline([before, after]) => {
                write!(out, " {RED}{before}{RED:#} → {GREEN}{after}{GREEN:#}")?
            }
            Told::Lines(lines) => lines.iter().try_for_each(|line| {
                let style = [('-', RED), ('+', GREEN)]
                    .into_iter()
                    .find(|(mark, _)| line.starts_with(*mark));
                let style = style.map_or(DIM, |(_, style)| style);
                write!(out, "\n    {style}{line}{style:#}")
            })?,
        }
    }
    writeln!(out)
}
