-- The names' keys are laid end to end. A name that was erased during the model call is left out.
create or replace function ledger_data.store_name_vectors(p_model text, p_name_nos bigint[], p_keys bigint[], p_embeddings halfvec[])
returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_trees integer := cardinality(p_keys) / cardinality(p_name_nos);
    v_extracted bigint[];
    v_stored bigint[];
    v_rows ledger_data.name_vectors[];
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    if not exists (select from ledger_data.embedders where tenant_id = v_tenant and model = p_model) then
        return;
    end if;
    select array_agg((
            v_tenant, p_model, n.name_no, n.scopes, n.type, p_keys[(place - 1) * v_trees + 1:place * v_trees], g.embedding
        )::ledger_data.name_vectors),
        array_agg(n.name_no) filter (where n.is_extracted)
    into v_rows, v_extracted
    from unnest(p_name_nos, p_embeddings) with ordinality g (name_no, embedding, place),
        lateral (select * from ledger_data.entity_names where tenant_id = v_tenant and name_no = g.name_no offset 0) n;
    with stored as (insert into ledger_data.name_vectors select * from unnest(v_rows) on conflict do nothing returning name_no)
    select array_agg(name_no order by name_no) into v_stored from stored;
    perform ledger_data.index_new_vectors(v_tenant, p_model, 'name', v_stored);
    -- Resolution has not waited for the embedder, so these get another turn.
    perform ledger_data.enqueue(
        v_tenant, 'resolve', v_extracted, p_size => 256, p_settings => jsonb_build_object('model', p_model)
    );
end
$$;
call ledger_data.expose('ledger_data.store_name_vectors', '{ledger_worker}');
