-- What the merges come to: the id that stands for an entity from then on, so that a read follows no chain.
-- Written under the `decide` lock, so the rows known at any time are those up to one number.
create table if not exists ledger_data.identities (
    like ledger_data.record including all excluding comments,
    entity_id text not null,
    canonical_id text not null
);
create index if not exists identities_by_entity on ledger_data.identities (tenant_id, entity_id, entry_no, record_no);
create index if not exists identities_by_canonical on ledger_data.identities (tenant_id, canonical_id);
call ledger_data.guard_records('ledger_data.identities');
