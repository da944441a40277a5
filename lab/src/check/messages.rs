//! A guard heeds a message once and only from a current sender, counts all that he drops, and keeps to his limits.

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
    /// For each guard's present incarnation.
    accounts: BTreeMap<GuardId, Account>,
}

#[derive(Debug, Default)]
struct Account {
    /// By the tick at which each was sent, until it is void.
    heard: BTreeSet<(Tick, MessageId)>,
    newest: BTreeMap<GuardId, Incarnation>,
    /// What he held and had waiting after his last step.
    stock: usize,
    written: u64,
}

impl Messages {
    pub(super) fn note(&mut self, now: Tick, record: &Record<'_>) -> Verdict {
        match record {
            Record::Stepped(stepped) => {
                let account = self.accounts.entry(stepped.guard().clone()).or_default();
                account.check_heard(now, stepped).and(account.balance(stepped)).and(check_limits(stepped))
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
            let (from, id) = (&message.from, message.id());
            let newest = self.newest.entry(from.guard.clone()).or_default();
            let flaw = match () {
                () if from.run != stepped.agent.briefing().identity.run => "from another run",
                () if from.incarnation < *newest => "after a newer incarnation",
                () if message.tick >= now || now.since(message.tick) > MESSAGE_LIFETIME_TICKS => {
                    "out of its time"
                }
                () if !self.heard.insert((message.tick, id.clone())) => "twice",
                () => "",
            };
            require(flaw.is_empty(), Rule::MessageMisheard, || {
                format!("{} heeded {id} {flaw}", stepped.guard())
            })?;
            *newest = from.incarnation;
        }
        Ok(())
    }

    /// Whatever he was handed or wrote must be heard, sent, in stock or counted.
    fn balance(&mut self, stepped: &GuardStep<'_>) -> Verdict {
        let (audit, sent) =
            (stepped.audit, stepped.sent().map(|message| message.sequence).collect::<BTreeSet<_>>());
        let stock = audit.held + audit.waiting;
        let income = self.stock + stepped.arrived + (audit.written - self.written) as usize;
        let gone = income.saturating_sub(audit.heard.len() + sent.len() + stock) as u64;
        let counted = drops(stepped.step.reply.counters) - drops(stepped.counted);
        (self.stock, self.written) = (stock, audit.written);
        require(gone <= counted, Rule::DropUncounted, || {
            format!("{} dropped {gone} messages and counted {counted}", stepped.guard())
        })
    }
}

fn drops(counters: Counters) -> u64 {
    counters.stale_messages + counters.lost_messages + counters.dropped_messages + counters.repeated_messages
}

fn check_limits(stepped: &GuardStep<'_>) -> Verdict {
    let (audit, outbox) = (stepped.audit, &stepped.step.outbox);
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
    queues.into_iter().chain(tables).try_for_each(|(what, length, limit)| {
        require(length <= limit, Rule::LimitExceeded, || {
            format!("{} has {length} {what}, of {limit}", stepped.guard())
        })
    })
}
