-- Numbers for the vertices that no single record stands for.
create table if not exists ledger_data.vertices (
    tenant_id text not null,
    audience_no bigint not null,
    label text not null,
    id text not null,
    vertex_no bigint not null default nextval('ledger_data.numbers'),
    primary key (tenant_id, audience_no, label, id)
);
alter table ledger_data.vertices enable row level security;
comment on table ledger_data.vertices is 'derived: facts';
