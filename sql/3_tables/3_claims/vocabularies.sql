create table if not exists ledger_data.vocabularies (
    like ledger_data.record including all excluding comments,
    version text not null,
    is_open boolean not null,
    definition jsonb not null,
    added jsonb,  -- the vocabulary as it was given, where this version is the one before with that added
    unique (tenant_id, version)
);
call ledger_data.guard_records('ledger_data.vocabularies');
