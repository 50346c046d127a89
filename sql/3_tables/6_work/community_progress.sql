-- Whether an audience's communities have caught up with its stored facts.
create table if not exists ledger_data.community_progress (
    tenant_id text not null,
    audience_no bigint not null,
    change_no bigint not null default nextval('ledger_data.numbers'),
    seen_no bigint not null default 0,  -- the change_no that the last finished run started from
    -- Replaced by a run and by an erasure, so that a result worked out before either is not stored.
    generation bigint not null default nextval('ledger_data.numbers'),
    primary key (tenant_id, audience_no)
);
alter table ledger_data.community_progress enable row level security;
comment on table ledger_data.community_progress is 'derived: facts';
