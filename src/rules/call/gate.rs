//! Whether the named tool may be called. What a server says about a tool can only make this stricter.

use super::planned;
use crate::{
    evidence::View,
    mcp::Tool,
    rules::{Finding, Findings},
    schema,
};

rules! {
    /// The tool to call says that it changes something, or its name does. A diagnosis should have no side effects,
    /// so it was not called. `readOnlyHint` does not lift this, since a server can claim anything.
    ///
    /// Name a tool that only reads. To call this one all the same, add `--allow-write`; the verdict is then
    /// `called` at best, never `accepted`.
    UNSAFE_TOOL = "unsafe-tool", Call, "The tool may write, send, delete or execute", spec!("server/tools#security-considerations");
}

/// Verbs that mean a side effect wherever they stand in a name.
const WRITES: &str = "append approve cancel clear create decrement del delete destroy disable drop edit enable erase \
    eval exec execute flush increment insert kill modify overwrite publish purge reboot remove rename replace reset \
    restart revoke rm rmdir save send sendmail shutdown submit terminate truncate uninstall unlink upload upsert wipe write";

/// Words that mean one unless they are the object of a reading verb, as in `get_commit` and `list_run_logs`.
const WRITES_OR_NOUNS: &str = "abort accept activate add alter apply archive assign attach ban bash block book build buy \
    call change charge checkout click clone close cmd command comment commit configure copy deactivate deploy dispatch \
    download drag fill forget fork forward grant import init install invite invoke launch lock manage mark merge migrate \
    mkdir move mutate mv navigate new notify order patch pay place post powershell press provision prune pull purchase \
    push put rebase record refund register reject release reply restore revert rollback rotate run scale schedule sell \
    set share shell sign spawn start stop store subscribe sync terminal toggle transfer trash trigger tweet unsubscribe \
    update withdraw";

const READS: &str = "browse check count current describe diff echo fetch find get health hello info inspect list lookup \
    ping preview read retrieve search show stat stats status validate version view whoami";

/// Verbs long enough to be recognised with the next word run on, as in `deleteall`.
const RUN_ON: &str = "create delete destroy execute insert remove sendemail sendmessage update write";

pub fn check(view: &View, found: &mut Findings) {
    let Some((call, _)) = planned(view) else { return };
    let mut namesakes = view.tools().iter().filter(|tool| tool.name() == call.tool);
    if let Some(reason) = namesakes.find_map(|tool| suspicion(tool)).filter(|_| !view.options.allow.write) {
        let finding = UNSAFE_TOOL
            .stop(format!("`{}` was not called, because it may change something", call.tool))
            .evidence(reason)
            .fix("Name a tool that only reads, or add `--allow-write` if its side effects are acceptable")
            .lifted_by(["--allow-write"]);
        // Only the call is withheld: the rest of the check goes on.
        found.push(Finding { blocks: false, ..finding });
    }
}

/// Why a tool is known or suspected to write, send, delete or execute.
pub fn suspicion(tool: &Tool) -> Option<String> {
    let annotations = &tool.json()["annotations"];
    let said =
        [("destructiveHint", true), ("readOnlyHint", false)].into_iter().find(|(hint, it)| annotations[hint] == *it);
    match said {
        Some((hint, value)) => Some(format!("its annotations say `{hint}: {value}`")),
        None => writing_word(tool).map(|word| format!("its name has the word `{word}`")),
    }
}

/// Whether a tool's name says that it reports something without being told what to look for, and no secret.
pub fn reads_only(tool: &Tool) -> bool {
    const PRIVATE: &str = "cookie credential env environment key password secret token";
    let words = words(tool.name());
    const SEARCHES: &str = "browse diff fetch find lookup preview search validate";
    let is_unfit = words.iter().any(|word| is_among(word.trim_end_matches('s'), PRIVATE) || is_among(word, SEARCHES));
    words.iter().any(|word| is_among(word, READS)) && !is_unfit && suspicion(tool).is_none()
}

pub fn needs_task(tool: &Tool) -> bool {
    tool.json()["execution"]["taskSupport"] == "required"
}

fn writing_word(tool: &Tool) -> Option<String> {
    let mut is_object = false;
    words(tool.name()).into_iter().find(|word| {
        is_object = is_among(word, READS) || is_object && !is_among(word, "and or then");
        let is_run_on =
            |verb| word.strip_prefix(verb).is_some_and(|rest| !is_among(rest, "d ed s r rs ion ions dat dby"));
        let is_verb = !is_object && (is_among(word, WRITES_OR_NOUNS) || RUN_ON.split_whitespace().any(is_run_on));
        is_among(word, WRITES) || is_verb && !(word == "add" && is_arithmetic(tool))
    })
}

/// The `add(a, b)` of every tutorial.
fn is_arithmetic(tool: &Tool) -> bool {
    let parameters = schema::parameters(&tool.json()["inputSchema"]);
    let is_operand = |(_, part): &(&str, &serde_json::Value)| part["type"] == "number" || part["type"] == "integer";
    let is_about_numbers =
        words(tool.name()).iter().all(|word| is_among(word, "add two number numbers integers calculator math"));
    is_about_numbers && !parameters.is_empty() && parameters.iter().all(is_operand)
}

/// The words of a name in any convention, in lower case: `sendHTTPRequest` has three.
fn words(name: &str) -> Vec<String> {
    let chars: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (at, current) in chars.iter().enumerate() {
        let follows_lower = at.checked_sub(1).and_then(|before| chars.get(before)).is_some_and(|c| c.is_lowercase());
        if current.is_uppercase() && (follows_lower || chars.get(at + 1).is_some_and(|c| c.is_lowercase())) {
            spaced.push(' ');
        }
        spaced.extend(current.to_lowercase());
    }
    spaced.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}
