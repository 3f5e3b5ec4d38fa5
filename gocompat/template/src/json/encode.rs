use base64::prelude::{BASE64_STANDARD, Engine};
use go_strconv::{format_float_json, format_float_v, utf8};

use crate::{CallError, Limit, Object, Value, limits};

/// Which of Go's encoders to follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// `json.Marshal`.
    Compact,
    /// `json.MarshalIndent` with two spaces.
    Indented,
    /// Compact, with `<`, `>` and `&` left as they are.
    Raw,
}

/// Why a value has no JSON form. Displays as Go's error does.
#[derive(Debug, thiserror::Error)]
pub enum EncodeError {
    /// It holds NaN or an infinity.
    #[error("json: unsupported value: {}", format_float_v(*.0))]
    NotFinite(f64),
    /// It holds a complex number.
    #[error("json: unsupported type: complex128")]
    Complex,
    /// It holds a map whose keys are not all strings.
    #[error("json: unsupported type: map[interface {{}}]interface {{}}")]
    AnyKeys,
    /// An [`Object`] of this type refused.
    #[error("json: error calling MarshalJSON for type {0}: {1}")]
    Marshaler(&'static str, CallError),
    /// It nests too deeply or its text is too long.
    #[error(transparent)]
    Limit(#[from] Limit),
}

type Result<T = ()> = std::result::Result<T, EncodeError>;

/// The JSON text of `value`, with the keys of maps in order.
pub fn encode(value: &Value, layout: Layout) -> Result<String> {
    let mut encoder = Encoder { out: String::new(), layout, depth: 0 };
    encoder.value(value)?;
    Ok(encoder.out)
}

struct Encoder {
    out: String,
    layout: Layout,
    depth: usize,
}

impl Encoder {
    fn value(&mut self, value: &Value) -> Result {
        match value {
            Value::Bool(flag) => self.out += if *flag { "true" } else { "false" },
            Value::Int(number) | Value::Int64(number) => self.out += &number.to_string(),
            Value::Uint8(number) => self.out += &number.to_string(),
            Value::Uint64(number) => self.out += &number.to_string(),
            Value::Float(number) => {
                self.out += &format_float_json(*number).ok_or(EncodeError::NotFinite(*number))?;
            }
            Value::Complex(..) => return Err(EncodeError::Complex),
            Value::String(text) => self.string(text),
            Value::List(list) if !list.is_nil() => match list.to_bytes() {
                Some(bytes) => self.string(BASE64_STANDARD.encode(bytes).as_bytes()),
                None => {
                    self.group(['[', ']'], &mut list.items().iter().map(|item| (None, item)))?
                }
            },
            Value::Map(map) if map.has_any_keys() => return Err(EncodeError::AnyKeys),
            Value::Map(map) if !map.is_nil() => {
                let entries = map.entries();
                self.group(['{', '}'], &mut entries.iter().map(|(k, v)| (Some(&**k), v)))?;
            }
            Value::Object(object) => self.object(&**object)?,
            Value::Nil | Value::List(_) | Value::Map(_) => self.out += "null",
        }
        Ok(limits::string_bytes(self.out.len()).map(drop)?)
    }

    fn object(&mut self, object: &dyn Object) -> Result {
        if let Some(form) = object.marshal_json().or_else(|| object.underlying().map(Ok)) {
            let form = form.map_err(|cause| EncodeError::Marshaler(object.type_name(), cause))?;
            return self.value(&form);
        }
        let fields = object.fields();
        let exported = fields.iter().filter(|(name, _)| name.starts_with(char::is_uppercase));
        self.group(['{', '}'], &mut exported.map(|(name, value)| (Some(name.as_bytes()), value)))
    }

    fn group(
        &mut self,
        [open, close]: [char; 2],
        members: &mut dyn Iterator<Item = (Option<&[u8]>, &Value)>,
    ) -> Result {
        self.depth = limits::deeper(self.depth)?;
        self.out.push(open);
        let start = self.out.len();
        for (key, value) in members {
            if self.out.len() > start {
                self.out.push(',');
            }
            self.new_line();
            if let Some(key) = key {
                self.string(key);
                self.out += if self.layout == Layout::Indented { ": " } else { ":" };
            }
            self.value(value)?;
        }
        self.depth -= 1;
        if self.out.len() > start {
            self.new_line();
        }
        self.out.push(close);
        Ok(())
    }

    fn new_line(&mut self) {
        if self.layout == Layout::Indented {
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n("  ", self.depth));
        }
    }

    fn string(&mut self, text: &[u8]) {
        self.out.push('"');
        for (rune, bytes) in utf8::pieces(text) {
            match rune {
                '"' | '\\' => self.out.extend(['\\', rune]),
                '\x08' => self.out += "\\b",
                '\x0c' => self.out += "\\f",
                '\n' => self.out += "\\n",
                '\r' => self.out += "\\r",
                '\t' => self.out += "\\t",
                '<' | '>' | '&' if self.layout == Layout::Raw => self.out.push(rune),
                char::REPLACEMENT_CHARACTER if bytes.len() > 1 => self.out.push(rune),
                ..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' | char::REPLACEMENT_CHARACTER => {
                    self.out += &format!("\\u{:04x}", u32::from(rune));
                }
                _ => self.out.push(rune),
            }
        }
        self.out.push('"');
    }
}
