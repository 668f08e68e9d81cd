//! The faults of a server that some clients get past and others do not.

/// A profile lists those that its client `puts_up_with`, and those that it `fails_on`. One that is
/// in neither list counts as it does with no client. What a client makes of a message's members is
/// said by its `sdk`, and of a tool's definition by its `tools`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lapse {
    /// A whole line on stdout that is no message, at a time other than the next variant's.
    Noise,
    /// Such a line between the handshake and the end of the prompts and the tools.
    NoiseWhileConnecting,
    /// Other text on the line of a process's first reply. A client that takes its probe for
    /// unanswered, and goes on with the same process, loses only time.
    FirstReplySpoilt,
    /// A byte order mark before a message on stdout.
    ByteOrderMark,
    /// A message with bytes of a code page among its ASCII.
    NotUtf8,
    /// A reply inside an array, on stdout.
    Batch,
    /// A reply inside an array, or after a byte order mark, in an HTTP body.
    WrappedBody,
    /// An event that is no message, in a stream that goes on to the reply.
    NoiseInStream,
    /// A notification gets a successful HTTP status other than 202 and 204.
    NotificationStatus,
    /// The `GET` for the server's own stream gets an error other than 404 and 405.
    StreamRefused,
    /// A numeric id comes back as a string.
    IdAsString,
    AnsweredNotification,
    /// A second response to a request, or one with an id that was never sent.
    StrayResponse,
    /// An optional member of a result is `null`.
    NullMember,
    /// The same, in the tool list. A client that puts up with the last variant need not list this.
    NullInToolList,
    /// A 2026-07-28 list lacks `ttlMs` or `cacheScope`.
    NoCacheHints,
    /// `initialize` is answered with a version that is no revision, and sorts before 2026-07-28.
    UnknownVersion,
    /// `server/discover` is refused with an error that offers the very version that was asked for.
    CircularRefusal,
    /// The server has tools, and does not declare the capability.
    UndeclaredTools,
    /// A page of tools names a cursor that has been followed, or an empty one.
    RepeatedCursor,
    /// An `outputSchema` breaks the rules of JSON Schema.
    InvalidOutputSchema,
}
