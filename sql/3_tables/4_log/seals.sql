-- The ledger time of each entry.
create table if not exists ledger_data.seals (
    tenant_id text not null,
    entry_no bigint not null,
    known_at timestamptz not null,
    primary key (tenant_id, entry_no)
);
alter table ledger_data.seals enable row level security;
call ledger_data.keep_append_only('ledger_data.seals', p_is_erasable => false);
call ledger_data.show_to_readers('ledger_data.seals');
