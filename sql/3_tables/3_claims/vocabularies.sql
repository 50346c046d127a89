create table ledger_data.vocabularies (
    like ledger_data.record including all excluding comments,
    version text not null,
    is_open boolean not null,
    definition jsonb not null,
    unique (tenant_id, version)
);
