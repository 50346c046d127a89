-- The names' keys are laid end to end. A name that was erased during the model call is left out.
create function ledger_data.store_name_vectors(p_model text, p_name_nos bigint[], p_keys bigint[], p_embeddings halfvec[])
returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_trees integer := cardinality(p_keys) / cardinality(p_name_nos);
    v_extracted bigint[];
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    if not exists (select from ledger_data.embedders where tenant_id = v_tenant and model = p_model) then
        return;
    end if;
    with given as materialized (
        select n.name_no, n.scopes, n.type, n.is_extracted, g.embedding,
            p_keys[(place - 1) * v_trees + 1:place * v_trees] as keys
        from unnest(p_name_nos, p_embeddings) with ordinality g (name_no, embedding, place),
            lateral (select * from ledger_data.entity_names where tenant_id = v_tenant and name_no = g.name_no offset 0) n
    ), stored as (
        insert into ledger_data.name_vectors select v_tenant, p_model, name_no, scopes, type, keys, embedding from given
        on conflict do nothing
        returning name_no, keys
    ), keyed as (
        insert into ledger_data.name_keys select v_tenant, unnest(keys), name_no from stored order by 2
    )
    select array_agg(name_no) into v_extracted from given where is_extracted;
    -- Resolution has not waited for the embedder, so these get another turn.
    perform ledger_data.enqueue(
        v_tenant, 'resolve', v_extracted, p_size => 256, p_settings => jsonb_build_object('model', p_model)
    );
end
$$;
