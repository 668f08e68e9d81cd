//! The templates of RFC 6570, with which a server describes a family of resources.

/// Whether `uri` could be an expansion of `template`. An expression may stand for any text, since
/// servers differ in what they let one match.
pub(crate) fn fits(template: &str, uri: &str) -> bool {
    let mut literals = literals(template);
    let Some(mut rest) = literals.next().and_then(|first| uri.strip_prefix(first)) else {
        return false;
    };
    let Some(last) = literals.next_back() else {
        return rest.is_empty();
    };
    for literal in literals {
        match rest.split_once(literal) {
            Some((_, after)) => rest = after,
            None => return false,
        }
    }
    rest.ends_with(last)
}

/// `template` without those names of variables that leave no trace in a URI. Two templates that
/// agree in this describe the same resources.
pub(crate) fn outline(template: &str) -> String {
    let mut parts = template.split('{');
    let mut outline = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (expression, literal) = part.split_once('}').unwrap_or((part, ""));
        outline.push('{');
        if expression.starts_with(['?', '&', ';']) {
            outline.push_str(expression);
        } else {
            outline.extend(expression.chars().filter(|c| "+#./,*".contains(*c)));
        }
        outline.push('}');
        outline.push_str(literal);
    }
    outline
}

/// The text before, between and after the expressions.
fn literals(template: &str) -> impl DoubleEndedIterator<Item = &str> {
    let parts = template.split('{');
    parts.map(|part| part.split_once('}').map_or(part, |(_, literal)| literal))
}
