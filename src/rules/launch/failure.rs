//! Picks the run whose end the launch layer has to explain.

use super::{
    crash::CRASHED_AT_START,
    output::Output,
    signatures::{Recognised, recognise_output},
    variables,
};
use crate::{
    evidence::{Conversation, Exit, FramingError, Purpose, Run, Source, Transport},
    mcp,
    policy::Mode,
    rules::View,
};

pub(crate) struct LaunchFailure<'a> {
    pub run: &'a Run,
    pub moment: FailureMoment,
    pub output: Output,
    pub recognised: Option<Recognised>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FailureMoment {
    Start,
    /// It answered the handshake, and died before it listed its tools.
    AfterHandshake,
    /// It died without a message, and the next process worked.
    FirstStartOnly,
    /// It worked once, and the next process died without a message.
    Restart,
}

impl<'a> LaunchFailure<'a> {
    pub(crate) fn of(view: &View<'a>) -> Option<Self> {
        if view.is_only_from(Source::Log) {
            return Self::in_log(
                view.ordinary()
                    .next_back()
                    .filter(|_| !view.is_logged_as_connected())?,
            );
        }
        match view.failed_start() {
            Some(run) => Some(Self::new(run, FailureMoment::Start, output_of(run)))
                .filter(|it| !it.may_be_framing(view)),
            None => Self::later(view),
        }
    }

    pub(crate) fn exit(&self) -> Option<Exit> {
        self.run.death()
    }

    /// The line of evidence that says how and when the process ended.
    pub(crate) fn ending(&self) -> Option<String> {
        let when = match self.moment {
            FailureMoment::Start => "before its first answer",
            FailureMoment::AfterHandshake => "straight after its first answer",
            FailureMoment::FirstStartOnly => "at its first start; a later start worked",
            FailureMoment::Restart => "when it was started a second time; the first start worked",
        };
        self.exit()
            .map(|exit| format!("the process ended with {exit} {when}"))
    }

    fn new(run: &'a Run, moment: FailureMoment, output: Output) -> Self {
        // A warning counts for nothing, unless it is the last thing said before a failure.
        let last_warning = || variables::demanded(&[output.all().next_back()?]);
        let has_failed =
            moment == FailureMoment::Start && run.death().is_some_and(|exit| exit != Exit::Code(0));
        let recognised =
            recognise_output(&output).or_else(|| last_warning().filter(|_| has_failed));
        Self {
            run,
            moment,
            output,
            recognised,
        }
    }

    /// A log may not say that the process ended. Then only a known fault is one.
    fn in_log(conversation: &Conversation<'a>) -> Option<Self> {
        let run = conversation.run;
        if run.has_received() {
            let is_cut_short = run.death().is_some() && !got_going(conversation);
            return Some(Self::new(
                run,
                FailureMoment::AfterHandshake,
                output_of(run),
            ))
            .filter(|it| is_cut_short && it.is_named());
        }
        let failure = Self::new(run, FailureMoment::Start, output_of(run));
        (failure.recognised.is_some() || run.death().is_some() || run.spawn_error().is_some())
            .then_some(failure)
    }

    /// A death after the server has spoken belongs to a later layer, unless its output names a
    /// fault of this one.
    fn later(view: &View<'a>) -> Option<Self> {
        let stdio = || {
            view.ordinary()
                .filter(|conversation| conversation.run.transport == Transport::Stdio)
        };
        let (earlier, conversation) = stdio().enumerate().find(|(_, conversation)| {
            conversation.run.death().is_some() && !got_going(conversation)
        })?;
        let run = conversation.run;
        let moment = match earlier {
            _ if run.has_received() => FailureMoment::AfterHandshake,
            0 => FailureMoment::FirstStartOnly,
            _ => FailureMoment::Restart,
        };
        // What a process that worked printed too is not why this one died.
        let healthy = stdio()
            .filter(|conversation| got_going(conversation))
            .map(|conversation| output_of(conversation.run));
        let output = healthy.fold(output_of(run), |output, healthy| output.without(&healthy));
        Some(Self::new(run, moment, output)).filter(Self::is_named)
    }

    fn is_named(&self) -> bool {
        self.recognised
            .as_ref()
            .is_some_and(|recognised| *recognised.rule() != CRASHED_AT_START)
    }

    /// A server that chokes on a missing `Content-Length` has started well. The transport layer
    /// tries that framing.
    fn may_be_framing(&self, view: &View) -> bool {
        let has_failed_too = view
            .made_for(Purpose::OtherFraming)
            .any(|conversation| !conversation.run.has_received());
        let mentions_header = || {
            self.run
                .stderr
                .text()
                .to_lowercase()
                .contains("content-length")
        };
        let was_answered = view
            .made_for(Purpose::OtherFraming)
            .any(|conversation| conversation.handshakes().any(|it| it.agreed().is_some()));
        was_answered || view.options.mode == Mode::Check && !has_failed_too && mentions_header()
    }
}

fn got_going(conversation: &Conversation) -> bool {
    conversation
        .of(mcp::TOOLS_LIST)
        .any(|page| page.reply.is_some())
        || conversation.of(mcp::TOOLS_CALL).next().is_some()
}

fn output_of(run: &Run) -> Output {
    let stdout = run
        .malformed()
        .filter(|line| line.flaw != FramingError::ByteOrderMark)
        .map(|line| line.text.as_str());
    Output::read(&run.stderr.text(), stdout)
}
