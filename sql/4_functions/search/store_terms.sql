-- Files the rows of texts_to_index. Among the records may be chunks that are gone, and changes of a title.
create function ledger_data.store_terms(p_record_nos bigint[], p_rows json) returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
begin
    perform ledger_data.take_lock(v_tenant, 'index');
    perform ledger_data.unindex(v_tenant, array(
        select item_no from ledger_data.search_items
        where tenant_id = v_tenant and item_no = any(p_record_nos) and kind = 'passage'
    ));
    with given as materialized (
        select g.*, o.*,
            (select record_no from ledger_data.documents where tenant_id = v_tenant and document_id = o.document_id)
                as document_no
        from json_to_recordset(p_rows) g (item_no bigint, length integer, terms jsonb), lateral (
            select 'passage' as kind, scopes, document_id from ledger_data.chunks
            where tenant_id = v_tenant and chunk_no = g.item_no
            union all
            select 'claim', scopes, document_id from ledger_data.claims where tenant_id = v_tenant and record_no = g.item_no
            limit 1
        ) o
    ), items as (
        insert into ledger_data.search_items select v_tenant, item_no, kind, scopes, document_id, length, terms from given
    ), postings as (
        insert into ledger_data.search_postings
        select v_tenant, kind, t.key, item_no, document_no, t.value::integer, length, scopes
        from given, jsonb_each(terms) t
        order by t.key collate "C", item_no
    )
    insert into ledger_data.search_totals as t
    select v_tenant, kind, scopes, ledger_data.digest(variadic scopes), count(*), sum(length) from given group by kind, scopes
    on conflict (tenant_id, kind, scopes_key) do update
    set items = t.items + excluded.items, length = t.length + excluded.length;

    perform ledger_data.enqueue(v_tenant, 'embed_passages:' || model, array(
        select chunk_no from ledger_data.chunks where tenant_id = v_tenant and chunk_no = any(p_record_nos) order by 1
    ), p_size => 64)
    from ledger_data.embedders where tenant_id = v_tenant;
    perform ledger_data.enqueue(v_tenant, 'index', array(
        select distinct c.chunk_no from ledger_data.document_details t,
            lateral (select * from ledger_data.revisions where tenant_id = v_tenant and document_id = t.document_id offset 0) v,
            lateral (select * from ledger_data.chunks where tenant_id = v_tenant and revision_no = v.record_no offset 0) c
        where t.tenant_id = v_tenant and t.record_no = any(p_record_nos)
    ), p_size => 500);
end
$$;
