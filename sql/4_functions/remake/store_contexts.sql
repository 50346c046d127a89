-- p_chunks lists [chunk number, context, whether its revision would now be cut otherwise]. Their digests stay, so they
-- are filed and embedded again, but not extracted.
create or replace function ledger_data.store_contexts(p_chunks jsonb) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_chunk_nos bigint[] := array(select (c -> 0)::bigint from jsonb_array_elements(p_chunks) c);
    v_changed bigint[] := array(select (c -> 0)::bigint from jsonb_array_elements(p_chunks) c where c ->> 1 is not null);
    v_by_number jsonb := (select jsonb_object_agg(c ->> 0, c) from jsonb_array_elements(p_chunks) c);
begin
    update ledger_data.chunks
    set context = v_by_number -> chunk_no::text ->> 1, is_miscut = (v_by_number -> chunk_no::text -> 2)::boolean
    where tenant_id = v_tenant and chunk_no = any(v_chunk_nos);
    perform ledger_data.enqueue(v_tenant, 'index', v_changed, p_size => 500);
end
$$;
call ledger_data.expose('ledger_data.store_contexts', '{ledger_worker}');
