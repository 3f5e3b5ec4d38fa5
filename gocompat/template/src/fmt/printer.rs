//! Printing one operand.

use go_strconv::utf8;

use crate::{Element, Kind, Limit, List, Map, Object, Value, limits};

/// Stands for every address; Go's differ from run to run.
const ADDRESS: i128 = 0xc0_0000_0000;

/// A directive's flags, width and precision.
#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    pub sharp: bool,
    pub zero: bool,
    pub plus: bool,
    pub left: bool,
    pub space: bool,
    /// `%#v`.
    pub go_syntax: bool,
    /// `%+v`.
    pub field_names: bool,
    pub width: usize,
    pub precision: Option<usize>,
}

pub(super) struct Printer<'a> {
    pub out: &'a mut Vec<u8>,
    pub style: Style,
    start: usize,
    depth: usize,
    /// Inside `%!verb(...)`, Go ignores `String` methods.
    complaining: bool,
}

impl<'a> Printer<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self { start: out.len(), out, style: Style::default(), depth: 0, complaining: false }
    }

    pub fn write(&mut self, text: impl AsRef<[u8]>) {
        self.out.extend_from_slice(text.as_ref());
    }

    /// Writes `text` at the style's width, with zeros if the style asks for them.
    pub fn pad(&mut self, text: impl AsRef<[u8]>) {
        self.pad_with(if self.style.zero { b'0' } else { b' ' }, text.as_ref());
    }

    pub fn pad_with(&mut self, filler: u8, text: &[u8]) {
        let missing = self.style.width - utf8::runes(text).take(self.style.width).count();
        if self.style.left {
            self.write(text);
            self.out.resize(self.out.len() + missing, b' ');
        } else {
            self.out.resize(self.out.len() + missing, filler);
            self.write(text);
        }
    }

    pub fn operand(&mut self, value: &Value, verb: char) -> Result<(), Limit> {
        match (value, verb) {
            (Value::Nil, 'v' | 'T') => self.pad("<nil>"),
            (_, 'T') => self.text(value.type_name().as_bytes()),
            (_, 'p') if matches!(value.kind(), Kind::Map | Kind::Slice | Kind::Pointer) => {
                self.style.sharp ^= true;
                self.integer(if value.is_nil() { 0 } else { ADDRESS }, 'x');
            }
            (Value::List(list), 'w') if list.element() == Element::Byte => {
                self.value(value, verb)?
            }
            (Value::Nil, _) | (_, 'p' | 'w') => self.complain(value, verb)?,
            (Value::Object(object), _) if value.kind() == Kind::Pointer => {
                if !self.by_method(&**object, verb) {
                    self.write("&");
                    self.structure(&**object, verb)?;
                }
            }
            _ => self.value(value, verb)?,
        }
        self.check_length()
    }

    /// Writes `type=value`.
    pub fn typed(&mut self, value: &Value) -> Result<(), Limit> {
        self.write(value.type_name());
        if matches!(value, Value::Nil) {
            return Ok(());
        }
        self.write("=");
        self.operand(value, 'v')
    }

    fn complain(&mut self, value: &Value, verb: char) -> Result<(), Limit> {
        self.write(format!("%!{verb}("));
        self.complaining = true;
        self.typed(value)?;
        self.complaining = false;
        self.write(")");
        Ok(())
    }

    fn check_length(&self) -> Result<(), Limit> {
        limits::string_bytes(self.out.len() - self.start).map(drop)
    }

    fn value(&mut self, value: &Value, verb: char) -> Result<(), Limit> {
        match value {
            Value::Nil if self.style.go_syntax => self.write("interface {}(nil)"),
            Value::Nil => self.write("<nil>"),
            _ if self.style.go_syntax && value.is_nil() => {
                self.write(value.type_name());
                self.write("(nil)");
            }
            Value::List(list) => self.list(list, value.type_name(), verb)?,
            Value::Map(map) => self.map(map, value.type_name(), verb)?,
            Value::Object(object) if self.by_method(&**object, verb) => {}
            Value::Object(object) if value.kind() == Kind::Struct => {
                self.structure(&**object, verb)?
            }
            Value::Object(object) if value.kind() == Kind::Pointer && "vbodxX".contains(verb) => {
                self.address(object.type_name(), verb);
            }
            _ if self.scalar(value, verb) => {}
            _ => self.complain(value, verb)?,
        }
        self.check_length()
    }

    fn by_method(&mut self, object: &dyn Object, verb: char) -> bool {
        if self.complaining {
            false
        } else if self.style.go_syntax {
            object.go_string().map(|text| self.text(text.as_bytes())).is_some()
        } else {
            object.string().is_some_and(|text| self.string(text.as_bytes(), verb))
        }
    }

    fn list(&mut self, list: &List, name: &str, verb: char) -> Result<(), Limit> {
        if verb != 'v' && list.to_bytes().is_some_and(|bytes| self.string(&bytes, verb)) {
            return Ok(());
        }
        let name = if (name, verb, self.depth) == ("[]uint8", 'v', 0) { "[]byte" } else { name };
        self.group(name, ["[", "]"], list.items().iter(), |printer, item| printer.value(item, verb))
    }

    fn map(&mut self, map: &Map, name: &str, verb: char) -> Result<(), Limit> {
        self.group(name, ["map[", "]"], map.pairs().iter(), |printer, (key, value)| {
            printer.value(key, verb)?;
            printer.write(":");
            printer.value(value, verb)
        })
    }

    /// Go does not follow a pointer inside a list, map or struct.
    fn address(&mut self, type_name: &str, verb: char) {
        match verb {
            'v' if self.style.go_syntax => self.write(format!("({type_name})({ADDRESS:#x})")),
            'v' => self.pad(format!("{ADDRESS:#x}")),
            _ => self.integer(ADDRESS, verb),
        }
    }

    fn structure(&mut self, object: &dyn Object, verb: char) -> Result<(), Limit> {
        let name = object.type_name().trim_start_matches('*');
        self.group(name, ["{", "}"], object.fields().iter(), |printer, (field, value)| {
            if printer.style.field_names || printer.style.go_syntax {
                printer.write(field);
                printer.write(":");
            }
            printer.value(value, verb)
        })
    }

    fn group<T>(
        &mut self,
        type_name: &str,
        [open, close]: [&str; 2],
        items: impl Iterator<Item = T>,
        print: impl Fn(&mut Self, T) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        let [name, open, separator, close] =
            if self.style.go_syntax { [type_name, "{", ", ", "}"] } else { ["", open, " ", close] };
        self.depth = limits::deeper(self.depth)?;
        self.write(name);
        self.write(open);
        for (index, item) in items.enumerate() {
            if index > 0 {
                self.write(separator);
            }
            print(self, item)?;
        }
        self.write(close);
        self.depth -= 1;
        Ok(())
    }
}
