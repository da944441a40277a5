//! Checks that a guard accepts a message at most once and only from a current sender, counts every message that it
//! drops, and keeps its queues and tables within their limits.

use std::collections::{BTreeMap, BTreeSet};

use posse_agent_core::audit::Table;
use posse_common::ids::{GuardId, Incarnation, MessageId, Tick};
use posse_common::limits::{
    MAX_BATCH, MAX_GUARDS, MAX_INBOX, MAX_LAYERS, MAX_RECORDS, MAX_REMEMBERED_EVIDENCE,
    MAX_REMEMBERED_MESSAGES, MESSAGE_LIFETIME_TICKS,
};
use posse_common::reply::Counters;

use super::findings::{Rule, Verdict, require};
use super::record::{GuardStep, Record};

#[derive(Debug, Default)]
pub(super) struct Messages {
    /// One account for each guard's present incarnation.
    accounts: BTreeMap<GuardId, Account>,
}

#[derive(Debug, Default)]
struct Account {
    /// The accepted messages that have not yet expired, ordered by the tick at which they were sent.
    heard: BTreeSet<(Tick, MessageId)>,
    /// The newest incarnation heard from each sender.
    newest: BTreeMap<GuardId, Incarnation>,
    /// The number of messages in the guard's inbox and outbox after its last step.
    queued: usize,
    written: u64,
}

impl Messages {
    pub(super) fn note(&mut self, now: Tick, record: &Record<'_>) -> Verdict {
        match record {
            Record::Stepped(stepped) => {
                let account = self.accounts.entry(stepped.guard().clone()).or_default();
                // Both checks update the account, so the second runs even if the first fails.
                let heard = account.check_heard(now, stepped);
                let conserved = account.check_conservation(stepped);
                heard?;
                conserved?;
                check_limits(stepped)
            }
            Record::Started { guard, .. } => {
                self.accounts.remove(guard);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

impl Account {
    fn check_heard(&mut self, now: Tick, stepped: &GuardStep<'_>) -> Verdict {
        while self.heard.first().is_some_and(|(sent, _)| now.since(*sent) > MESSAGE_LIFETIME_TICKS) {
            self.heard.pop_first();
        }
        for message in &stepped.audit.heard {
            let from = &message.from;
            let id = message.id();
            let newest = self.newest.entry(from.guard.clone()).or_default();
            let flaw = if from.run != stepped.agent.briefing().identity.run {
                "from another run"
            } else if from.incarnation < *newest {
                "after a newer incarnation"
            } else if message.tick >= now || now.since(message.tick) > MESSAGE_LIFETIME_TICKS {
                "out of its time"
            } else if !self.heard.insert((message.tick, id.clone())) {
                "twice"
            } else {
                ""
            };
            require(flaw.is_empty(), Rule::MessageMisheard, || {
                format!("{} heeded {id} {flaw}", stepped.guard())
            })?;
            *newest = from.incarnation;
        }
        Ok(())
    }

    /// Every message that the guard received or wrote must be accepted, sent, still queued or counted as dropped.
    fn check_conservation(&mut self, stepped: &GuardStep<'_>) -> Verdict {
        let audit = stepped.audit;
        let sent: BTreeSet<_> = stepped.sent().map(|message| message.sequence).collect();
        let queued = audit.held + audit.waiting;
        let inflow = self.queued + stepped.arrived + (audit.written - self.written) as usize;
        let gone = inflow.saturating_sub(audit.heard.len() + sent.len() + queued) as u64;
        let counted = drops(stepped.step.reply.counters) - drops(stepped.counted);
        self.queued = queued;
        self.written = audit.written;
        require(gone <= counted, Rule::DropUncounted, || {
            format!("{} dropped {gone} messages and counted {counted}", stepped.guard())
        })
    }
}

fn drops(counters: Counters) -> u64 {
    counters.stale_messages + counters.lost_messages + counters.dropped_messages + counters.repeated_messages
}

fn check_limits(stepped: &GuardStep<'_>) -> Verdict {
    let audit = stepped.audit;
    let outbox = &stepped.step.outbox;
    let queues = [
        ("messages in his inbox", audit.held, MAX_INBOX),
        ("messages waiting to leave", audit.waiting, MAX_BATCH),
        ("peers in one tick", outbox.len(), stepped.agent.briefing().kit.settings.radio.max_peers),
        (
            "messages in a batch",
            outbox.iter().map(|batch| batch.messages.len()).max().unwrap_or(0),
            MAX_BATCH,
        ),
    ];
    let tables = audit.tables.iter().map(|(table, &length)| match table {
        Table::Guards => ("guards in a table", length, MAX_GUARDS),
        Table::Layers => ("layers in a list", length, MAX_LAYERS),
        Table::Records => ("holder records", length, MAX_RECORDS),
        Table::MessageSequences => ("sequences of one sender", length, MAX_REMEMBERED_MESSAGES),
        Table::EvidenceSequences => ("pieces of evidence in a list", length, MAX_REMEMBERED_EVIDENCE),
    });
    for (what, length, limit) in queues.into_iter().chain(tables) {
        require(length <= limit, Rule::LimitExceeded, || {
            format!("{} has {length} {what}, of {limit}", stepped.guard())
        })?;
    }
    Ok(())
}
