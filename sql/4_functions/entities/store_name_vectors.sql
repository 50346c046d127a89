-- The names' keys and embeddings are each laid end to end. A name that was erased during the model call is left out.
create function ledger_data.store_name_vectors(p_model text, p_name_nos bigint[], p_keys bigint[], p_numbers real[])
returns void
language plpgsql security definer as $$
declare
    v_tenant text := ledger_data.writing_tenant();
    v_width integer := cardinality(p_numbers) / cardinality(p_name_nos);
    v_trees integer := cardinality(p_keys) / cardinality(p_name_nos);
    v_extracted bigint[];
begin
    perform ledger_data.take_lock(v_tenant, 'embed');
    if not exists (select from ledger_data.embedders where tenant_id = v_tenant and model = p_model) then
        return;
    end if;
    -- A slice of the parameter itself would copy the whole array each time.
    with flat as materialized (select p_numbers as numbers), given as materialized (
        select n.name_no, n.scopes, n.type, n.is_extracted, g.keys, g.numbers
        from flat, lateral (
            select p_name_nos[place] as name_no, p_keys[(place - 1) * v_trees + 1:place * v_trees] as keys,
                flat.numbers[(place - 1) * v_width + 1:place * v_width] as numbers
            from generate_series(1, cardinality(p_name_nos)) place offset 0
        ) g, lateral (select * from ledger_data.entity_names where tenant_id = v_tenant and name_no = g.name_no offset 0) n
    ), stored as (
        insert into ledger_data.name_vectors select v_tenant, p_model, name_no, scopes, type, keys, numbers from given
        on conflict do nothing
        returning name_no, keys
    ), keyed as (
        insert into ledger_data.name_keys select v_tenant, unnest(keys), name_no from stored
    )
    select array_agg(name_no) into v_extracted from given where is_extracted;
    -- Resolution has not waited for the embedder, so these get another turn.
    perform ledger_data.enqueue(
        v_tenant, 'resolve', v_extracted, p_size => 256, p_settings => jsonb_build_object('model', p_model)
    );
end
$$;
