-- For the derived parts that Python code files, `keywords` and `names`: the version of that code.
create table if not exists ledger_data.part_versions (
    tenant_id text not null,
    part text not null,
    version integer not null,
    primary key (tenant_id, part)
);
alter table ledger_data.part_versions enable row level security;
