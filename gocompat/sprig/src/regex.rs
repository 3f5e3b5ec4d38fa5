//! Regular expressions.

use std::cell::RefCell;
use std::rc::Rc;

use go_regexp::{Error, Regexp};
use go_strconv::{can_backquote, quote};
use go_template::{CallError, CallResult, Element, Function, List, Str, capacity, limits};

pub fn function(name: &str) -> Option<Function> {
    if name == "regexQuoteMeta" {
        return Some(Function::new(|text: Str| go_regexp::quote_meta(&text)));
    }
    let must = name.strip_prefix("mustRegex");
    let operation = must.or_else(|| name.strip_prefix("regex"))?;
    let patterns = Patterns { must: must.is_some(), last: RefCell::default() };
    Some(match operation {
        "Match" => Function::new(move |pattern: Str, text: Str| match patterns.compile(&pattern) {
            Err(Error::Syntax { .. }) if !patterns.must => Ok(false),
            regexp => Ok(regexp?.is_match(text)),
        }),
        "Find" => Function::new(move |pattern: Str, text: Str| {
            let found = patterns.get(&pattern)?.find_iter(&text).next();
            Ok(Str::from(&text[found.unwrap_or_default()]))
        }),
        "FindAll" => Function::new(move |pattern: Str, text: Str, most| {
            find_all(&*patterns.get(&pattern)?, &text, bound(most))
        }),
        "Split" => Function::new(move |pattern: Str, text: Str, most| {
            split(&*patterns.get(&pattern)?, &text, bound(most))
        }),
        "ReplaceAll" => replacer(patterns, Regexp::replace_all),
        "ReplaceAllLiteral" => replacer(patterns, Regexp::replace_all_literal),
        _ => return None,
    })
}

/// Compiles patterns and keeps the last, which is nearly always the next one too.
struct Patterns {
    must: bool,
    last: RefCell<Option<(Str, Rc<Regexp>)>>,
}

impl Patterns {
    fn compile(&self, pattern: &Str) -> Result<Rc<Regexp>, Error> {
        let mut last = self.last.borrow_mut();
        let known = last.take().filter(|(source, _)| source == pattern);
        let regexp =
            known.map_or_else(|| Regexp::new(pattern).map(Rc::new), |known| Ok(known.1))?;
        *last = Some((pattern.clone(), regexp.clone()));
        Ok(regexp)
    }

    /// The functions without `must` fail in the words of `MustCompile`'s panic.
    fn get(&self, pattern: &Str) -> CallResult<Rc<Regexp>> {
        self.compile(pattern).map_err(|error| -> CallError {
            if self.must || !matches!(error, Error::Syntax { .. }) {
                return error.into();
            }
            let shown =
                if can_backquote(pattern) { format!("`{pattern}`") } else { quote(pattern) };
            format!("regexp: Compile({shown}): {error}").into()
        })
    }
}

type Replace = fn(&Regexp, &[u8], &[u8]) -> Result<Vec<u8>, Error>;

fn replacer(patterns: Patterns, replace: Replace) -> Function {
    Function::new(move |pattern: Str, text: Str, replacement: Str| {
        Ok(replace(&*patterns.get(&pattern)?, &text, &replacement)?)
    })
}

/// A negative count means all, but one past the limit is enough to know that it is too many.
fn bound(most: i64) -> usize {
    usize::try_from(most).unwrap_or(usize::MAX).min(limits::ITEMS + 1)
}

fn find_all(regexp: &Regexp, text: &[u8], most: usize) -> CallResult<List> {
    let found: Vec<_> = regexp.find_iter(text).take(most).map(|range| &text[range]).collect();
    if found.is_empty() { Ok(List::nil_of(Element::String)) } else { strings(&found, 10) }
}

fn split(regexp: &Regexp, text: &[u8], most: usize) -> CallResult<List> {
    if most == 0 {
        return Ok(List::nil_of(Element::String));
    }
    strings(&regexp.split(text, most), regexp.find_iter(text).take(most).count())
}

/// A `[]string` with the spare capacity that Go leaves, which `slice` can reach.
fn strings(items: &[&[u8]], initial_capacity: usize) -> CallResult<List> {
    let capacity =
        capacity::appended(Element::String, initial_capacity, limits::items(items.len())?);
    let items = items.iter().map(|&item| item.into()).collect();
    Ok(List::with_capacity(Element::String, items, capacity))
}
