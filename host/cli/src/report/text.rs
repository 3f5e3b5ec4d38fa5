use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};

use super::outline::{Entry, Notice, Room, entries, join, notices};
use super::values::{Told, first_lines};
use super::{summary, tools};
use crate::compare::{Action, Comparison};
use crate::escape;
use crate::finding::Class;

const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const ROOM: Room = Room::AMPLE;

pub fn write(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    entries(comparison, ROOM).iter().try_for_each(|entry| write_entry(entry, out))?;
    for note in &comparison.notes {
        writeln!(out, "{YELLOW}note:{YELLOW:#} {}", escape::line(note))?;
    }
    // The worst come last, where a terminal leaves them in sight.
    notices(comparison).iter().rev().try_for_each(|notice| write_notice(notice, out))?;
    if let Some(tools) = tools(comparison) {
        writeln!(out, "{DIM}{}{DIM:#}", escape::line(&tools))?;
    }
    writeln!(out, "{BOLD}{}{BOLD:#}", summary(comparison))
}

fn write_entry(entry: &Entry, out: &mut dyn Write) -> io::Result<()> {
    let colour = match entry.action {
        Action::Delete => RED,
        Action::Change => YELLOW,
        Action::Create => GREEN,
    };
    let [headline, detail] =
        [&entry.headline, &entry.detail].map(|spans| join(spans, escape::line));
    write!(
        out,
        "{colour}{headline}{colour:#}{detail}{}",
        if entry.fields.is_empty() { "" } else { ":" }
    )?;
    for (path, told) in &entry.fields {
        write!(
            out,
            "{}{}",
            if entry.fields.len() == 1 { " " } else { "\n  " },
            escape::line(path)
        )?;
        match told {
            Told::Inline([before, after]) => {
                write!(out, " {RED}{before}{RED:#} → {GREEN}{after}{GREEN:#}")?
            }
            Told::Lines(lines) => write_lines(lines, out)?,
        }
    }
    write!(out, "\n    {DIM}{}{DIM:#}", join(&entry.names(ROOM), escape::line))?;
    write_lines(&entry.content, out)?;
    writeln!(out)
}

fn write_lines(lines: &[String], out: &mut dyn Write) -> io::Result<()> {
    lines.iter().try_for_each(|line| {
        let style =
            [('-', RED), ('+', GREEN)].into_iter().find(|(mark, _)| line.starts_with(*mark));
        let style = style.map_or(DIM, |(_, style)| style);
        write!(out, "\n    {style}{line}{style:#}")
    })
}

fn write_notice(notice: &Notice, out: &mut dyn Write) -> io::Result<()> {
    let colour = if notice.finding.class == Class::Failed { RED } else { YELLOW };
    writeln!(
        out,
        "{colour}{}:{colour:#} {}",
        notice.label(),
        join(&notice.names(ROOM), escape::line)
    )?;
    let remedy =
        notice.finding.remedy.iter().map(|remedy| format!("to check it: {}", escape::line(remedy)));
    let mut lines = first_lines(notice.cause, ROOM.lines).into_iter().chain(remedy);
    lines.try_for_each(|line| writeln!(out, "    {line}"))
}
