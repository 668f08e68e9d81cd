//! Values that are several values: the fields of a connection string, a header, a list, a sentence.

use super::{Judge, ValueRole, shapes, words};

/// One `name=value`, or text among such that has no name.
#[derive(Clone, Copy)]
pub(crate) struct ListField<'t> {
    name: Option<&'t str>,
    value: &'t str,
}

/// The fields of `a=1;b=2`, `a=1 b=2` or just `a=1`. One text has one kind of separator, and any
/// other is in a value.
pub(crate) fn fields(text: &str) -> Option<Vec<ListField<'_>>> {
    if !text.contains('=') {
        return None;
    }
    let mut ways = [';', '\n', ' ', '&', ',']
        .into_iter()
        .filter_map(|separator| fields_between(text, &[separator]));
    let first = ways.next()?;
    if first.len() > 1 {
        Some(first)
    } else {
        ways.find(|fields| fields.len() > 1).or(Some(first))
    }
}

/// `None` if no field has a name.
pub(crate) fn fields_between<'t>(text: &'t str, separators: &[char]) -> Option<Vec<ListField<'t>>> {
    let text = text.trim_end_matches(separators);
    let mut fields: Vec<ListField> = Vec::new();
    let mut start = 0;
    let mut value_start = 0;
    let mut closer = None;
    for piece in text.split(separators) {
        let end = start + piece.len();
        // Inside quotes or braces, no field starts.
        let next = match closer {
            None => ListField::read(piece),
            Some(_) => None,
        };
        match (next, fields.last_mut()) {
            (Some(next), last) if last.as_ref().is_none_or(|last| last.may_end_before(next)) => {
                value_start = end - next.value.len();
                closer = opened_by(next.value);
                fields.push(next);
            }
            (_, Some(last)) => {
                closer = closer.filter(|closer| !piece.ends_with(*closer));
                last.value = &text[value_start..end];
            }
            (_, None) => fields.push(ListField {
                name: None,
                value: piece,
            }),
        }
        start = end + 1;
    }
    if fields.iter().all(|field| field.name.is_none()) {
        return None;
    }
    Some(fields)
}

impl<'t> ListField<'t> {
    fn read(text: &'t str) -> Option<Self> {
        let (name, value) = text.split_once('=')?;
        // The padding of base64 is no assignment, and its data no name.
        let is_padding = value.bytes().all(|byte| byte == b'=') && !words::has_common_word(name);
        if is_padding || !words::is_name(name.trim()) {
            return None;
        }
        Some(Self {
            name: Some(name.trim()),
            value,
        })
    }

    /// A password may hold a separator and an `=`, so only a name that we know ends one.
    fn may_end_before(&self, next: Self) -> bool {
        let is_credential = self
            .name
            .is_some_and(|name| ValueRole::of(name, ValueRole::Unknown).is_credential());
        !is_credential || next.name.is_some_and(words::has_common_word)
    }
}

/// The quote or the brace that `value` opens and does not close.
fn opened_by(value: &str) -> Option<char> {
    let closer = match value.chars().next()? {
        '{' => '}',
        quote @ ('"' | '\'') => quote,
        _ => return None,
    };
    if value[1..].ends_with(closer) {
        return None;
    }
    Some(closer)
}

/// `Name: value`. With no space after the colon, the name must look like a header's.
pub(crate) fn header(text: &str) -> Option<(&str, &str)> {
    let (name, value) = text.split_once(':')?;
    let is_telling = ValueRole::of(name, ValueRole::Unknown).is_credential()
        || name.to_ascii_lowercase().starts_with("x-");
    let is_header =
        words::is_name(name) && !name.contains(' ') && (is_telling || value.starts_with(' '));
    // More lines than one are YAML, or several headers.
    if !is_header || value.contains('\n') {
        return None;
    }
    Some((name, value))
}

impl Judge<'_> {
    pub(super) fn field(&mut self, ListField { name, value }: ListField, role: ValueRole) {
        let role = name.map_or(role, |name| ValueRole::of(name, role.of_parts()));
        let braced = value
            .trim()
            .strip_prefix('{')
            .and_then(|rest| rest.strip_suffix('}'));
        match braced {
            Some(inside) if role.is_credential() || !inside.contains(':') => {
                self.value(inside, role)
            }
            _ => self.value(value, role),
        }
    }

    /// `a,b,c`, `user:password`, `/here:/there`. Anything else is hidden whole.
    pub(super) fn list(&mut self, text: &str, role: ValueRole) {
        let Some(separator) = ['\n', ',', ';', '|', ':']
            .into_iter()
            .find(|separator| text.contains(*separator))
        else {
            return self.hide(text, role);
        };
        let hidden_before = self.hidden.len();
        for (index, item) in text.split(separator).enumerate() {
            if separator != ':' || index == 0 || role == ValueRole::Prose && item.contains('/') {
                self.value(item, role);
            } else if shapes::is_stock_password(item) {
                self.hide(item, ValueRole::Unknown);
            } else {
                self.value(item, ValueRole::Unknown);
            }
        }
        // These are more likely the scraps of one password than the items of a list.
        let has_scraps =
            text.split(separator).any(|item| item.len() <= 2) && !text.contains(['/', '\\']);
        if has_scraps && self.hidden.len() > hidden_before && separator != ':' {
            self.hide(text, role);
        }
    }

    /// Prose, in which only what is no word is hidden.
    pub(super) fn sentence(&mut self, text: &str, role: ValueRole) {
        let words = text
            .split_whitespace()
            .map(|word| word.trim_matches(|c: char| ",.;:!?()'\"".contains(c)));
        let mut next = role;
        for word in words {
            self.value(word, next);
            next = if ValueRole::of(word, role) == ValueRole::Password {
                ValueRole::Doubtful
            } else {
                role
            };
        }
    }
}
