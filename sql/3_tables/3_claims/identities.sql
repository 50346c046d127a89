-- What the merges came to, as release 0.1.0 recorded it. These are in the log, so they stay. No rule reads them, and none is added.
create table if not exists ledger_data.identities (
    like ledger_data.record including all excluding comments,
    entity_id text not null,
    canonical_id text not null
);
create index if not exists identities_by_entity on ledger_data.identities (tenant_id, entity_id, entry_no, record_no);
create index if not exists identities_by_canonical on ledger_data.identities (tenant_id, canonical_id);
call ledger_data.guard_records('ledger_data.identities');
