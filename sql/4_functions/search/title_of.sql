create or replace function ledger_data.title_of(p_tenant text, p_revision_no bigint, p_known_at timestamptz) returns text
language plpgsql stable as $$
begin
    return (
        select t.title
        from ledger_data.revisions v, ledger_data.revision_details(p_tenant, v.document_id, v.revision, p_known_at) t
        where v.tenant_id = p_tenant and v.record_no = p_revision_no
    );
end
$$;
