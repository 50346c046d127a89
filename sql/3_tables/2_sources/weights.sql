create table if not exists ledger_data.weights (
    like ledger_data.record including all excluding comments,
    source_id text not null,
    weight float8 not null check (weight between 0 and 1),
    is_loaded boolean not null,  -- from a load folder
    source_group text,  -- the sources of one group are one witness
    is_estimated boolean  -- true if `weigh` set it, and else null
);
create index if not exists weights_by_source on ledger_data.weights (tenant_id, source_id, entry_no, record_no);
call ledger_data.guard_records('ledger_data.weights');
