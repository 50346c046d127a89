-- The numbers of the merges and unmerges. Like positions in the log they have no scopes, so a reader finds the latest
-- in one step, however many are hidden.
create table if not exists ledger_data.merge_marks (
    tenant_id text not null,
    merge_no bigint not null,
    entry_no bigint not null,
    primary key (tenant_id, merge_no)
);
alter table ledger_data.merge_marks enable row level security;
call ledger_data.show_to_readers('ledger_data.merge_marks');
