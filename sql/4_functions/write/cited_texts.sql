-- The texts in which a writer's quotes are to be found, one for each pair of document and prefix.
create or replace function ledger_data.cited_texts(p_document_ids text[], p_prefixes text[])
returns table (document_id text, prefix text, revision text, text text, field text, reason text)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    return query
    select g.document_id, g.prefix, c.revision, (
        select convert_from(v.body, 'UTF8') from ledger_data.revisions v
        where v.tenant_id = v_tenant and v.record_no = c.revision_no and c.reason is null
    ), c.field, c.reason
    from unnest(p_document_ids, p_prefixes) g (document_id, prefix),
        ledger_data.cited_revision(v_tenant, g.document_id, g.prefix, true) c;
end
$$;
call ledger_data.expose('ledger_data.cited_texts', '{ledger_service, ledger_worker}');
