//! Where one field's value came from.

use serde_json::Value;
use strew_engine::{Object, Rendering, pointer_step};

use super::{Answer, Origin, dotted, parameters, verdicts};
use crate::compare::Mask;

impl Answer<'_> {
    pub(super) fn field(
        &mut self,
        rendering: &Rendering,
        object: &Object,
        origin: Option<&Origin>,
        path: &str,
    ) {
        let mask = Mask::of(&[rendering]);
        let shown = |before: &Object, after: &Object| {
            let mut states = [before, after].map(|state| serde_json::to_value(state).ok());
            mask.apply(&mut states);
            states.map(Option::unwrap_or_default)
        };
        let [_, whole] = shown(object, object);
        let Some(pointer) = self.pointer_in(&whole, path) else { return };
        let value_in =
            |state: &Value| state.pointer(&pointer).map_or("(none)".to_owned(), Value::to_string);
        self.say("field", format!("{} = {}", dotted(&pointer), value_in(&whole)));

        let is_templated = origin.is_some_and(|origin| self.template(rendering, origin, &pointer));
        let mut is_transformed = false;
        for (before, after, account) in verdicts(rendering, &object.key()) {
            let [before, after] = shown(before, after).map(|state| value_in(&state));
            if before != after {
                is_transformed = true;
                self.say("verdict", format!("{account}: {before} → {after}"));
            }
        }
        if !is_templated && !is_transformed {
            self.say("template", "no template has it: a module or the controller sets it, or it is kept from the live object");
        }
    }

    /// A field of an object that is written out, and has no template.
    pub(super) fn written_field(&mut self, object: &Object, path: &str) {
        let whole = serde_json::to_value(object).unwrap_or_default();
        let Some(pointer) = self.pointer_in(&whole, path) else { return };
        let value = whole.pointer(&pointer).unwrap_or_default();
        self.say(
            "field",
            format!("{} = {value}{}", dotted(&pointer), self.place(object, &pointer)),
        );
    }

    /// Says so if there is no such field.
    fn pointer_in(&mut self, object: &Value, path: &str) -> Option<String> {
        let path = path.replace('[', ".").replace(']', "");
        let pointer = find(object, path.trim_start_matches('.'));
        if pointer.is_none() {
            self.is_found = false;
            self.say("field", format!("it has no {path}"));
        }
        pointer
    }

    /// Says which of the parent's templates has the field, and whether one does.
    fn template(&mut self, rendering: &Rendering, origin: &Origin, pointer: &str) -> bool {
        let (parent, mut is_found) = (&rendering.parent, false);
        let written = serde_json::to_value(parent).unwrap_or_default();
        for base in origin.templates {
            let at = format!("{base}{pointer}");
            // A patch is text until it is filled, so all that can be told is that it has the key.
            if let Some(patch) = written.pointer(base).and_then(Value::as_str) {
                let key = format!("{}:", dotted(pointer).rsplit('.').next().unwrap_or_default());
                if patch.contains(&key) {
                    is_found = true;
                    self.say(
                        "template",
                        format!(
                            "{}{} mentions it, and may set it",
                            dotted(base),
                            self.place(parent, base)
                        ),
                    );
                }
            } else if let Some(template) = written.pointer(&at).filter(|it| **it != "") {
                self.say(
                    "template",
                    format!("{} = {template}{}", dotted(&at), self.place(parent, &at)),
                );
                let text = template.to_string();
                for (key, value) in
                    parameters(rendering, origin.row).iter().filter(|(key, _)| mentions(&text, key))
                {
                    self.say("parameter", format!("{key} = {value}"));
                }
                return true;
            }
        }
        is_found
    }
}

/// The pointer for a dotted path. Keys may hold dots themselves, as labels' do.
fn find(value: &Value, path: &str) -> Option<String> {
    let ends = path.match_indices('.').map(|(dot, _)| dot).chain([path.len()]);
    ends.rev().find_map(|end| {
        let step = pointer_step(&path[..end]);
        let inner = value.pointer(&step)?;
        match path.get(end + 1..) {
            Some(rest) => Some(step + &find(inner, rest)?),
            None => Some(step),
        }
    })
}

/// Whether a template's actions name a parameter, whole.
fn mentions(template: &str, parameter: &str) -> bool {
    let actions = template.split("{{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0));
    let is_boundary = |mark: char| mark.is_whitespace() || "|()\"\\$".contains(mark);
    let parameter = parameter.split('[').next().unwrap_or_default();
    actions.flat_map(|action| action.split(is_boundary)).any(|word| {
        let word = word.trim_start_matches('.');
        !word.is_empty()
            && (parameter == word
                || parameter.strip_prefix(word).is_some_and(|rest| rest.starts_with('.')))
    })
}
