create table if not exists ledger_data.vocabularies (
    like ledger_data.record including all excluding comments,
    version text not null,
    is_open boolean not null,
    definition jsonb not null,
    unique (tenant_id, version)
);
call ledger_data.guard_records('ledger_data.vocabularies');
