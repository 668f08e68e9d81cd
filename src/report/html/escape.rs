//! The two ways in which text gets into the page.

use std::fmt::{self, Display, Write};

use crate::report::handover;

/// Text that stays text, between tags or in a quoted attribute.
pub(crate) struct Text<'a>(pub &'a str);

/// The same, with what stands between backticks set as code.
pub(crate) struct Prose<'a>(pub &'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for character in self.0.chars() {
            match character {
                '&' => f.write_str("&amp;")?,
                '<' => f.write_str("&lt;")?,
                '>' => f.write_str("&gt;")?,
                '"' => f.write_str("&quot;")?,
                '\'' => f.write_str("&#39;")?,
                other => f.write_char(other)?,
            }
        }
        Ok(())
    }
}

impl Display for Prose<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (piece, is_code) in handover::pieces(self.0) {
            if is_code {
                write!(f, "<code>{}</code>", Text(piece))?;
            } else {
                Text(piece).fmt(f)?;
            }
        }
        Ok(())
    }
}
