-- Drops the vectors of claims, chunks or names that are being erased. Needs the `embed` lock.
create or replace function ledger_data.forget_vectors(p_tenant text, p_kind text, p_item_nos bigint[]) returns void
language plpgsql as $$
declare
    v_model text;
    i ledger_data.vector_indexes;
begin
    case p_kind
        when 'claim' then
            for v_model in select model from ledger_data.embedders where tenant_id = p_tenant loop
                delete from ledger_data.event_vectors where tenant_id = p_tenant and model = v_model and claim_no = any(p_item_nos);
            end loop;
        when 'passage' then
            delete from ledger_data.passage_vectors where tenant_id = p_tenant and chunk_no = any(p_item_nos);
        when 'name' then
            null;  -- They have gone with their keys.
    end case;
    perform ledger_data.unindex_vectors(p_tenant, p_kind, p_item_nos);
    -- The index of a set that is gone would still name its scopes.
    for i in select * from ledger_data.vector_indexes where tenant_id = p_tenant and kind = p_kind loop
        if ledger_data.items_of_set(p_tenant, i.model, p_kind, i.scopes, 0, p_limit => 1) = '{}' then
            perform ledger_data.retire_vector_indexes(p_tenant, p_index_no => i.index_no);
        end if;
    end loop;
end
$$;
