-- Disposable: the keyword index. A GIN index could not start with the tenant, and holds no frequencies.
create table ledger_data.search_postings (
    tenant_id text not null,
    kind text not null,
    term text collate "C" not null,
    item_no bigint not null,
    document_no bigint not null,
    frequency integer not null,
    length integer not null,
    scopes text[] not null,
    primary key (tenant_id, kind, term, item_no)
);
