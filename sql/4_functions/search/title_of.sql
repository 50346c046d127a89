-- The title that was given with a revision, or else the document's latest.
create or replace function ledger_data.title_of(p_tenant text, p_revision_no bigint, p_known_at timestamptz) returns text
language plpgsql stable as $$
begin
    return (
        select t.title from ledger_data.revisions v, lateral (
            select * from ledger_data.document_details t
            cross join ledger_data.known_by(p_tenant, t.entry_no, p_known_at)
            where t.tenant_id = p_tenant and t.document_id = v.document_id
            order by t.revision = v.revision desc, t.record_no desc limit 1
        ) t
        where v.tenant_id = p_tenant and v.record_no = p_revision_no
    );
end
$$;
