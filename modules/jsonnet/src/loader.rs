//! Loads a bundle's files as a program imports them, and tells where in them an error lies.

use std::collections::BTreeMap;

use rsjsonnet_lang::interner::InternedStr;
use rsjsonnet_lang::parser::ParseError;
use rsjsonnet_lang::program::{
    AnalyzeError, Callbacks, EvalError, EvalErrorKind, EvalStackTraceItem, ImportError, LoadError,
    NativeError, Program, Thunk, Value,
};
use rsjsonnet_lang::span::{SpanContextId, SpanId};

use crate::File;

pub struct Loader<'p> {
    files: &'p BTreeMap<String, File>,
    loaded: BTreeMap<&'p str, Thunk<'p>>,
    /// The file that each context of spans stands for.
    contexts: Vec<(SpanContextId, &'p str)>,
    /// Why the last import failed, which its error has no room for.
    failure: Option<String>,
}

impl<'p> Loader<'p> {
    pub fn new(files: &'p BTreeMap<String, File>) -> Self {
        Self { files, loaded: BTreeMap::new(), contexts: Vec::new(), failure: None }
    }

    pub fn load(&mut self, program: &mut Program<'p>, path: &str) -> Result<Thunk<'p>, String> {
        if let Some(thunk) = self.loaded.get(path) {
            return Ok(thunk.clone());
        }
        let (path, file) = self.files.get_key_value(path).ok_or(format!("{path} is missing"))?;
        let bytes = file.bytes();
        let (context, _) = program.span_manager_mut().insert_source_context(bytes.len());
        self.contexts.push((context, path));
        let thunk = program.load_source(context, &bytes, true, path).map_err(|error| {
            let (span, problem) = match error {
                LoadError::Parse(ParseError::Expected { span, .. }) => {
                    (Some(span), "this is not Jsonnet's syntax".to_owned())
                }
                LoadError::Analyze(AnalyzeError::UnknownVariable { span, name }) => {
                    (Some(span), format!("there is no variable {name}"))
                }
                LoadError::Lex(other) => (None, in_words(&other)),
                LoadError::Analyze(other) => (None, in_words(&other)),
            };
            let place = span.and_then(|span| self.place(program, span));
            format!("{}: {problem}", place.as_ref().unwrap_or(path))
        })?;
        self.loaded.insert(path, thunk.clone());
        Ok(thunk)
    }

    pub fn describe(&self, program: &Program, error: &EvalError) -> String {
        use EvalErrorKind::*;
        let (span, problem) = match &error.kind {
            ImportFailed { span, path } => {
                (Some(*span), self.failure.clone().unwrap_or(format!("cannot import {path:?}")))
            }
            ExplicitError { span, message } | AssertFailed { span, message: Some(message) } => {
                (Some(*span), message.clone())
            }
            UnknownObjectField { span, field_name } => {
                (Some(*span), format!("there is no field {field_name}"))
            }
            UnknownExtVar { name } => (None, format!("there is no external variable {name}")),
            CallParamNotBound { span, param_name } => {
                (*span, format!("the argument {param_name} is missing"))
            }
            UnknownCallParam { span, param_name } => {
                (*span, format!("the function has no parameter {param_name}"))
            }
            Other { span, message } => (*span, message.clone()),
            other => (None, in_words(other)),
        };
        let callers = error.stack_trace.iter().rev().filter_map(|frame| match frame {
            EvalStackTraceItem::Expr { span } | EvalStackTraceItem::Variable { span, .. } => {
                Some(*span)
            }
            EvalStackTraceItem::Call { span, .. }
            | EvalStackTraceItem::ObjectField { span, .. } => *span,
            _ => None,
        });
        match span.into_iter().chain(callers).find_map(|span| self.place(program, span)) {
            Some(place) => format!("{place}: {problem}"),
            None => problem,
        }
    }

    /// `FILE:LINE`, unless the span is in the standard library.
    fn place(&self, program: &Program, span: SpanId) -> Option<String> {
        let (path, start) = self.locate(program, span)?;
        let before = self.files[path].content.chars().take(start);
        Some(format!("{path}:{}", before.filter(|it| *it == '\n').count() + 1))
    }

    fn locate(&self, program: &Program, span: SpanId) -> Option<(&'p str, usize)> {
        let (context, start, _) = program.span_manager().get_span(span);
        let (_, path) = self.contexts.iter().find(|(known, _)| *known == context)?;
        Some((path, start))
    }

    fn target(&self, program: &Program, from: SpanId, path: &str) -> Result<&'p str, ImportError> {
        let (importer, _) = self.locate(program, from).ok_or(ImportError)?;
        self.files[importer].imports.get(path).map(String::as_str).ok_or(ImportError)
    }
}

impl<'p> Callbacks<'p> for Loader<'p> {
    fn import(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        path: &str,
    ) -> Result<Thunk<'p>, ImportError> {
        let target = self.target(program, from, path)?;
        self.load(program, target).map_err(|failure| {
            self.failure = Some(failure);
            ImportError
        })
    }

    fn import_str(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        path: &str,
    ) -> Result<String, ImportError> {
        Ok(String::from_utf8_lossy(&self.import_bin(program, from, path)?).into_owned())
    }

    fn import_bin(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        path: &str,
    ) -> Result<Vec<u8>, ImportError> {
        self.files.get(self.target(program, from, path)?).map(File::bytes).ok_or(ImportError)
    }

    /// A trace may show a Secret, and Argo CD shows it to nobody either.
    fn trace(&mut self, _: &mut Program<'p>, _: &str, _: &[EvalStackTraceItem]) {}

    /// Argo CD has no native functions.
    fn native_call(
        &mut self,
        _: &mut Program<'p>,
        _: InternedStr<'p>,
        _: &[Value<'p>],
    ) -> Result<Value<'p>, NativeError> {
        Err(NativeError)
    }
}

impl File {
    fn bytes(&self) -> Vec<u8> {
        self.content.chars().map(|byte| byte as u8).collect()
    }
}

/// The crate's errors have no text, but their names read well: `DivByZero` is "div by zero".
fn in_words(error: &impl std::fmt::Debug) -> String {
    let name = format!("{error:?}");
    let letters = name.chars().take_while(char::is_ascii_alphabetic).flat_map(|letter| {
        letter.is_uppercase().then_some(' ').into_iter().chain([letter.to_ascii_lowercase()])
    });
    letters.skip(1).collect()
}
