-- The lines of a load folder's history that are stored already. A document can show one text several times at one
-- time, so each line says which occurrence it is.
create or replace function ledger_data.stored_publications(r ledger_data.reading, p_rows jsonb) returns table (line integer)
language sql stable as $$
    select g.line from jsonb_to_recordset(p_rows) g (
        line integer, document_id text, source_id text, policy_scope text[], revision text, published_at timestamptz,
        recorded_at timestamptz, occurrence integer
    )
    where g.occurrence <= (
        select count(*) from ledger_data.documents d, lateral (
            select record_no from ledger_data.revisions
            where tenant_id = r.tenant_id and document_id = d.document_id and revision = g.revision offset 0
        ) v, lateral (
            select from ledger_data.publications where tenant_id = r.tenant_id and revision_no = v.record_no
                and published_at = coalesce(g.published_at, g.recorded_at) offset 0
        ) p
        where d.tenant_id = r.tenant_id and d.document_id = g.document_id and d.source_id = g.source_id
            and d.scopes = ledger_data.scope_set(g.policy_scope) and d.scopes <@ r.scopes
    )
$$;
