//! The words that tools are named with, sorted by what they say about side effects.
//!
//! To teach the gate a word, add it to one list. The tests in `tests/` beside this file then show
//! what that costs.

/// What a word, or a fixed pair of words, can mean in a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WordKind {
    /// A verb with a side effect that is next to never a noun: `delete`.
    Writes,
    /// The same, but it is a noun now and then: `update`.
    MostlyWrites,
    /// As often a thing as the act that makes one: `commit`.
    ActOrThing,
    /// Usually a thing: `label`.
    MostlyThing,
    /// A thing, unless an object follows it: `git_log`, but `log_workout`.
    VerbWithObject,
    /// A verb that has a side effect in some tools and none in others: `export`.
    MayWrite,
    /// A verb that reads, and is not a noun: `get`.
    Reads,
    /// A verb that reads, or a thing that can be written to: `list`.
    ReadsOrThing,
    /// A noun that makes the name before it a report: `history`.
    Report,
    Conjunction,
    /// Or another word that only a noun can follow.
    Preposition,
    /// Any other word.
    Noun,
}

impl WordKind {
    pub(crate) fn can_write(self) -> bool {
        !self.can_read()
            && !matches!(
                self,
                Self::Report | Self::Conjunction | Self::Preposition | Self::Noun
            )
    }

    pub(crate) fn can_read(self) -> bool {
        matches!(self, Self::Reads | Self::ReadsOrThing)
    }
}

/// `a+b` is a pair of words that means something else than its parts.
pub(crate) const KINDS: [(WordKind, &str); 17] = [
    (WordKind::Writes, WRITES),
    (WordKind::Writes, COMMANDS),
    (WordKind::Writes, REDIS),
    (WordKind::Writes, FOREIGN),
    (WordKind::MostlyWrites, MOSTLY_WRITES),
    (WordKind::ActOrThing, ACT_OR_THING),
    (WordKind::MostlyThing, MOSTLY_THING),
    (WordKind::VerbWithObject, VERB_WITH_OBJECT),
    (WordKind::MayWrite, MAY_WRITE),
    (WordKind::Reads, READS),
    (WordKind::ReadsOrThing, READS_OR_THING),
    (WordKind::Report, REPORT),
    (WordKind::Conjunction, "and or then"),
    (
        WordKind::Preposition,
        "about after at before between by for from in into of on per since to via with without",
    ),
    (WordKind::Preposition, "last latest recent"),
    (WordKind::Noun, OBJECTS),
    (WordKind::Noun, NOUNS),
];

const WRITES: &str = "\
    abandon abort accept acknowledge acquire activate add adjourn adjust admit adopt affix \
    allocate alter amend announce annul anonymize append apply appoint approve assign associate \
    assume attach authorize ban bind blacklist borrow bury cancel certify clean cleanup clear \
    commence conclude configure confirm consolidate consume create deactivate declare decline \
    decommission decrease decrement deduct dedup dedupe deduplicate delete deliver demote deny \
    deprecate deprovision destroy detach disable disassociate disband disburse discard dismiss \
    dispose dissolve distribute donate downscale drop edit eject enable enforce enlist enqueue \
    enrol enroll erase evict exclude exec execute expel expire expunge flush forfeit forget fulfil \
    fulfill give impersonate inactivate increase increment initialize initiate inject insert \
    instantiate invalidate invoke kick kill lend liquidate make manage mark memorize modify mutate \
    mute nominate notify obliterate overwrite persist populate poweroff poweron prepend prioritize \
    promote propose prune publish purge put quarantine quit reactivate rebalance reboot reclaim \
    reconcile recycle redeem redo regenerate register reimburse reinstate reject relocate \
    remediate remember remind remove rename renew reorder repay replace rescind reset restart \
    retain retract revert revoke rewrite rollback rotate rsvp save seal sell send sever shred \
    shutdown snooze spawn spend submit subscribe supersede surrender suspend teardown terminate \
    toggle transmit truncate undo upscale upsert vacate vacuum waive whitelist wipe withdraw write \
    back+up check+out cherry+pick file+ticket get+rid issue+certificate log+out power+off power+on \
    roll+back set+up shut+down tear+down top+up turn+off turn+on wake+up";

/// The shell's commands.
const COMMANDS: &str = "\
    chmod chown cp del mkdir mv nuke rm rmdir sudo";

/// Redis's commands that write, and are no word of any language.
pub(crate) const REDIS: &str = "\
    blpop brpop decr decrby flushall flushdb getdel getex getset hdel hincrby hmset hset hsetnx \
    incr incrby linsert lmove lpop lpush lrem lset ltrim mset msetnx pexpire pfadd psetex rpop \
    rpush sadd setbit setex setnx setrange smove spop srem swapdb xadd xdel xtrim zadd zincrby \
    zpopmax zpopmin zrem";

/// The commonest verbs that write in Spanish, Portuguese, French and German.
const FOREIGN: &str = "\
    actualizar agregar ajouter apagar atualizar borrar crear creer criar créer deletar editar \
    ejecutar eliminar enviar envoyer erstellen excluir guardar loeschen löschen modifier salvar \
    senden speichern supprimer";

const MOSTLY_WRITES: &str = "\
    ack act advance allow archive arm autofill autofix bash boost boot bootstrap broadcast bump \
    burn buy change checkin checkout click clone close cmd compact complete copy cordon cut \
    dequeue dial dim dispatch downgrade downvote drag drain duplicate emit empty end escalate \
    establish expose extend failover fill finalize finish fire fix flash follow force fork forward \
    freeze grant grow halt hibernate hide hire hold import ingest init install interact interrupt \
    isolate join launch lift login logout merge migrate mint mount move navigate new nudge \
    offboard onboard park paste patch pause pay pin pinch play poke postpone powershell press \
    provision pull push reassign rebase recover redirect refresh reindex reload rent repair replay \
    replicate reply reserve resize respond restock restore resume retire retry revise rewind \
    rollout run scaffold scale scroll seed serve set settle setup shell ship shrink shuffle sign \
    signup slide squash stake start steer stop swap swipe switch sync synchronize taint tap thaw \
    throttle touch transition trash trigger trim tune turn update upgrade upload upvote void wake \
    hang+up spin+down spin+up";

const ACT_OR_THING: &str = "\
    backup bid block book build call cashout charge chargeback command comment commit deploy \
    deposit eval gc invite leave lock lockdown order payout place post purchase record refund \
    release schedule share signin signout store takedown terminal trade transfer tweet vote \
    writeoff \
    cash+out check+in check+run clock+in clock+out dag+run data+set job+run log+in opt+in opt+out \
    pipeline+run record+set rule+set sign+in sign+out sign+up test+run workflow+run";

const MOSTLY_THING: &str = "\
    answer batch bookmark branch bulk checkpoint claim computer creator curl deleter done draft \
    editor email executor favorite feedback flag hover label lifecycle like link mail management \
    manager message note override python react remote repl request route runner script sender sh \
    sms sql ssh stage star stash tag type updater uploader watch worktree writer zsh \
    add+on change+event change+request change+set dry+run follow+up git+fetch mouse+down mouse+up \
    mouse+wheel patch+notes";

const VERB_WITH_OBJECT: &str = "\
    alert cache fund grade index log mirror plan power process queue rank rate report review score \
    signal silence snapshot tip track wire";

const MAY_WRITE: &str = "\
    annotate arrange attempt authenticate begin capture combine compile compose compress connect \
    construct continue control convert crawl crop customize decrypt define delegate devise \
    disconnect do download draw dump emulate encrypt engage enhance enrich enter evaluate exchange \
    exit expand export finetune fit focus format generate go goto handle highlight improve \
    initialise introduce jump keep load minimize mock open optimize organize pack paint perform \
    pick pop prepare print produce protect provide raise redact refactor remix resolve say select \
    sideload sketch skip sort speak split step synthesize take teach tell toast train transform \
    unzip use zip \
    fine+tune";

const READS: &str = "\
    analyse analyze browse calculate compare describe diagnose discover explain fetch find get \
    inspect lookup reader recommend retrieve show suggest \
    convert+currency convert+temperature convert+time convert+unit convert+units generate+uuid \
    look+up";

const READS_OR_THING: &str = "\
    check count list ls preview query read search validate view \
    run+list";

const REPORT: &str = "\
    analytics balance breakdown changelog context current detail details diff diffs docs echo \
    health hello help hierarchy history id info logs metadata metrics number overview ping policy \
    progress schema stat state statistics stats status statuses summary usage version whoami \
    block+height call+graph call+hierarchy exchange+rate rate+limit type+definition";

/// Words that verbs are often run together with.
const OBJECTS: &str = "\
    account all any app auto bucket channel config contact customer data database db device dir \
    directory doc document domain entity entry event file files folder group issue item items job \
    key keys many member node object one page pages project repo repository resource role row rows \
    rule secret server service session table tables task tasks text ticket user users value values";

/// Words that their form or their parts would make verbs of.
const NOUNS: &str = "\
    addition additional address affiliate aggregate allowlist autocomplete bitrate blocklist \
    buildkite buildlog candidate categorize certificate changelist changeset checkup climate \
    coordinate corporate correlate createmeta dataset datastore decompile decompose default delta \
    demo denote depend design display doctype dropbox dropdown dropdowns droplet duedate editorial \
    enumerate estimate facebook fileshare geolocate indeterminate intermediate investigate \
    issuetype keyset keystore mailbox membership notebook onenote ownership playbook playlist \
    postcode postman preset private pushover reach recall receipt recognize reference remark \
    rerank resort return runbook runtime sendgrid setlist setter setting settings settlement \
    simulate startup summarize template tokenize translate unclear unknown unread unstaged unused \
    visualize watchlist \
    app+store bus+stop cloud+run content+type data+type event+type file+type how+to issue+type \
    key+store merge+request mime+type on+call open+search order+book play+store pull+request \
    read+only release+notes remote+url replica+set request+id result+set result+type store+locator \
    to+do vector+store word+press word+processor";

/// Verbs for which a status is something to write, so that `set_status` is not read as
/// `sync_status` is.
pub(crate) const SETTERS: &str =
    "change fix force move new patch post push set share switch transition update";

/// Verbs for keeping things, so that `record_status` may well write one.
pub(crate) const KEEPERS: &str = "log record report store track";

/// Verbs that are what a reader looks at when they follow it, as in `search_archive`.
pub(crate) const READABLES: &str = "archive patch trash upload";

pub(crate) fn is_among(word: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|known| known == word)
}
