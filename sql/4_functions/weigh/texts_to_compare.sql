-- The start of each of these revisions that the caller may see. An event's payload is no prose, and is left out.
create or replace function ledger_data.texts_to_compare(p_revision_nos bigint[], p_length integer)
returns table (revision_no bigint, text text)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    r ledger_data.reading := ledger_data.present();
begin
    return query
    select v.record_no, ledger_data.excerpt(v.body, v.marks, 0, least(v.length, p_length))
    from ledger_data.revisions v
    where v.tenant_id = r.tenant_id and v.record_no = any(p_revision_nos) and v.scopes <@ r.scopes and v.length > 0
        and not exists (select from ledger_data.events e where e.tenant_id = r.tenant_id and e.event_id = v.document_id);
end
$$;
call ledger_data.expose('ledger_data.texts_to_compare', '{ledger_service}');
