//! The faults of a server that some clients get past and others do not.

use super::PROFILES;

/// A profile lists those that its client `puts_up_with`, and those that it `fails_on`. One that is
/// in neither list counts as it does with no client. What a client makes of a message's members is
/// said by its `sdk`, apart from the exceptions here, and of a legal tool by its `tools`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lapse {
    // On stdout.
    /// A whole line that is no message, at a time other than the next variant's.
    Noise,
    /// Such a line between the handshake and the end of the prompts and the tools.
    NoiseWhileConnecting,
    /// Other text on the line of a process's first reply. A client that takes its probe for
    /// unanswered, and goes on with the same process, loses only time.
    FirstReplySpoilt,
    /// The same, where that reply is the server's offer of 2026-07-28.
    DiscoverySpoilt,
    ByteOrderMark,
    /// A message with bytes of a code page among its ASCII.
    NotUtf8,
    /// A reply inside an array.
    Batch,

    // Over HTTP.
    /// A JSON body has its reply inside an array, or after a byte order mark.
    WrappedBody,
    /// Only the byte order mark of those two.
    MarkedBody,
    /// An event that is no message, in a stream that goes on to the reply.
    NoiseInStream,
    /// Such an event after the reply.
    NoiseEndsStream,
    /// The right `Content-Type`, but not in lower case.
    TypeInCapitals,
    /// A `Content-Type` that only starts as the right one does, such as `application/json-rpc`.
    LongerType,
    /// A JSON body has any other `Content-Type`, or none.
    AnyType,
    /// A notification gets a successful status other than 202 and 204, and no JSON-RPC message.
    NotificationStatus,
    /// The `GET` for the server's own stream gets an error other than 404 and 405.
    StreamRefused,
    /// That error is a 401 or a 403, though the other requests need no login.
    StreamNeedsLogin,

    // In JSON-RPC.
    /// A numeric id comes back as a string.
    IdAsString,
    /// A response has no `jsonrpc` or another one, or has a member that does not belong.
    LooseEnvelope,
    AnsweredNotification,
    /// After the handshake, a second response to a request, or one with an id that was never sent.
    StrayResponse,
    /// A second response to `server/discover`, while the client awaits that to `initialize`.
    ProbeAnsweredTwice,
    /// Before the handshake is done, an error that answers no request.
    EarlyError,
    /// An optional member of any result is `null`. For a client with no `sdk`, which would say so.
    NullMember,

    // In time.
    /// A page of the tools, or a handshake over HTTP, takes longer than the start-up limit.
    SlowAnswer,
    /// A server with no legacy era takes more than half of that limit to answer its probe.
    SlowProbe,

    // In the handshake.
    /// `initialize` is answered with a version that is no revision, and sorts before 2026-07-28.
    UnknownVersion,
    /// The same, however it sorts.
    AnyVersion,
    /// `server/discover` gets no valid response, and `initialize` works.
    ProbeMishandled,
    /// `server/discover` is refused with an error that offers the very version that was asked for.
    CircularRefusal,
    /// The process dies of `server/discover`. A client that starts another gets past that.
    ProbeKills,
    /// `serverInfo` is missing or of the wrong shape.
    MisshapenIdentity,
    /// The server has tools, and does not declare the capability.
    UndeclaredTools,
    /// A server that declares no tools does not answer `tools/list` with a list.
    NoToolList,

    // In the lists.
    /// A page of tools names a cursor that has been followed, as an empty one leads to.
    RepeatedCursor,
    /// An optional member of a tool, or `nextCursor`, is `null`.
    NullInToolList,
    /// `nextCursor` is `null`, which a client may take for a cursor.
    NullCursor,
    /// A tool has no `inputSchema`, or a wrong type in a member that only describes it.
    MisshapenTool,
    /// The same, in its `icons`.
    MisshapenIcons,
    /// A 2026-07-28 list lacks `ttlMs`, `cacheScope` or `resultType`.
    NoCacheHints,
    /// The declared resources or prompts cannot be listed, for another reason than a missing
    /// handler.
    OtherListFails,
    /// The server dies when it is asked for them. Only a client that asks on demand gets past that.
    OtherListKills,
    /// The server declares logging, and `logging/setLevel` gets an HTTP error.
    LogLevelRefused,
    /// The top of an `outputSchema` has a shape that the client's SDK refuses.
    MisshapenOutputSchema,
    /// An `outputSchema` has a `$ref` that leads nowhere.
    DanglingOutputRef,
    /// An `outputSchema` cannot be compiled, for that or any other reason.
    InvalidOutputSchema,
}

impl Lapse {
    /// The names of the clients that are known to fail on it.
    pub(crate) fn victims(self) -> impl Iterator<Item = &'static str> {
        PROFILES
            .iter()
            .filter(move |client| client.behavior.fails_on.contains(&self))
            .map(|client| client.name)
    }
}
