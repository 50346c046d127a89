-- A table's own document and its parts, each with the publication that is in force at a time, if there is one.
create or replace function ledger_data.table_documents(r ledger_data.reading, p_table_id text, p_at timestamptz)
returns table (
    document_id text, source_id text, revision text, published_at timestamptz, claim_ids text[], first_at timestamptz,
    next_at timestamptz
)
language sql stable as $$
    select d.document_id, d.source_id, v.revision, p.published_at, p.claim_ids, (
        select min(f.published_at) from ledger_data.publications f
        where f.tenant_id = r.tenant_id and f.document_id = d.document_id
    ), (
        select min(later.published_at) from ledger_data.publications later
        where later.tenant_id = r.tenant_id and later.document_id = d.document_id and later.published_at > p_at
    )
    from ledger_data.documents d
    left join lateral (
        select s.revision_no, s.published_at, s.claim_ids from ledger_data.publications s
        where s.tenant_id = r.tenant_id and s.document_id = d.document_id and s.published_at <= p_at
        order by s.published_at desc, s.record_no desc limit 1
    ) p on true
    left join lateral (
        select t.revision from ledger_data.revisions t where t.tenant_id = r.tenant_id and t.record_no = p.revision_no offset 0
    ) v on true
    where d.tenant_id = r.tenant_id and d.scopes <@ r.scopes
        and (d.document_id = p_table_id or ledger_data.table_of(d.document_id) = p_table_id)
        and (d.document_id = p_table_id or exists (
            select from ledger_data.publications listing
            where listing.tenant_id = r.tenant_id and listing.document_id = d.document_id and listing.claim_ids is not null offset 0
        ))
$$;
