//! Brackets that do not pair up.

use super::*;

const SOUND: &str = r#"{
  "mcpServers": {
    "a": {
      "command": "notes"
    },
    "b": {
      "command": "notes"
    }
  },
  "theme": "dark"
}
"#;

fn after_fix(text: &str) -> String {
    let sandbox = stage();
    sandbox.write(DESKTOP, text);
    sandbox.check(&["--quick", "--config", DESKTOP, "--fix", "--yes"]);
    sandbox.read(DESKTOP)
}

#[test]
fn a_brace_goes_where_the_indentation_has_it() {
    for broken in [
        SOUND.replace("\n    },", ","),
        SOUND.replace("\n  },", ","),
        SOUND.replace("\n    }\n", "\n"),
        SOUND.to_owned() + "}\n",
    ] {
        assert_eq!(after_fix(&broken), SOUND);
        let crlf = |text: &str| text.replace('\n', "\r\n");
        assert_eq!(after_fix(&crlf(&broken)), crlf(SOUND));
    }
}

#[test]
fn pasted_pieces_become_one_object() {
    let block = |name| format!(r#""mcpServers": {{"{name}": {{"command": "notes"}}}}"#);
    let (a, b) = (block("a"), block("b"));
    let notes = json!({"command": "notes"});
    for (text, servers) in [
        (a.clone(), json!({"a": notes})),
        (
            format!("{{{a}}}\n{{{b}}}\n"),
            json!({"a": notes, "b": notes}),
        ),
    ] {
        let after: Value = serde_json::from_str(&after_fix(&text)).unwrap();
        assert_eq!(after, json!({"mcpServers": servers}));
    }
}

#[test]
fn a_file_that_does_not_show_what_is_missing_is_left() {
    let cut_off = &SOUND[..SOUND.find(",\n    \"b\"").unwrap()];
    let one_line = SOUND.replace("\n  },", ",").replace('\n', "");
    for text in [cut_off, &one_line] {
        assert_eq!(after_fix(text), text);
    }
}
