-- The latest row for a target says whether it is withdrawn. An erasure's row is its audit record.
-- A move erases a document and writes it anew, so its row follows an erasure's, and lifts it.
-- A row for a source or an extractor version speaks only for the records within its scopes or, if it has none, for all.
create table if not exists ledger_data.withdrawals (
    like ledger_data.record including all excluding comments,
    action text not null constraint action_is_known check (action in ('retract', 'erase', 'reinstate', 'move')),
    kind text not null constraint kind_is_known check (kind in ('claim', 'document', 'source', 'extractor', 'tenant', 'scope')),
    target text not null,
    reason text not null,
    erased int8multirange,  -- the numbers of the records that were destroyed
    cited_id text,  -- for a retracted claim that an export left out: its document, whose erasure takes this row too
    check ((action = 'erase') = (erased is not null))
);
create index if not exists withdrawals_by_target
    on ledger_data.withdrawals (tenant_id, kind, target, entry_no, record_no);
create index if not exists withdrawals_that_erase
    on ledger_data.withdrawals (tenant_id, entry_no) where action = 'erase';
-- By conversation, for the places of messages that are gone.
create index if not exists withdrawals_of_turns
    on ledger_data.withdrawals (tenant_id, substring(target, '^(.*)#turn-[0-9]{1,9}-[0-9a-f]{8}$'))
    where substring(target, '^(.*)#turn-[0-9]{1,9}-[0-9a-f]{8}$') is not null;
call ledger_data.guard_records('ledger_data.withdrawals');
