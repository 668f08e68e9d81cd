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
            let last = view.ordinary().next_back()?;
            if view.is_logged_as_connected() {
                return None;
            }
            return Self::in_log(last);
        }
        let Some(run) = view.failed_start() else {
            return Self::later(view);
        };
        let failure = Self::new(run, FailureMoment::Start, output_of(run));
        if failure.may_be_framing(view) {
            return None;
        }
        Some(failure)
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
        let has_failed =
            moment == FailureMoment::Start && run.death().is_some_and(|exit| exit != Exit::Code(0));
        let mut recognised = recognise_output(&output);
        // A warning counts for nothing, unless it is the last thing said before a failure.
        if recognised.is_none()
            && has_failed
            && let Some(last) = output.all().next_back()
        {
            recognised = variables::demanded(&[last]);
        }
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
            if !is_cut_short(conversation) {
                return None;
            }
            return Self::new(run, FailureMoment::AfterHandshake, output_of(run)).if_named();
        }
        let failure = Self::new(run, FailureMoment::Start, output_of(run));
        if failure.recognised.is_none() && run.death().is_none() && run.spawn_error().is_none() {
            return None;
        }
        Some(failure)
    }

    /// A death after the server has spoken belongs to a later layer, unless its output names a
    /// fault of this one.
    fn later(view: &View<'a>) -> Option<Self> {
        let (earlier, conversation) = view
            .ordinary()
            .filter(is_stdio)
            .enumerate()
            .find(|(_, conversation)| is_cut_short(conversation))?;
        let run = conversation.run;
        let moment = match earlier {
            _ if run.has_received() => FailureMoment::AfterHandshake,
            0 => FailureMoment::FirstStartOnly,
            _ => FailureMoment::Restart,
        };
        // What a process that worked printed too is not why this one died.
        let mut output = output_of(run);
        for other in view.ordinary().filter(is_stdio) {
            if got_going(other) {
                output = output.without(&output_of(other.run));
            }
        }
        Self::new(run, moment, output).if_named()
    }

    /// The failure, if its output names a fault that is more exact than a crash.
    fn if_named(self) -> Option<Self> {
        if *self.recognised.as_ref()?.rule() == CRASHED_AT_START {
            return None;
        }
        Some(self)
    }

    /// A server that chokes on a missing `Content-Length` has started well. The transport layer
    /// tries that framing.
    fn may_be_framing(&self, view: &View) -> bool {
        let was_answered = view
            .made_for(Purpose::OtherFraming)
            .flat_map(|conversation| conversation.handshakes())
            .any(|handshake| handshake.agreed().is_some());
        if was_answered {
            return true;
        }
        let has_failed_too = view
            .made_for(Purpose::OtherFraming)
            .any(|conversation| !conversation.run.has_received());
        if view.options.mode != Mode::Check || has_failed_too {
            return false;
        }
        let stderr = self.run.stderr.text().to_lowercase();
        stderr.contains("content-length")
    }
}

fn is_stdio(conversation: &&Conversation) -> bool {
    conversation.run.transport == Transport::Stdio
}

fn is_cut_short(conversation: &Conversation) -> bool {
    conversation.run.death().is_some() && !got_going(conversation)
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
        .filter(|line| line.error != FramingError::ByteOrderMark)
        .map(|line| line.text.as_str());
    Output::read(&run.stderr.text(), stdout)
}
