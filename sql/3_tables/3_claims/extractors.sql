-- The model, prompt and settings that an extractor version stands for.
create table if not exists ledger_data.extractors (
    like ledger_data.record including all excluding comments,
    version text not null,
    definition jsonb not null,
    unique (tenant_id, version)
);
call ledger_data.guard_records('ledger_data.extractors');
