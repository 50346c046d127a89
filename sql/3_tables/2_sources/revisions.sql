create table if not exists ledger_data.revisions (
    like ledger_data.record including all excluding comments,
    document_id text not null,
    revision text not null,
    length integer not null,
    -- The text is kept as uncompressed bytes with marks (see `marks`), so a quote costs its own size to read.
    marks integer[] not null,
    body bytea not null,
    page_starts integer[],
    unique (tenant_id, document_id, revision),
    unique (tenant_id, record_no, document_id, revision, length),
    foreign key (tenant_id, document_id) references ledger_data.documents (tenant_id, document_id),
    constraint revision_names_its_text
        check (revision = 'sha256:' || encode(sha256(body), 'hex') and length = length(body, 'UTF8'))
);
alter table ledger_data.revisions alter column body set storage external, alter column body set statistics 0;
-- It gives the planner statistics on episode_id. Without them, a join on it may read all the revisions for each row.
create index if not exists revisions_by_episode on ledger_data.revisions (tenant_id, ledger_data.episode_id(document_id, revision));
-- For `same_texts`.
create index if not exists revisions_by_digest on ledger_data.revisions (tenant_id, revision, recorded_at, record_no) where length > 0;
create index if not exists revisions_of_parts_by_digest
    on ledger_data.revisions (tenant_id, revision, split_part(document_id, '#', -1), recorded_at, record_no)
    where length > 0 and document_id like '%#%';
call ledger_data.guard_records('ledger_data.revisions');
