-- The title that was given with a revision, or else the document's latest.
create function ledger_data.title_of(p_tenant text, p_revision_no bigint, p_known_at timestamptz) returns text
language plpgsql stable as $$
begin
    return (
        select t.title from ledger_data.revisions v, lateral (
            select * from ledger_data.document_details t
            where t.tenant_id = p_tenant and t.document_id = v.document_id and (p_known_at is null or p_known_at >= (
                select s.known_at from ledger_data.seals s where s.tenant_id = p_tenant and s.entry_no = t.entry_no
            ))
            order by t.revision = v.revision desc, t.record_no desc limit 1
        ) t
        where v.tenant_id = p_tenant and v.record_no = p_revision_no
    );
end
$$;
