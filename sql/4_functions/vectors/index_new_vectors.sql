-- Passes vectors that were just stored or changed on to their sets' indexes, and starts one for a set that is now large.
-- Needs the `embed` lock.
create or replace function ledger_data.index_new_vectors(p_tenant text, p_model text, p_kind text, p_item_nos bigint[]) returns void
language plpgsql as $$
declare
    c_most_dimensions constant integer := 4000;  -- pgvector's limit for HNSW
    v_large integer := ledger_data.large_set();
    v_dimensions integer := (
        select cardinality(embedding::real[]) from ledger_data.stored_vectors(p_tenant, p_model, p_kind) where item_no = p_item_nos[1]
    );
    v_set record;
    v_index_no bigint;
    v_waiting bigint[];
    i ledger_data.vector_indexes;
begin
    if v_dimensions is null or v_dimensions > c_most_dimensions then
        return;
    end if;
    for v_set in
        select scopes, array_agg(item_no order by item_no) as item_nos from ledger_data.stored_vectors(p_tenant, p_model, p_kind)
        where item_no = any(p_item_nos) group by scopes
    loop
        select * into i from ledger_data.vector_indexes
        where tenant_id = p_tenant and kind = p_kind and model = p_model and scopes = v_set.scopes;
        if found then
            v_index_no := i.index_no;
            v_waiting := array(select n from unnest(v_set.item_nos) n where n > i.filled_to);
            -- Searches would not scan the few that come late or have changed, so those cannot wait.
            perform ledger_data.copy_to_index(
                i.tenant_id, i.model, i.kind, i.index_no, v_set.item_nos[:cardinality(v_set.item_nos) - cardinality(v_waiting)]
            );
        elsif cardinality(ledger_data.items_of_set(p_tenant, p_model, p_kind, v_set.scopes, 0, p_limit => v_large)) = v_large then
            v_index_no := ledger_data.create_vector_index(p_tenant, p_model, p_kind, v_set.scopes, v_dimensions);
            v_waiting := ledger_data.items_of_set(p_tenant, p_model, p_kind, v_set.scopes, 0);
        else
            continue;
        end if;
        perform ledger_data.enqueue(
            p_tenant, 'index_vectors', v_waiting, p_size => 64, p_settings => jsonb_build_object('index_no', v_index_no)
        );
    end loop;
end
$$;
