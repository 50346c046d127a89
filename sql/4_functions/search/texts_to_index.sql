-- The text of the chunks among these records, and of the events' claims that are not yet indexed or, with p_refile, of all.
-- It takes the `index` lock, so nothing is erased before store_terms.
create or replace function ledger_data.texts_to_index(p_record_nos bigint[], p_refile boolean)
returns table (item_no bigint, title text, speaker text, text text)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    perform ledger_data.take_lock(v_tenant, 'index');
    return query
    select c.chunk_no, left(ledger_data.title_of(v_tenant, c.revision_no, null), 500),
        (select m.metadata ->> 'speaker' from ledger_data.message_of(v_tenant, c.document_id) m),
        concat_ws(e'\n', c.context, ledger_data.quote(v_tenant, c.revision_no, c.span_start, c.span_end))
    from ledger_data.chunks c where c.tenant_id = v_tenant and c.chunk_no = any(p_record_nos)
    union all
    select s.claim_no, null, null, s.text from ledger_data.event_statements(v_tenant, p_record_nos) s
    where p_refile or not exists (
        select from ledger_data.search_items i where i.tenant_id = v_tenant and i.item_no = s.claim_no offset 0
    );
end
$$;
call ledger_data.expose('ledger_data.texts_to_index', '{ledger_worker}');
